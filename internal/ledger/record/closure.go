package record

import (
	"fmt"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// Cause is the kind of evidence that closed a pool. It decides what users are told to do.
type Cause string

// The causes.
const (
	// CauseLoss is evidence that this very ledger has lost something.
	CauseLoss Cause = ""
	// CauseFailover is a PostgreSQL failover, which may have lost nothing.
	CauseFailover Cause = "failover"
	// CauseStranger is a state that may as well belong to another ledger.
	CauseStranger Cause = "stranger"
)

// Closure says why a pool gives no new numbers and answers no data source.
type Closure struct {
	// ID is empty while the closure is not recorded.
	ID string `json:"id"`
	// By is the workspace, or the person, whose run closed the pool.
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	Why   string    `json:"why"`
	Cause Cause     `json:"cause,omitempty"`
	// Awaited lists the workspaces that are known to use the pool, and Seen
	// those whose state has been rebuilt since it closed.
	Awaited []string `json:"awaited,omitempty"`
	Seen    []string `json:"seen,omitempty"`
	// Unidentified says that the pool was blank, and that no stamp has yet said which ledger it is.
	Unidentified bool `json:"unidentified,omitempty"`
	// Ledgers has the IDs in the stamps that gave evidence.
	Ledgers []string `json:"ledgers,omitempty"`
	// Epoch and Until are the highest epoch and time in any stamp that it has met.
	Epoch int64 `json:"epoch,omitempty"`
	Until int64 `json:"until,omitempty"`
}

// String says who closed the pool, when and why, as in "was closed by …".
func (c *Closure) String() string {
	if c.At.IsZero() {
		return "was closed because " + c.Why
	}
	return fmt.Sprintf("was closed by %q on %s, because %s", c.By, c.At.UTC().Format(time.DateTime+" MST"), c.Why)
}

// Meet records a stamp, so that a forced reopening is final for it.
func (c *Closure) Meet(s Stamp) { c.Epoch, c.Until = max(c.Epoch, s.Epoch), max(c.Until, s.At) }

// ProvesLoss reports whether a state of this very ledger has closed the pool. The closure may be nil.
func (c *Closure) ProvesLoss() bool { return c != nil && c.Cause == CauseLoss && len(c.Ledgers) > 0 }

// Found reports whether a rebuild has met a claim in a state since this closure, which may be nil.
func (c *Closure) Found(claim *Claim) bool { return c != nil && c.ID != "" && claim.SeenBy == c.ID }

// Missed is a claim that a state has, and the ledger lacks. Its pool waits for it.
type Missed struct {
	Owner
	Token    string `json:"-"`
	Revision int    `json:"revision"`
	allocator.Holding
	Workspace string `json:"workspace,omitempty"`
	// Place is that of the state's stamp. A clone's claim may have the token and revision of a true one.
	Place Place `json:"place,omitempty"`
	// Overridden says that someone has chosen to go on without it.
	Overridden bool `json:"overridden,omitempty"`
}

type closureIndex struct {
	closure       *Closure
	missed        map[string]*Missed
	missedNumbers allocator.Occupancy[*Missed]
}

func (c *closureIndex) setMissed(token string, m *Missed) {
	if old := c.missed[token]; old != nil {
		for block := range old.Blocks() {
			c.missedNumbers.Remove(old, block)
		}
	}
	setOrDelete(c.missed, token, m, m != nil)
	if m == nil {
		return
	}
	m.Token = token
	for block, use := range m.Uses() {
		c.missedNumbers.Add(m, block, use)
	}
}

// RecordedClosure returns nil unless a closure is stored.
func (p *Pool) RecordedClosure() *Closure { return p.closure }

// Missed has the claims that states have shown to be missing, by token.
func (p *Pool) Missed() map[string]*Missed { return p.missed }

// MissedNumbers indexes the numbers of Missed.
func (p *Pool) MissedNumbers() *allocator.Occupancy[*Missed] { return &p.missedNumbers }
