package manifest

import "errors"

// Writer puts a port's number in the text. It is nil where the text has no place for one.
type Writer func(number int)

// And returns a Writer that fills the places of both.
func (w Writer) And(other Writer) Writer {
	if w == nil {
		return other
	}
	return func(number int) {
		w(number)
		other(number)
	}
}

// maxPasses is well above what any manifest needs: one pass to make a place for
// a number, as by spelling out an alias, up to two to write, and one to confirm.
const maxPasses = 8

// Write returns a text with an allocation's numbers in it. It reads what it has
// written until nothing is left to change, so the result always reads, and
// writing it again changes nothing.
func (r Reader) Write(text string, allocation Allocation) (string, error) {
	for pass := range maxPasses {
		draft, _, err := r.read(text, true)
		if err != nil {
			return "", err
		}
		// The names are those of the given text: writing a number can rename an unnamed port.
		if pass == 0 {
			if err := draft.checkNames(allocation); err != nil {
				return "", err
			}
		}
		draft.write(draft.appOwners, allocation.HostPorts)
		draft.write(draft.serviceOwners, allocation.ServicePorts)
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

// owners is the apps, or the services, of a text.
type owners struct {
	kind string
	// at holds the position of each, by name.
	at     map[string]int
	places []place
}

// place is where the text has, or could have, the number of a port.
type place struct {
	owner, key string
	at, fixed  int
	// pooled is set for a port that takes its number from a pool.
	pooled bool
	write  Writer
}

// write writes the numbers of the apps, or of the services.
func (d *Draft) write(owners *owners, numbers Numbers) {
	for _, p := range owners.places {
		switch number := numbers[p.owner][p.key]; {
		case number != 0 && p.write != nil:
			p.write(number)
		case number != 0 && p.fixed != 0 && p.fixed != number:
			d.Errorf(p.at, "this port is %d, and %d cannot be written in its place; change the number where the manifest sets it", p.fixed, number)
		}
	}
}
