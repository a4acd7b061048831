package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

const (
	day = 24 * time.Hour
	// holdLifetime is how long a hold keeps a number from being picked.
	holdLifetime = 7 * day
	// holdRenewal is the age at which a plan renews its holds.
	holdRenewal = day
	// crowded is the count of unheld ports below which every plan renews its
	// holds, so that an abandoned plan's are taken before its own.
	crowded = 64
	// reservationLifetime covers the time between a replacement's Delete and Create.
	reservationLifetime = 15 * time.Minute
)

// reason is why a number is held.
type reason string

const (
	// picked numbers were chosen for a plan.
	picked reason = "picked"
	// pinned numbers are the only ones that would serve a plan.
	pinned reason = "pinned"
	// freed numbers were given up.
	freed reason = "freed"
	// reserved numbers were freed for a replacement, and go to no one else.
	reserved reason = "reserved"
)

func (r reason) planned() bool { return r == picked || r == pinned }

// hold is a soft claim. Holds of different owners may overlap: taking a held
// number changes no one else's record, and Order says who came last.
type hold struct {
	// Port is the name of the port that should get these numbers again, if any.
	Port string `json:"port,omitempty"`
	ports.Block
	Reason reason `json:"reason"`
	// At is in Unix seconds. It only expires holds, since clocks differ.
	At    int64 `json:"at"`
	Order int   `json:"order"`
	// Was is another start that an earlier plan, perhaps saved, gave this port.
	Was int `json:"was,omitempty"`
}

func (h hold) age(now time.Time) time.Duration { return now.Sub(time.Unix(h.At, 0)) }

func (h hold) reasonAt(now time.Time) reason {
	if h.Reason == reserved && h.age(now) >= reservationLifetime {
		return freed
	}
	return h.Reason
}

// slot is what a later plan's hold replaces: a port's pick, or a number asked for.
type slot struct {
	port  string
	start int
}

func (h hold) slot() slot {
	if h.Port != "" {
		return slot{port: h.Port}
	}
	return slot{start: h.Start}
}

// holder is a live hold, as seen from one of its numbers.
type holder struct {
	owner  Owner
	reason reason
	order  int
}

func (h holder) compare(other holder) int { return cmp.Compare(h.order, other.order) }

func (b *book) lastHolder(number int) holder {
	if holders := b.holders[number]; len(holders) > 0 {
		return holders[len(holders)-1]
	}
	return holder{}
}

// overtaken reports whether another owner has a later hold, of a reason that
// counts, on any of a hold's numbers.
func (b *book) overtaken(owner Owner, h hold, counts func(reason) bool) bool {
	for number := range h.All() {
		for _, other := range b.holders[number] {
			if other.owner != owner && other.order > h.Order && counts(other.reason) {
				return true
			}
		}
	}
	return false
}

func anyReason(reason) bool { return true }

// preferred returns where each of an owner's ports should go again. A pick
// survives another plan's pick, so that whichever is applied first succeeds.
func (b *book) preferred(owner Owner) map[string]int {
	starts := map[string]int{}
	for _, h := range b.holds[owner] {
		if h.Port != "" && !b.overtaken(owner, h, func(r reason) bool { return r != picked || !h.Reason.planned() }) {
			starts[h.Port] = h.Start
		}
	}
	return starts
}

func (b *book) hasPlanned(owner Owner) bool {
	return slices.ContainsFunc(b.holds[owner], func(h hold) bool { return h.Reason.planned() })
}

// unheld counts the ports that can be picked without taking a hold.
func (b *book) unheld(pool *allocator.Pool) int {
	if pool == nil {
		return 0
	}
	return pool.Pickable().Minus(b.claimed).Minus(b.held).Len()
}

func (t *txn) newHold(port string, block ports.Block, why reason) hold {
	return hold{Port: port, Block: block, Reason: why, At: t.now().Unix(), Order: t.order + 1}
}

func (t *txn) putHolds(owner Owner, holds []hold) {
	switch {
	case slices.Equal(holds, t.holds[owner]):
	case len(holds) == 0:
		t.write(holdsKey(owner), nil)
	default:
		t.put(holdsKey(owner), holds)
	}
}

// holdForPlan holds a plan's new numbers, unless an earlier plan did. Holds
// for the owner's other ports stay, since another saved plan may need them.
func (t *txn) holdForPlan(owner Owner, fresh []allocator.Fresh, renew bool) {
	wanted := make([]hold, len(fresh))
	missing := make(map[slot]hold, len(fresh))
	for i, f := range fresh {
		wanted[i] = t.newHold("", f.Block, picked)
		if f.Picked {
			wanted[i].Port = f.Name
		}
		if f.Forced {
			wanted[i].Reason = pinned
		}
		missing[wanted[i].slot()] = wanted[i]
	}
	var holds []hold
	for _, h := range t.holds[owner] {
		want, replaces := missing[h.slot()]
		switch {
		case !replaces || !h.Reason.planned():
			holds = append(holds, h)
		case !renew && h.Block == want.Block && h.Reason == want.Reason && h.age(t.now()) < holdRenewal && !t.overtaken(owner, h, anyReason):
			holds = append(holds, h)
			delete(missing, h.slot())
		default:
			if want.Was = h.Was; h.Start != want.Start {
				want.Was = h.Start
			}
			missing[h.slot()] = want
		}
	}
	for _, h := range wanted {
		if want, needed := missing[h.slot()]; needed {
			holds = append(holds, want)
			delete(missing, h.slot())
		}
	}
	t.putHolds(owner, holds)
}

// noteInheritance records, as expired holds, the numbers that a plan shows for
// a renamed replacement. If its mark lapses, they tell the apply what changed.
func (t *txn) noteInheritance(owner Owner, shown allocator.Holding) {
	holds, unheld := slices.Clone(t.holds[owner]), maps.Clone(shown.Grants)
	expired := t.now().Add(-holdLifetime).Unix()
	for i, h := range holds {
		if grant, wasShown := unheld[h.Port]; wasShown && h.Reason.planned() {
			if holds[i].At = max(h.At, expired); h.Start != grant.Start {
				holds[i].Was = grant.Start
			}
			delete(unheld, h.Port)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unheld)) {
		holds = append(holds, hold{Port: name, Block: unheld[name].Block, Reason: picked, At: expired})
	}
	t.putHolds(owner, holds)
}

// holdFreed holds the numbers of a holding that are not kept.
func (t *txn) holdFreed(owner Owner, holding allocator.Holding, kept ports.Set, why reason) {
	given := holding.Numbers().Minus(kept)
	nameless := given.Clone()
	holds := slices.Clone(t.holds[owner])
	for _, name := range slices.Sorted(maps.Keys(holding.Grants)) {
		if block := holding.Grants[name].Block; given.Covers(block) {
			holds = append(holds, t.newHold(name, block, why))
			nameless.Remove(block)
		}
	}
	for block := range nameless.Blocks() {
		holds = append(holds, t.newHold("", block, why))
	}
	t.putHolds(owner, holds)
}

// releaseHolds drops the holds that an owner's new claim has made needless.
func (t *txn) releaseHolds(owner Owner, claimed ports.Set) {
	var holds []hold
	for _, h := range t.holds[owner] {
		if !h.Reason.planned() && !claimed.Covers(h.Block) {
			h.Reason = freed
			holds = append(holds, h)
		}
	}
	t.putHolds(owner, holds)
}
