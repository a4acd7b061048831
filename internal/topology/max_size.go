package topology

import (
	"cmp"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// A block with max_size owns that many numbers, and uses the first size of them.
// The allocator and the ledger see only what it owns.

// maxSize is 0 if the key is omitted.
func (f fields) maxSize() maybe.Int {
	if !f.has("max_size") {
		return maybe.Known(0)
	}
	return input.Int(f.problems, f.at.Key("max_size"), f.text("max_size"), 1, ports.Max, "")
}

// ownedSize returns how many numbers a block owns.
func ownedSize(size, maxSize maybe.Int) maybe.Int { return cmp.Or(maxSize, size) }

func checkMaxSize(problems *problem.List, at problem.Path, size, maxSize maybe.Int) {
	if maxSize.Value != 0 && size.Value > maxSize.Value {
		problems.Errorf(at.Key("max_size"), "Block is larger than max_size",
			"%s has size %d and max_size %d. Raise max_size to at least %[2]d, or remove it.", at, size.Value, maxSize.Value)
	}
}
