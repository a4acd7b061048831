package ledger

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

const (
	claimPrefix   = "claim/"
	detailPrefix  = "detail/"
	holdsPrefix   = "holds/"
	retiredPrefix = "retired/"
	rebuildingKey = "rebuilding"
)

func holdsKey(owner Owner) string { return holdsPrefix + string(owner.Kind) + "/" + owner.Name }

// book is one pool's records, decoded and indexed. Every change, whether
// loaded, written or undone, goes through set, so the indexes cannot drift.
type book struct {
	name    string
	now     func() time.Time
	records map[string][]byte

	claims  map[string]*Claim
	holds   map[Owner][]hold
	retired map[string]retirement
	// rebuild identifies the rebuild that is under way, if any.
	rebuild string
	// order is the highest order that any record has had.
	order int

	// A rebuild can record two claims for one name or number, so these hold lists.
	named     index[Owner, *Claim]
	markedFor index[Owner, *Claim]
	claimants index[int, *Claim]
	// holders lists a number's live holds, oldest first.
	holders index[int, holder]

	claimed, held, reserved ports.Set
	// parsed keeps the last definition that was checked.
	parsed definedPool
}

type definedPool struct {
	definition *allocator.Definition
	pool       *allocator.Pool
}

func newBook(name string, now func() time.Time) *book {
	return &book{
		name: name, now: now, records: map[string][]byte{},
		claims: map[string]*Claim{}, holds: map[Owner][]hold{}, retired: map[string]retirement{},
		named: index[Owner, *Claim]{}, markedFor: index[Owner, *Claim]{}, claimants: index[int, *Claim]{}, holders: index[int, holder]{},
	}
}

// set replaces a record, or deletes it if value is nil.
func (b *book) set(key string, value []byte) (err error) {
	if b.records[key] = value; value == nil {
		delete(b.records, key)
	}
	prefix, id, _ := strings.Cut(key, "/")
	switch prefix + "/" {
	case claimPrefix:
		err = decode(value, func(claim *Claim) { b.setClaim(id, claim) })
	case holdsPrefix:
		kind, name, _ := strings.Cut(id, "/")
		err = decode(value, func(holds []hold) { b.setHolds(Owner{Kind(kind), name}, holds) })
	case retiredPrefix:
		err = decode(value, func(r retirement) { b.setRetirement(id, r) })
	case rebuildingKey + "/":
		err = decode(value, func(id string) { b.rebuild = id })
	}
	return err
}

// decode passes on a record's value, which is T's zero value once deleted.
func decode[T any](record []byte, use func(T)) error {
	var value T
	if record != nil {
		if err := json.Unmarshal(record, &value); err != nil {
			return err
		}
	}
	use(value)
	return nil
}

func (b *book) setClaim(token string, claim *Claim) {
	if old := b.claims[token]; old != nil {
		isOld := func(c *Claim) bool { return c == old }
		delete(b.claims, token)
		b.named.remove(old.Owner, isOld)
		b.markedFor.remove(old.heir(), isOld)
		old.eachNumber(func(number int) {
			b.claimants.remove(number, isOld)
			b.claimed.Put(number, len(b.claimants[number]) > 0)
		})
	}
	if claim == nil {
		return
	}
	claim.Token = token
	byToken := func(x, y *Claim) int { return cmp.Compare(x.Token, y.Token) }
	b.claims[token] = claim
	b.named.insert(claim.Owner, claim, byToken)
	if claim.Mark != nil {
		b.markedFor.insert(claim.heir(), claim, byToken)
	}
	claim.eachNumber(func(number int) {
		b.claimants.insert(number, claim, byToken)
		b.claimed.Put(number, true)
	})
}

// eachNumber visits a number twice if two protocols share it.
func (c *Claim) eachNumber(visit func(number int)) {
	for block := range c.Blocks() {
		for number := range block.All() {
			visit(number)
		}
	}
}

func (b *book) setHolds(owner Owner, holds []hold) {
	for _, old := range b.holds[owner] {
		for number := range old.All() {
			b.holders.remove(number, func(h holder) bool { return h.owner == owner })
			b.summariseHolders(number)
		}
	}
	if b.holds[owner] = holds; holds == nil {
		delete(b.holds, owner)
	}
	now := b.now()
	for _, h := range holds {
		b.order = max(b.order, h.Order)
		if h.age(now) >= holdLifetime {
			continue
		}
		for number := range h.All() {
			b.holders.insert(number, holder{owner, h.reasonAt(now), h.Order}, holder.compare)
			b.summariseHolders(number)
		}
	}
}

func (b *book) summariseHolders(number int) {
	holders := b.holders[number]
	b.held.Put(number, len(holders) > 0)
	b.reserved.Put(number, slices.ContainsFunc(holders, func(h holder) bool { return h.reason == reserved }))
}

func (b *book) setRetirement(token string, r retirement) {
	if b.retired[token] = r; r.Ending == "" {
		delete(b.retired, token)
	}
	b.order = max(b.order, r.Order)
}

func (b *book) rebuilding() bool { return b.rebuild != "" }

func (b *book) claimNamed(owner Owner) *Claim {
	if claims := b.named[owner]; len(claims) > 0 {
		return claims[0]
	}
	return nil
}

// withDetail returns a copy of a claim that callers may keep.
func (b *book) withDetail(claim *Claim) *Claim {
	whole := *claim
	whole.Detail = b.records[detailPrefix+claim.Token]
	return &whole
}

// definition returns the pool's stored definition, or nil.
func (b *book) definition() *allocator.Definition {
	if claim := b.claimNamed(Owner{Pool, b.name}); claim != nil {
		return claim.Definition
	}
	return nil
}

// pool returns nil for a nil definition. Definitions were checked when planned.
func (b *book) pool(definition *allocator.Definition) *allocator.Pool {
	if definition == nil {
		return nil
	}
	if definition != b.parsed.definition {
		pool, _ := allocator.NewPool(Owner{Pool, b.name}.String(), *definition)
		b.parsed = definedPool{definition, pool}
	}
	return b.parsed.pool
}
