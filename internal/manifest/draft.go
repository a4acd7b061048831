package manifest

import (
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// Draft gathers the apps and services that a reader finds in a file.
type Draft struct {
	*source.File
	// Writing is set where the text is read in order to write numbers into it.
	Writing bool

	apps                     []*AppDraft
	services                 []*ServiceDraft
	appOwners, serviceOwners *owners
	deferred                 []func()
}

// AddApp adds an app that has no ports yet.
func (d *Draft) AddApp(at int, name string, network Network) *AppDraft {
	app := &AppDraft{
		Name: d.ownerName(at, name, d.appOwners.at), Network: network,
		Draft: d, at: at, byContainerPort: map[int]*Port{}, byHostPort: map[int]*Port{},
	}
	d.apps = append(d.apps, app)
	return app
}

// AddService adds a service that has no ports yet.
func (d *Draft) AddService(at int, name string) *ServiceDraft {
	service := &ServiceDraft{name: d.ownerName(at, name, d.serviceOwners.at), Selector: map[string]string{}}
	d.services = append(d.services, service)
	return service
}

// AfterWriting arranges for finish to run once every port has been written.
func (d *Draft) AfterWriting(finish func()) { d.deferred = append(d.deferred, finish) }

// ownerName returns the name of a new app or service, and records it as taken.
func (d *Draft) ownerName(at int, written string, taken map[string]int) string {
	name := validName(d.File, at, written, input.NestedName)
	if first, repeated := taken[name]; repeated {
		d.Errorf(at, "%q is already defined on line %d; rename or remove one of them", name, d.Line(first))
	}
	taken[name] = at
	return name
}

// manifest names every port, records its place, and returns the arguments.
func (d *Draft) manifest() Manifest {
	m := Manifest{Apps: make(map[string]App, len(d.apps)), Services: make(map[string]Service, len(d.services))}
	for _, app := range d.apps {
		m.Apps[app.Name] = app.arguments(d.appOwners)
	}
	for _, service := range d.services {
		m.Services[service.name] = service.arguments(d.File, d.serviceOwners)
	}
	d.noteSharedNumbers()
	m.Notes = d.Notes()
	return m
}

// noteSharedNumbers gives the way out where two apps fix one host port on different
// interfaces. Their system allows that, but a pool does not see interfaces, and refuses it.
func (d *Draft) noteSharedNumbers() {
	type user struct {
		app  *AppDraft
		port *Port
	}
	firstUser := map[int]user{}
	for _, app := range d.apps {
		for _, port := range app.ports {
			if port.Host == 0 || port.Interface == "" {
				continue
			}
			first, used := firstUser[port.Host]
			if !used {
				firstUser[port.Host] = user{app, port}
			} else if first.app != app && first.port.Interface != port.Interface {
				d.Notef(port.At, "%s has host port %d on %s, and %s has it on %s, but a pool gives a number once; give one of them another pool, or none if it fixes all its ports",
					app.Name, port.Host, port.Interface, first.app.Name, first.port.Interface)
			}
		}
	}
}
