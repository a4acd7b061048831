package record

import (
	"fmt"
	"hash/crc32"
	"slices"
)

// IDLength is the length of the IDs of ledgers and closures.
const IDLength = 8

// Identity says which ledger of a pool this is, and how far it has come. Its
// times are in Unix milliseconds.
type Identity struct {
	// ID is shared by a ledger's backups and clones.
	ID string `json:"id"`
	// Merged lists the IDs of earlier ledgers that this one stands in for.
	Merged []string `json:"merged,omitempty"`
	// Places lists the latest addresses under which it has been written.
	Places []Place `json:"places,omitempty"`
	// Born is 0 if the ledger is older than its identity.
	Born int64 `json:"born,omitempty"`
	// Epoch is when the pool was last reopened. A rebuild answers the stamps of earlier epochs.
	Epoch int64 `json:"epoch,omitempty"`
	// Serial counts the commits that changed a claim. At is the time of the
	// last, and never falls, whatever the writers' clocks say.
	Serial int64 `json:"serial"`
	At     int64 `json:"at"`
	// Checkpoints has the Serial and At of the first change of each recent run.
	Checkpoints [][2]int64 `json:"checkpoints,omitempty"`
	// Forgotten is the time of the latest retirement that has been dropped.
	Forgotten int64 `json:"forgotten,omitempty"`
	// Forced is set if the pool was last reopened by force.
	Forced *Forced `json:"forced,omitempty"`
	// Lossless is the PostgreSQL cluster whose failovers are said to lose no commit.
	Lossless string `json:"lossless,omitempty"`
}

// Forced limits what a forced reopening overrides. A stamp from Epoch onwards that was made after Until is
// still evidence, because the closure never met it.
type Forced struct {
	Epoch int64 `json:"epoch"`
	Until int64 `json:"until"`
}

// Place stands for a store's address, in few bytes.
type Place string

// DefaultFile is the place of the ledger that a run uses when it names no store, in whatever folder.
const DefaultFile Place = "file"

// PlaceOf returns the place of a store's address, given the path of the default file.
func PlaceOf(address, defaultFile string) Place {
	if address == defaultFile {
		return DefaultFile
	}
	return Place(ShortHash(address))
}

// ShortHash is enough to tell a few texts apart.
func ShortHash(text string) string {
	return fmt.Sprintf("%04x", uint16(crc32.ChecksumIEEE([]byte(text))))
}

// Stamp says that a ledger had come this far by a time. The zero Stamp says nothing.
type Stamp struct {
	Ledger            string
	Epoch, Serial, At int64
	Place             Place
	// PoolWorkspace is the ShortHash of the workspace that had the pool, or "" if that was unknown.
	PoolWorkspace string
	// OnlyRead says that the resource was only read at Place, and last changed elsewhere.
	OnlyRead bool
}

// AnswersTo reports whether a stamp is from this ledger, or from one that it stands in for.
func (id Identity) AnswersTo(s Stamp) bool {
	return s.Ledger != "" && (s.Ledger == id.ID || slices.Contains(id.Merged, s.Ledger))
}

// IsBehind reports whether a stamp has seen changes of this ledger that it no longer has.
func (id Identity) IsBehind(s Stamp) bool {
	switch {
	case s.Ledger == "" || s.Ledger != id.ID:
		return false
	case s.Epoch < id.Epoch && (id.Forced == nil || s.Epoch < id.Forced.Epoch || s.At <= id.Forced.Until):
		return false
	case s.Epoch > id.Epoch, s.Serial > id.Serial:
		return true
	}
	// If a state saw serial 9 at 10:00, and this ledger reached 9 at 11:00, it was restored in between.
	return slices.ContainsFunc(id.Checkpoints, func(checkpoint [2]int64) bool {
		return checkpoint[0] <= s.Serial && checkpoint[1] > s.At
	})
}

// Stamp returns how far the ledger has come, with no place.
func (id Identity) Stamp() Stamp {
	return Stamp{Ledger: id.ID, Epoch: id.Epoch, Serial: id.Serial, At: id.At}
}

// Identity returns the zero value for a pool that has never had a claim.
func (p *Pool) Identity() Identity {
	if p.identity.ID == "" {
		return p.identityOfFirstRelease()
	}
	return p.identity
}

// Blank reports whether the ledger has never recorded a claim in the pool.
func (p *Pool) Blank() bool { return p.identity.ID == "" && len(p.claims) == 0 && len(p.retired) == 0 }
