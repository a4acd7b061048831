package record

import (
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

const (
	// Day is a day.
	Day = 24 * time.Hour
	// HoldLifetime is how long a hold keeps a number from being picked.
	HoldLifetime = 7 * Day
	// PlanMemory is how long the ledger keeps anything that a plan wrote. An
	// expired hold lets the apply of an old plan say what went wrong.
	PlanMemory = 30 * Day
	// Renewal is the age at which a plan writes its holds and notes again.
	Renewal = Day
)

// Reason is why a number is held.
type Reason string

const (
	// HeldForPlan numbers were shown in a plan. So were those with any reason but the next.
	HeldForPlan Reason = "picked"
	// HeldAsFreed numbers were given up.
	HeldAsFreed Reason = "freed"
)

// Hold makes others pick a number last. Holds of different owners may overlap:
// taking a held number changes no one else's record, and Order says who came last.
type Hold struct {
	// Port is the name of the port that should get these numbers again, if any.
	Port string `json:"port,omitempty"`
	ports.Block
	allocator.Use
	Reason Reason `json:"reason"`
	// For is the signature of the request that a plan made.
	For       string `json:"for,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// At is in Unix seconds. It only expires holds, since clocks differ.
	At    int64 `json:"at"`
	Order int   `json:"order"`
	// Was is another start that an earlier plan, perhaps saved, gave this port.
	Was int `json:"was,omitempty"`
}

// Planned reports whether a plan counts on the numbers.
func (h Hold) Planned() bool { return h.Reason != HeldAsFreed }

// Holder is a live hold, as seen from one of its numbers.
type Holder struct {
	Owner   Owner
	Planned bool
	Order   int
}

func (h Hold) holder(owner Owner) Holder { return Holder{owner, h.Planned(), h.Order} }

type holdIndex struct {
	holds map[Owner][]Hold
	held  allocator.Occupancy[Holder]
}

func (p *Pool) setHolds(owner Owner, holds []Hold) {
	for _, old := range p.holds[owner] {
		p.held.Remove(old.holder(owner), old.Block)
	}
	setOrDelete(p.holds, owner, holds, holds != nil)
	for _, h := range holds {
		p.order = max(p.order, h.Order)
		if !p.Expired(h) {
			p.held.Add(h.holder(owner), h.Block, h.Use)
		}
	}
}

// Holds has each owner's holds, expired ones too.
func (p *Pool) Holds() map[Owner][]Hold { return p.holds }

// Held indexes the holds that had not expired when they were loaded.
func (p *Pool) Held() *allocator.Occupancy[Holder] { return &p.held }

// Expired reports whether a hold no longer keeps others away.
func (p *Pool) Expired(h Hold) bool { return p.Age(h.At) >= HoldLifetime }
