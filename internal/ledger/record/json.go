package record

import (
	"bytes"
	"encoding/json"
	"sync"
)

// Encode returns a value as it is stored.
func Encode(value any) []byte {
	stored, err := json.Marshal(value)
	if err != nil {
		panic(err) // Records are plain data.
	}
	return stored
}

// decode returns T's zero value for a deleted record.
func decode[T any](stored []byte) (T, error) {
	var value T
	if stored == nil {
		return value, nil
	}
	d := decoders.Get().(*decoder)
	d.input.Reset(stored)
	end := d.InputOffset() + int64(len(stored))
	err := d.Decode(&value)
	if err == nil && d.InputOffset() == end { // Otherwise it would carry text into the next record.
		decoders.Put(d)
	}
	return value, err
}

// decoder refuses unknown fields, which json.Unmarshal cannot.
type decoder struct {
	*json.Decoder
	input bytes.Reader
}

// decoders are reused, since a new one takes more memory than the record that it reads.
var decoders = sync.Pool{New: func() any {
	d := &decoder{}
	d.Decoder = json.NewDecoder(&d.input)
	d.DisallowUnknownFields()
	return d
}}

// decodeInto passes a record's value on, unless it cannot be read.
func decodeInto[T any](stored []byte, use func(T)) error {
	value, err := decode[T](stored)
	if err == nil {
		use(value)
	}
	return err
}
