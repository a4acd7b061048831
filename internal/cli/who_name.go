package cli

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// nameAnswer is what one pool knows of the owners that have a name.
type nameAnswer struct {
	snapshot    *ledger.Snapshot
	claims      []*ledger.Claim
	allocations []ledger.Allocation
	holds       []ledger.Hold
}

func (p *program) whoIsNamed(snapshots []*ledger.Snapshot, q question) error {
	answers := each(snapshots, func(s *ledger.Snapshot) nameAnswer { return lookUpName(s.On(q.address), q.name) })
	// A closed pool may have lost the owner.
	answers = slices.DeleteFunc(answers, func(a nameAnswer) bool { return !a.found() && q.pool == "" && a.snapshot.Closure == nil })
	if p.json {
		return p.out.json(each(answers, newNameAnswerJSON))
	}
	if len(answers) == 0 {
		where := ""
		if q.address != "" {
			where = " on " + q.address
		}
		p.out.paragraph(plain, "No pool has an owner named %s%s.%s", problem.Quote(q.name), where, suggestOwner(q.name, snapshots...))
	}
	for i, a := range answers {
		if i > 0 {
			p.out.newline()
		}
		a.print(p.out, q)
	}
	return nil
}

// lookUpName finds owners by their name, with or without their kind before it.
func lookUpName(s *ledger.Snapshot, name string) nameAnswer {
	other := func(owner ledger.Owner) bool { return owner.Name != name && ownerText(owner) != name }
	return nameAnswer{
		snapshot:    s,
		claims:      slices.DeleteFunc(slices.Clone(s.Claims), func(claim *ledger.Claim) bool { return other(claim.Owner) }),
		allocations: slices.DeleteFunc(slices.Clone(s.Allocations), func(a ledger.Allocation) bool { return other(a.Claim.Owner) }),
		holds:       slices.DeleteFunc(plannedHolds(s), func(h ledger.Hold) bool { return other(h.Owner) }),
	}
}

func (a nameAnswer) found() bool { return len(a.claims)+len(a.holds) > 0 }

func suggestOwner(name string, snapshots ...*ledger.Snapshot) string {
	var names []string
	for _, s := range snapshots {
		for _, claim := range s.Claims {
			names = append(names, claim.Name, ownerText(claim.Owner))
		}
	}
	if slices.Contains(names, name) {
		return " It is on another address."
	}
	return problem.Suggest(name, names)
}

type nameAnswerJSON struct {
	poolHeaderJSON
	// Owners has the applied ones, even those with no port.
	Owners []namedOwnerJSON  `json:"owners"`
	Claims []claimedPortJSON `json:"claims"`
	Holds  []holdJSON        `json:"holds"`
}

type namedOwnerJSON struct {
	ledger.Owner
	Workspace *string `json:"workspace"`
	extrasJSON
}

func newNameAnswerJSON(a nameAnswer) nameAnswerJSON {
	owners := each(a.claims, func(claim *ledger.Claim) namedOwnerJSON {
		return namedOwnerJSON{claim.Owner, orNull(claim.Workspace), newExtrasJSON(claim)}
	})
	return nameAnswerJSON{newPoolHeaderJSON(a.snapshot), owners, each(a.allocations, newClaimedPortJSON), each(a.holds, newHoldJSON)}
}

func (a nameAnswer) print(out *printer, q question) {
	s, name := a.snapshot, problem.Quote(q.name)
	var numbers ports.Set
	for _, allocation := range a.allocations {
		numbers.Add(allocation.Block)
	}
	switch {
	case len(a.claims) > 0:
		out.paragraph(bold, "In pool %q, %s has %s%s.", s.Name, name, problem.Count(numbers.Len(), "port"), onText(s, q.address))
	case len(a.holds) > 0:
		out.paragraph(bold, "In pool %q, %s is planned%s, and not applied.", s.Name, name, onText(s, q.address))
	default:
		out.paragraph(plain, "Pool %q has no owner named %s%s.%s", s.Name, name, onText(s, q.address), suggestOwner(q.name, s))
	}
	printAllocations(out, a.allocations)
	portless := slices.DeleteFunc(slices.Clone(a.claims), func(claim *ledger.Claim) bool { return len(claim.Grants) > 0 })
	if len(portless) > 0 {
		out.table(trimLastColumn([]string{"WITH NO PORT", "WORKSPACE", "LABELS"}, each(portless, func(claim *ledger.Claim) []string {
			return []string{ownerText(claim.Owner), workspacesText(claim.Workspace, claim.AlsoIn), labelsText(claim)}
		})))
	}
	printHolds(out, a.holds)
	out.closure(s)
}
