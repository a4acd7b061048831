package manifest

import (
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Draft gathers the apps and services that a reader finds in a file.
type Draft struct {
	*source.File
	// Writing is set where the text is read in order to write numbers into it.
	Writing bool

	apps       []*AppDraft
	services   []*ServiceDraft
	appsAt     map[string]int
	servicesAt map[string]int
	deferred   []func()
}

// AddApp adds an app that has no ports yet.
func (d *Draft) AddApp(at int, name string, network Network) *AppDraft {
	app := &AppDraft{
		Name: d.ownerName(at, name, d.appsAt), Network: network,
		file: d.File, at: at, byContainerPort: map[int]*Port{}, byHostPort: map[int]*Port{},
	}
	d.apps = append(d.apps, app)
	return app
}

// AddService adds a service that has no ports yet.
func (d *Draft) AddService(at int, name string) *ServiceDraft {
	service := &ServiceDraft{name: d.ownerName(at, name, d.servicesAt)}
	d.services = append(d.services, service)
	return service
}

// AfterWriting arranges for finish to run once every port has been written.
func (d *Draft) AfterWriting(finish func()) { d.deferred = append(d.deferred, finish) }

// ownerName returns the name of a new app or service, and records it as taken.
func (d *Draft) ownerName(at int, written string, taken map[string]int) string {
	name := validName(d.File, at, written, ownerPunctuation)
	if name != written {
		d.Notef(at, "%s is named %q here, because a name holds only letters, digits and %q", problem.Quote(written), name, ownerPunctuation)
	}
	if first, repeated := taken[name]; repeated {
		d.Errorf(at, "%q is already defined on line %d; rename or remove one of them", name, d.Line(first))
	}
	taken[name] = at
	return name
}

// manifest names every port, and returns the arguments.
func (d *Draft) manifest() Manifest {
	m := Manifest{Apps: make(map[string]App, len(d.apps)), Services: make(map[string]Service, len(d.services))}
	hostPorts, servicePorts := owners{}, owners{}
	for _, app := range d.apps {
		m.Apps[app.Name] = app.arguments()
		for _, port := range app.ports {
			hostPorts.add(d.File, port.At, app.Name, port.Host)
		}
	}
	for _, service := range d.services {
		m.Services[service.name] = service.arguments(d.File)
		for _, port := range service.Ports {
			if service.Pooled {
				servicePorts.add(d.File, port.At, service.name, port.Number)
			}
		}
	}
	m.Notes = d.Notes()
	return m
}

// owners maps a fixed number to the first that asks for it.
type owners map[int]string

// add notes a number that two owners fix. Their system may well allow it, on
// different hosts or balancers, but one pool does not.
func (o owners) add(file *source.File, at int, owner string, number int) {
	first, taken := o[number]
	switch {
	case number == 0:
	case !taken:
		o[number] = owner
	case first != owner:
		file.Notef(at, "%s and %s both fix port %d, so they need separate pools", first, owner, number)
	}
}
