package cli

import (
	"fmt"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// portAnswer is what one pool knows of a number.
type portAnswer struct {
	snapshot *ledger.Snapshot
	// use is the number's, on any protocol.
	use         use
	allocations []ledger.Allocation
	holds       []ledger.Hold
	// last is the latest event that freed the number.
	last *ledger.Event
}

func (p *program) whoHasPort(snapshots []*ledger.Snapshot, history histories, q question) error {
	answers, err := askAboutPort(snapshots, history, q)
	if err != nil {
		return err
	}
	if p.json {
		return p.out.json(each(answers, newPortAnswerJSON))
	}
	if len(answers) == 0 {
		p.out.line(plain, "Port %d is in no pool.", q.port)
	}
	for i, a := range answers {
		if i > 0 {
			p.out.newline()
		}
		a.print(p.out, q)
	}
	return nil
}

// askAboutPort returns the answer of each pool that has something to say.
func askAboutPort(snapshots []*ledger.Snapshot, history histories, q question) ([]portAnswer, error) {
	var answers []portAnswer
	for _, s := range snapshots {
		a := lookUpPort(s.On(q.address), q)
		// A plan that widens a pool may hold the port, a closed pool may have lost it, and a destroyed one may have had it.
		relevant := a.use != outside || len(a.holds) > 0 || q.pool != "" || s.Closure != nil
		if relevant || s.Pool == nil {
			events, err := history(s.Name)
			if err != nil {
				return nil, err
			}
			a.last = ledger.LastFreeing(events, s.Pool.UniquePer(), q.port, q.address)
		}
		if relevant || a.last != nil {
			answers = append(answers, a)
		}
	}
	// Pools may overlap, and the one with an owner is what was asked for.
	slices.SortStableFunc(answers, func(x, y portAnswer) int { return min(len(y.allocations), 1) - min(len(x.allocations), 1) })
	return answers, nil
}

func lookUpPort(s *ledger.Snapshot, q question) portAnswer {
	other := func(port ledger.Port) bool { return !port.Has(q.port) || !takesProtocols(s, port, q.protocols) }
	return portAnswer{
		snapshot: s, use: usageOf(s).of(q.port),
		allocations: slices.DeleteFunc(slices.Clone(s.Allocations), func(a ledger.Allocation) bool { return other(a.Port) }),
		holds:       slices.DeleteFunc(plannedHolds(s), func(h ledger.Hold) bool { return other(h.Port) }),
	}
}

// takesProtocols reports whether a port keeps others from using its number with some protocols.
func takesProtocols(s *ledger.Snapshot, port ledger.Port, protocols ports.Protocols) bool {
	_, clash := s.Pool.UniquePer().Clash(allocator.Use{Protocols: port.Protocols}, allocator.Use{Protocols: protocols})
	return clash
}

type portAnswerJSON struct {
	poolHeaderJSON
	Use    use               `json:"use"`
	Claims []claimedPortJSON `json:"claims"`
	Holds  []holdJSON        `json:"holds"`
	Last   *eventJSON        `json:"last"`
}

func newPortAnswerJSON(a portAnswer) portAnswerJSON {
	converted := portAnswerJSON{newPoolHeaderJSON(a.snapshot), a.use, each(a.allocations, newClaimedPortJSON), each(a.holds, newHoldJSON), nil}
	if a.last != nil {
		converted.Last = new(newEventJSON(*a.last))
	}
	return converted
}

var verdicts = map[use]string{
	claimed:   "claimed",
	held:      "held by a plan",
	available: "free",
	static:    "free, and static: only a pin gets it",
	excluded:  "excluded",
	outside:   "outside its range",
}

func (a portAnswer) headline(q question) string {
	verdict := verdicts[a.use]
	if a.use == claimed && len(a.allocations) == 0 && q.protocols != 0 {
		verdict += ", but not for " + q.protocols.String()
	}
	return fmt.Sprintf("In pool %q, port %d%s is %s.", a.snapshot.Name, q.port, onText(a.snapshot, q.address), verdict)
}

func (a portAnswer) print(out *printer, q question) {
	out.paragraph(bold, "%s", a.headline(q))
	printAllocations(out, a.allocations)
	printHolds(out, a.holds)
	if a.last != nil {
		out.paragraph(plain, "%s", freeingText(a.last))
	}
	out.closure(a.snapshot)
}
