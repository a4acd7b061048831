package journal

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// Changes maps keys to their new values. A nil value means deleted. Values are
// shared, not copied: nobody may modify one that a Journal has seen.
type Changes map[string][]byte

// encode writes the changes as a layer, in key order, which compresses best.
func (c Changes) encode() []byte {
	layer := make([]byte, 0, c.size())
	for _, key := range slices.Sorted(maps.Keys(c)) {
		layer = append(binary.AppendUvarint(layer, uint64(len(key))), key...)
		if value := c[key]; value == nil {
			layer = append(layer, 0)
		} else {
			layer = append(binary.AppendUvarint(layer, uint64(len(value))+1), value...)
		}
	}
	return layer
}

// size is about the length of the encoded layer.
func (c Changes) size() int {
	const lengths = 4
	size := 0
	for key, value := range c {
		size += len(key) + len(value) + lengths
	}
	return size
}

var errTruncated = errors.New("a record is cut short")

// decodeLayer reverses encode. The values point into layer.
func decodeLayer(layer []byte) (Changes, error) {
	count := 0 // Counting costs far less than growing the map.
	if err := eachRecord(layer, func(_, _ []byte) { count++ }); err != nil {
		return nil, err
	}
	changes := make(Changes, count)
	return changes, eachRecord(layer, func(key, value []byte) { changes[string(key)] = value })
}

func eachRecord(layer []byte, visit func(key, value []byte)) error {
	for len(layer) > 0 {
		key, rest, ok := cutField(layer, 0)
		if !ok {
			return errTruncated
		}
		value, rest, ok := cutField(rest, 1)
		if !ok {
			return errTruncated
		}
		visit(key, value)
		layer = rest
	}
	return nil
}

// cutField splits off a field whose length is stored plus bias. A stored
// length below the bias gives a nil field.
func cutField(data []byte, bias uint64) (field, rest []byte, ok bool) {
	stored, width := binary.Uvarint(data)
	if width <= 0 {
		return nil, nil, false
	}
	data = data[width:]
	if stored < bias {
		return nil, data, true
	}
	length := stored - bias
	if length > uint64(len(data)) {
		return nil, nil, false
	}
	return data[:length:length], data[length:], true
}

// overlay returns one layer with the effect of several, given oldest first.
func overlay(layers ...Changes) Changes {
	merged := Changes{}
	if len(layers[0]) > 0 {
		merged = maps.Clone(layers[0]) // It is the largest, and a clone hashes no key.
	}
	for _, layer := range layers[1:] {
		maps.Copy(merged, layer)
	}
	return merged
}
