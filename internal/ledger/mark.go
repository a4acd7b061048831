package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	markLifetime = day
	markRenewal  = time.Hour
)

// Fingerprint maps each argument that is wholly known to a hash of its value.
type Fingerprint map[string]string

// mark says that a claim is about to be replaced. The apply that creates the
// replacement has no token, so the mark is what entitles it to the numbers.
type mark struct {
	// Name is the replacement's. If the plan did not know it, it is the
	// claim's own, since a mark that admitted any name would admit strangers.
	Name        string      `json:"name"`
	Fingerprint Fingerprint `json:"fingerprint"`
	At          int64       `json:"at"`
	// Withdrawn says that the owner has since planned to keep its claim. The
	// mark then admits no one, but still tells a Delete who inherits.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

func (m *mark) liveFor(lifetime time.Duration, now time.Time) bool {
	return m != nil && !m.Withdrawn && now.Sub(time.Unix(m.At, 0)) < lifetime
}

// heir is the owner that would inherit the claim's numbers.
func (c *Claim) heir() Owner {
	if c.Mark == nil {
		return c.Owner
	}
	return Owner{c.Kind, c.Mark.Name}
}

// admits reports whether a claim's mark was made for this very proposal.
func (t *txn) admits(claim *Claim, p Proposal) bool {
	if !claim.Mark.liveFor(markLifetime, t.now()) || claim.Mark.Name != p.Name.Value {
		return false
	}
	fingerprint := p.Fingerprint()
	for argument, hash := range claim.Mark.Fingerprint {
		if fingerprint[argument] != hash {
			return false
		}
	}
	return true
}

// predecessor returns the claim whose numbers a new resource inherits, or nil.
func (t *txn) predecessor(p Proposal) *Claim {
	if claim := t.claims[p.Replaces]; claim != nil || p.Name.Unknown {
		return claim
	}
	owner := p.owner()
	for _, source := range []struct {
		claims   []*Claim
		entitled func(*Claim) bool
	}{
		{t.freed[owner], func(*Claim) bool { return true }},
		{t.named[owner], func(claim *Claim) bool { return t.read[claim.Token] || t.admits(claim, p) }},
		// A mark on a claim that this run has read is left from an abandoned plan.
		{t.markedFor[owner], func(claim *Claim) bool { return !t.read[claim.Token] && t.admits(claim, p) }},
	} {
		for _, claim := range source.claims {
			if earlier, used := t.uses[claim.Token]; (!used || earlier == use{by: owner, replacing: true}) && source.entitled(claim) {
				return claim
			}
		}
	}
	return nil
}

func (t *txn) setMark(claim *Claim, m *mark) {
	marked := *claim
	marked.Mark = m
	t.putClaim(&marked)
}

// markForReplacement marks a claim, if this run has its token in hand.
func (t *txn) markForReplacement(claim *Claim, p Proposal) {
	if claim.Token != p.Replaces && !t.read[claim.Token] || t.claims[claim.Token] == nil {
		return
	}
	m := &mark{Name: cmp.Or(p.Name.Value, claim.Name), Fingerprint: p.Fingerprint(), At: t.now().Unix()}
	if old := claim.Mark; !old.liveFor(markRenewal, t.now()) || old.Name != m.Name || !maps.Equal(old.Fingerprint, m.Fingerprint) {
		t.setMark(claim, m)
	}
	if m.Name != claim.Name {
		t.noteInheritance(p.owner(), claim.Holding)
	}
}

func (t *txn) withdrawMark(claim *Claim) {
	if claim.Mark != nil && !claim.Mark.Withdrawn {
		t.setMark(claim, &mark{Name: claim.Mark.Name, At: claim.Mark.At, Withdrawn: true})
	}
}

// dropLapsedMarks runs when an owner draws numbers of its own, so that a mark
// left for its name cannot hand it different ones at apply.
func (t *txn) dropLapsedMarks(owner Owner) {
	for _, claim := range slices.Clone(t.markedFor[owner]) {
		if t.read[claim.Token] || !claim.Mark.liveFor(markLifetime, t.now()) {
			t.setMark(claim, nil)
		}
	}
}
