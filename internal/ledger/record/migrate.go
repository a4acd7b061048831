package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// This file has every migration.
//
//	0.1.0   Claims have no format, protocols, addresses or keys, and may have a "mark".
//	        "rebuilding" closes a pool. There is no identity, and no private state.
//	0.2.0   Claims have format 2, with their keys as text. "marks/" stand where notes
//	        do now. A closure has "witnesses". Stamps hash the default file's path.
//
// A mark served only a saved plan, which no later release applies, so marks are dropped.

const (
	oldMarksPrefix = "marks/"
	oldClosureKey  = "rebuilding"
)

var currentClaimEnding = fmt.Appendf(nil, `"format":%d}`, claimFormat)

type migration struct {
	describe Describe
	outdated map[string]struct{}
}

// Outdated yields the keys whose stored records differ from Raw, because they were upgraded.
func (p *Pool) Outdated() iter.Seq[string] { return maps.Keys(p.outdated) }

// upgraded yields stored records in today's format. One that cannot be upgraded
// comes as it is, for Set to refuse.
func (p *Pool) upgraded(stored map[string][]byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key, value := range stored {
			newKey, newValue := p.upgrade(key, value, stored)
			if newKey != key || !bytes.Equal(newValue, value) {
				p.outdated[key] = struct{}{}
				p.outdated[cmp.Or(newKey, key)] = struct{}{}
			}
			if newKey != "" && !yield(newKey, newValue) {
				return
			}
		}
	}
}

// upgrade returns the key "" for a record that is dropped.
func (p *Pool) upgrade(key string, value []byte, stored map[string][]byte) (string, []byte) {
	token, isClaim := strings.CutPrefix(key, claimPrefix)
	_, hasClosure := stored[ClosureKey]
	switch {
	case strings.HasPrefix(key, oldMarksPrefix), key == oldClosureKey && hasClosure:
		return "", nil
	case key == oldClosureKey:
		return ClosureKey, upgradeWith(value, func(id string) []byte { return Encode(Closure{ID: id, Why: "a rebuild was started"}) })
	case key == ClosureKey:
		return key, upgradeWith(value, oldClosure.encode)
	case strings.HasPrefix(key, vacancyPrefix):
		return key, upgradeWith(value, oldVacancy.encode)
	case isClaim && !bytes.HasSuffix(value, currentClaimEnding):
		detail, loaded := stored[DetailKey(token)]
		if !loaded {
			detail = p.raw[DetailKey(token)]
		}
		return key, upgradeWith(value, func(old oldClaim) []byte { return p.complete(old.claim(), detail).Encode() })
	}
	return key, value
}

func upgradeWith[Old any](stored []byte, encode func(Old) []byte) []byte {
	old, err := decode[Old](stored)
	if stored == nil || err != nil {
		return stored
	}
	return encode(old)
}

type oldClaim struct {
	Claim
	Mark      json.RawMessage `json:"mark"`
	OldGrants map[string]struct {
		allocator.Grant
		Text string `json:"keys"`
	} `json:"grants"`
}

func (old oldClaim) claim() *Claim {
	claim := old.Claim
	claim.Grants = make(map[string]allocator.Grant, len(old.OldGrants))
	for name, grant := range old.OldGrants {
		claim.Grants[name] = grant.Grant
	}
	return &claim
}

// complete gives a claim the protocols, addresses and keys that its attributes
// show. Failing that, it takes every address and protocol, which is safe.
func (m migration) complete(claim *Claim, detail []byte) *Claim {
	contents, err := m.describe(claim.Kind, detail)
	if err == nil && slices.Equal(slices.Collect(contents.Numbers().Blocks()), slices.Collect(claim.Numbers().Blocks())) {
		claim.Holding = contents.Holding
	}
	return claim
}

type oldVacancy struct {
	Vacancy
	Old oldClaim `json:"claim"`
}

func (old oldVacancy) encode() []byte {
	old.Claim = old.Old.claim()
	return Encode(old.Vacancy)
}

type oldClosure struct {
	Closure
	Witnesses map[string]string `json:"witnesses"`
}

func (old oldClosure) encode() []byte {
	for witness := range old.Witnesses {
		old.Awaited = WithNames(old.Awaited, witness)
		old.Seen = slices.DeleteFunc(old.Seen, func(seen string) bool { return seen == witness })
	}
	return Encode(old.Closure)
}

// identityOfFirstRelease goes by the token of the pool's own claim.
func (p *Pool) identityOfFirstRelease() Identity {
	if own := p.Named(p.Owner()); own != nil {
		return Identity{ID: own.Token[:min(IDLength, len(own.Token))]}
	}
	return Identity{}
}

func upgradePlace(place Place, defaultFile string) Place {
	if string(place) == ShortHash(defaultFile) {
		return DefaultFile
	}
	return place
}
