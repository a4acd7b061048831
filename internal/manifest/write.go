package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// maxPasses is well above what any manifest needs: one pass to make a place for
// a number, as by spelling out an alias, up to two to write, and one to confirm.
const maxPasses = 8

// Write returns a text with an allocation's numbers in it. It reads what it has
// written until nothing is left to change, so the result always reads, and
// writing it again changes nothing.
func (r Reader) Write(text string, allocation Allocation) (string, error) {
	for range maxPasses {
		draft, _, err := r.read(text, true)
		if err != nil {
			return "", err
		}
		if err := cmp.Or(draft.writeApps(allocation.HostPorts), draft.writeServices(allocation.ServicePorts)); err != nil {
			return "", err
		}
		for _, finish := range draft.deferred {
			finish()
		}
		edited := draft.Edited()
		if draft.Err() != nil || edited == text {
			return text, draft.Err()
		}
		text = edited
	}
	return "", errors.New("the numbers cannot be written, because unnamed ports would trade places; name the ports in the manifest")
}

func (d *Draft) writeApps(numbers Numbers) error {
	waiting := ""
	for _, app := range d.apps {
		for _, port := range app.ports {
			d.writePort(port.At, port.Host, numbers[app.Name][port.key], port.Write)
			if port.Host == 0 && !port.Private {
				waiting = app.Name
			}
		}
	}
	return checkNumbers("apps", numbers, d.appsAt, waiting)
}

func (d *Draft) writeServices(numbers Numbers) error {
	waiting := ""
	for _, service := range d.services {
		for _, port := range service.Ports {
			d.writePort(port.At, port.Number, numbers[service.name][port.key], port.Write)
			if port.Number == 0 && service.Pooled {
				waiting = service.name
			}
		}
	}
	return checkNumbers("services", numbers, d.servicesAt, waiting)
}

func (d *Draft) writePort(at, fixed, allocated int, write func(int)) {
	switch {
	case allocated == 0:
	case write != nil:
		write(allocated)
	case fixed != 0 && fixed != allocated:
		d.Errorf(at, "this port is %d, and %d cannot be written in its place; change the number where the manifest sets it", fixed, allocated)
	}
}

// AllocationError tells that the apps or the services given do not fit a manifest.
type AllocationError struct {
	// Kind is "apps" or "services".
	Kind, Cause string
}

func (e *AllocationError) Error() string { return "the " + e.Kind + " " + e.Cause }

// checkNumbers refuses a number that is no port. It also refuses numbers of
// which none would be written while an owner waits for one, though some may
// well belong to other manifests.
func checkNumbers(kind string, numbers Numbers, names map[string]int, waiting string) error {
	matched := false
	for name := range names {
		matched = matched || numbers[name] != nil
		for _, number := range numbers[name] {
			if number < 0 || number > ports.Max {
				return &AllocationError{kind, fmt.Sprintf("give %s the port %d; give a number from 1 to %d", name, number, ports.Max)}
			}
		}
	}
	if matched || len(numbers) == 0 || waiting == "" {
		return nil
	}
	return &AllocationError{kind, fmt.Sprintf(
		"have keys such as %q, and none is a name in the manifest, such as %q; key them as the from_ function does, or pass {} to write none",
		slices.Min(slices.Collect(maps.Keys(numbers))), waiting)}
}
