package record

import (
	"bytes"
	"encoding/json"
)

// Private is what the ledger keeps in Terraform's private state, beside a resource.
type Private struct {
	// Stamp is the ledger as the resource last saw it.
	Stamp Stamp
	// Workspace is where the resource was last seen, for a rebuild from state alone.
	Workspace string
	Extras
}

// Extras is the part of Private that most resources in a state lack.
type Extras struct {
	// Workspaces, in a pool's own state, lists those that had claims in it.
	Workspaces []string `json:"workspaces,omitempty"`
	// Unrecorded says that the resource was updated while its ledger was missing.
	Unrecorded bool `json:"unrecorded,omitempty"`
	// Continues is set by the plan of an update. Terraform plans a replacement
	// as an update first, and only this tells the second plan what it replaces.
	Continues *Continued `json:"continues,omitempty"`
	// Heir is set by the plan of a replacement, for its destroy.
	Heir *Heir `json:"heir,omitempty"`
}

// Continued locates a claim. Token is empty if the ledger had none.
type Continued struct {
	Pool  string `json:"pool"`
	Token string `json:"token"`
	// Imported says that the state does not have the token yet.
	Imported bool `json:"imported,omitempty"`
}

// Heir is the new resource of a replacement, as its plan showed it.
type Heir struct {
	// Of is the token of the claim that it inherits. A tainted resource that is renamed may inherit another's.
	Of       string `json:"of"`
	Name     string `json:"name"`
	Revision int    `json:"revision"`
}

// storedExtras has the one part of a stamp that is seldom set.
type storedExtras struct {
	Extras
	OnlyRead bool `json:"local,omitempty"`
}

// fields lists what is stored, in order. It is an array, and not an object,
// because the time of an apply grows with the square of the state's size.
func (p *Private) fields(extras *storedExtras) []any {
	s := &p.Stamp
	return []any{&s.Ledger, &s.Epoch, &s.Serial, &s.At, &s.Place, &s.PoolWorkspace, &p.Workspace, extras}
}

// Encode returns the private state as Terraform keeps it.
func (p Private) Encode() []byte {
	stored := Encode(p.fields(&storedExtras{p.Extras, p.Stamp.OnlyRead}))
	if short, hasNoExtras := bytes.CutSuffix(stored, []byte(",{}]")); hasNoExtras {
		return append(short, ']')
	}
	return stored
}

// DecodePrivate returns the zero value for what the ledger did not write: an
// import leaves the framework's own data there. defaultFile is the path of that file.
func DecodePrivate(stored []byte, defaultFile string) Private {
	var p Private
	var extras storedExtras
	fields := p.fields(&extras)
	if json.Unmarshal(stored, &fields) != nil {
		return Private{}
	}
	p.Extras, p.Stamp.OnlyRead = extras.Extras, extras.OnlyRead
	p.Stamp.Place = upgradePlace(p.Stamp.Place, defaultFile)
	return p
}

// Applied returns what belongs in state, without what only a plan needs.
func (p Private) Applied() Private {
	p.Continues, p.Heir = nil, nil
	return p
}
