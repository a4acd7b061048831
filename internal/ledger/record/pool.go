package record

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Describe returns the contents of a resource, given its attributes.
type Describe func(kind Kind, attributes []byte) (Contents, error)

// Pool is one pool's records, decoded and indexed. Every change, whether loaded,
// written or undone, goes through Set, so the indexes cannot drift. Callers
// must not change anything that its methods return.
type Pool struct {
	Name string
	Now  func() time.Time

	raw map[string][]byte
	migration
	claimIndex
	holdIndex
	replacementIndex
	closureIndex

	identity   Identity
	retired    map[string]Retirement
	lastChange map[string]int64
	// order is the highest Order that any record has had.
	order int
}

// NewPool returns a pool with no records.
func NewPool(name string, now func() time.Time, describe Describe) *Pool {
	return &Pool{
		Name: name, Now: now, raw: map[string][]byte{},
		migration:        migration{describe: describe, outdated: map[string]struct{}{}},
		claimIndex:       newClaimIndex(),
		holdIndex:        holdIndex{holds: map[Owner][]Hold{}},
		replacementIndex: newReplacementIndex(),
		closureIndex:     closureIndex{missed: map[string]*Missed{}},
		retired:          map[string]Retirement{},
		lastChange:       map[string]int64{},
	}
}

// Load takes in records from the store, of this release or an earlier one. A nil value is a deleted record.
func (p *Pool) Load(stored map[string][]byte) error {
	if len(p.raw) == 0 {
		p.makeRoom(len(stored))
	}
	for key, value := range p.upgraded(stored) {
		if err := p.Set(key, value); err != nil {
			return fmt.Errorf("record %q cannot be read: %w", key, err)
		}
	}
	return nil
}

// makeRoom spares an empty pool's largest maps from growing, which takes longer than filling them.
func (p *Pool) makeRoom(records int) {
	claims := records / 2 // Each has a detail.
	p.raw = make(map[string][]byte, records)
	p.claims = make(map[string]*Claim, claims)
	p.named = make(index[Owner, *Claim], claims)
}

// Set replaces a record in memory, or deletes it if value is nil.
func (p *Pool) Set(key string, value []byte) error {
	present := value != nil
	setOrDelete(p.raw, key, value, present)
	prefix, id, hasID := strings.Cut(key, "/")
	if hasID {
		prefix += "/"
	}
	switch prefix {
	case detailPrefix:
		return nil
	case claimPrefix:
		claim, err := decodeClaim(id, value)
		if err == nil {
			p.setClaim(id, claim)
		}
		return err
	case holdsPrefix:
		return decodeInto(value, func(holds []Hold) { p.setHolds(parseOwner(id), holds) })
	case notesPrefix:
		return decodeInto(value, func(notes Notes) { setOrDelete(p.notes, parseOwner(id), notes, present) })
	case vacancyPrefix:
		return decodeInto(value, func(v *Vacancy) { p.setVacancy(id, v) })
	case retiredPrefix:
		return decodeInto(value, func(r Retirement) {
			setOrDelete(p.retired, id, r, present)
			p.order = max(p.order, r.Order)
		})
	case workspacePrefix:
		return decodeInto(value, func(at int64) { setOrDelete(p.lastChange, id, at, present) })
	case missedPrefix:
		return decodeInto(value, func(m *Missed) { p.setMissed(id, m) })
	case IdentityKey:
		return decodeInto(value, func(identity Identity) { p.identity = identity })
	case ClosureKey:
		return decodeInto(value, func(c *Closure) { p.closure = c })
	}
	return errors.New("this release knows no such record")
}

// Raw returns a record as it is stored, or nil.
func (p *Pool) Raw(key string) []byte { return p.raw[key] }

// NextOrder is higher than the Order of every record. Clocks differ, so it says which came last.
func (p *Pool) NextOrder() int { return p.order + 1 }

// Age returns how long ago a time in Unix seconds was.
func (p *Pool) Age(unixSeconds int64) time.Duration { return p.Now().Sub(time.Unix(unixSeconds, 0)) }

// LastChanges has, in Unix seconds, when each workspace last changed a claim or was first seen.
func (p *Pool) LastChanges() map[string]int64 { return p.lastChange }
