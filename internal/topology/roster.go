package topology

import "github.com/portplan/terraform-provider-portplan/internal/maybe"

// roster indexes a service's members, so that wiring a port costs only as much
// as the routes that it finds.
type roster struct {
	all []*member
	// sure is the members that are sure to be selected, and whose ports are known.
	sure       []*member
	byPortName map[string][]*member
	// opaque says that the ports of some member are unknown.
	opaque bool
}

func newRoster(members []*member) *roster {
	r := &roster{all: members, byPortName: map[string][]*member{}}
	for _, m := range members {
		r.opaque = r.opaque || m.mappings.Unknown
		if !m.doubtful && !m.mappings.Unknown {
			r.sure = append(r.sure, m)
		}
		for name := range m.mappings.Value {
			r.byPortName[name] = append(r.byPortName[name], m)
		}
	}
	return r
}

// candidates returns the members that may serve a port's target.
func (r *roster) candidates(p *servicePort) []*member {
	if p.derived || maybe.Is(p.targetNumber(), 0) {
		return r.byPortName[p.target.Value]
	}
	return r.all
}
