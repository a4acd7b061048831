package allocator

import (
	"iter"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// entry is one Add to an Occupancy.
type entry[T comparable] struct {
	Occupant[T]
	block   ports.Block
	order   int
	removed bool
}

// pages parts the numbers into pages of equal width, and lists each entry under
// every page that its block touches.
type pages[T comparable] struct {
	width int
	lists map[int]entryList[T]
}

// entryList keeps removed entries until they are half of it, so that a removal
// need not search a long list.
type entryList[T comparable] struct {
	entries []*entry[T]
	removed int
}

func newPages[T comparable](width int) pages[T] { return pages[T]{width, map[int]entryList[T]{}} }

// of yields the pages that a block touches.
func (p pages[T]) of(block ports.Block) iter.Seq[int] {
	return ports.Between(block.Start/p.width, block.Last()/p.width).All()
}

func (p pages[T]) add(e *entry[T]) {
	for page := range p.of(e.block) {
		list := p.lists[page]
		list.entries = append(list.entries, e)
		p.lists[page] = list
	}
}

// remove takes out an entry that has just been marked as removed.
func (p pages[T]) remove(gone *entry[T]) {
	for page := range p.of(gone.block) {
		list := p.lists[page]
		list.removed++
		if 2*list.removed >= len(list.entries) {
			list = entryList[T]{entries: slices.DeleteFunc(list.entries, func(e *entry[T]) bool { return e.removed })}
		}
		if len(list.entries) == 0 {
			delete(p.lists, page)
		} else {
			p.lists[page] = list
		}
	}
}

// touching yields, once each, the entries that share a number with a block.
func (p pages[T]) touching(block ports.Block) iter.Seq[*entry[T]] {
	return func(yield func(*entry[T]) bool) {
		if len(p.lists) == 0 {
			return
		}
		for page := range p.of(block) {
			for _, e := range p.lists[page].entries {
				shared := e.block.Intersect(block)
				if !e.removed && shared.Size > 0 && shared.Start/p.width == page && !yield(e) {
					return
				}
			}
		}
	}
}
