package record

import (
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// Reservation covers the time between a replacement's destroy and its create.
const Reservation = 15 * time.Minute

// Notes lists the claims that plans have given to a new resource of one name: one for each workspace.
type Notes struct {
	// Revision is the highest that any note for the name has had. It outlives
	// the notes, so that no two of them share one.
	Revision int    `json:"revision"`
	Pending  []Note `json:"pending,omitempty"`
	// At is when the last note was written, in Unix seconds.
	At int64 `json:"at"`
}

// Note says that a plan has given a claim's numbers to a new resource.
type Note struct {
	// Token and Of are the claim and its revision. The note lapses when either changes.
	Token     string `json:"token"`
	Of        int    `json:"of"`
	Workspace string `json:"workspace"`
	// Revision is the one that the plan showed for the new resource.
	Revision int `json:"revision"`
	// TakesOver says that some plan which used the note lacked the token, so the create must end the old claim
	// itself.
	TakesOver bool `json:"takes_over,omitempty"`
}

// IsOn reports whether the note is for a claim as it is now. The claim may be nil.
func (n Note) IsOn(claim *Claim) bool {
	return claim != nil && n.Token == claim.Token && n.Of == claim.Revision
}

// Vacancy is a claim that was destroyed in order to be replaced. If the create
// never comes, a later plan of the workspace inherits it, under the new name or the old.
type Vacancy struct {
	Claim     *Claim `json:"claim"`
	Heir      Owner  `json:"heir"`
	Workspace string `json:"workspace"`
	// At is in Unix seconds.
	At int64 `json:"at"`
}

type replacementIndex struct {
	notes     map[Owner]Notes
	vacancies map[string]*Vacancy
	// vacatedFor has vacancies by the owners that may inherit them.
	vacatedFor index[Owner, *Vacancy]
	reserved   allocator.Occupancy[*Vacancy]
}

func newReplacementIndex() replacementIndex {
	return replacementIndex{notes: map[Owner]Notes{}, vacancies: map[string]*Vacancy{}, vacatedFor: index[Owner, *Vacancy]{}}
}

func (p *Pool) setVacancy(token string, v *Vacancy) {
	if old := p.vacancies[token]; old != nil {
		p.vacatedFor.remove(old.Heir, old)
		p.vacatedFor.remove(old.Claim.Owner, old)
		for block := range old.Claim.Blocks() {
			p.reserved.Remove(old, block)
		}
	}
	setOrDelete(p.vacancies, token, v, v != nil)
	if v == nil {
		return
	}
	v.Claim.Token = token
	byClaim := func(x, y *Vacancy) int { return byToken(x.Claim, y.Claim) }
	p.vacatedFor.insert(v.Heir, v, byClaim)
	p.vacatedFor.insert(v.Claim.Owner, v, byClaim)
	if p.IsReserved(v) {
		for block, use := range v.Claim.Uses() {
			p.reserved.Add(v, block, use)
		}
	}
}

// Notes has the notes for each heir.
func (p *Pool) Notes() map[Owner]Notes { return p.notes }

// Vacancies has each vacancy, by the token of its claim.
func (p *Pool) Vacancies() map[string]*Vacancy { return p.vacancies }

// VacatedFor returns the vacancies that an owner may inherit.
func (p *Pool) VacatedFor(owner Owner) []*Vacancy { return p.vacatedFor[owner] }

// IsReserved reports whether a vacancy, which may be nil, still keeps its numbers from everyone else.
func (p *Pool) IsReserved(v *Vacancy) bool { return v != nil && p.Age(v.At) < Reservation }

// Reserved indexes the vacancies that were reserved when they were loaded.
func (p *Pool) Reserved() *allocator.Occupancy[*Vacancy] { return &p.reserved }
