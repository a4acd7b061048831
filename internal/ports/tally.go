package ports

// Tally is a set in which a number stays until it has been removed as often as
// it was added. The zero Tally is empty.
type Tally struct {
	set Set
	// repeats counts the adds of a number after its first, for each word of the
	// set that has had any.
	repeats map[int]*[wordSize]int32
}

// Add adds a block's numbers once more.
func (t *Tally) Add(block Block) {
	for number := range block.All() {
		if t.set.Has(number) {
			t.repeatsNear(number)[number%wordSize]++
		}
	}
	t.set.Add(block)
}

// Remove undoes one Add of a block.
func (t *Tally) Remove(block Block) {
	for number := range block.All() {
		if repeats := t.repeats[number/wordSize]; repeats != nil && repeats[number%wordSize] > 0 {
			repeats[number%wordSize]--
		} else {
			t.set.Put(number, false)
		}
	}
}

// Set returns the numbers. The caller must not change the set, nor keep it past
// the next Add or Remove.
func (t *Tally) Set() Set { return t.set }

func (t *Tally) repeatsNear(number int) *[wordSize]int32 {
	if t.repeats == nil {
		t.repeats = map[int]*[wordSize]int32{}
	}
	repeats := t.repeats[number/wordSize]
	if repeats == nil {
		repeats = new([wordSize]int32)
		t.repeats[number/wordSize] = repeats
	}
	return repeats
}
