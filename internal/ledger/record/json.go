package record

import (
	"bytes"
	"encoding/json"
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
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&value)
	return value, err
}

// decodeInto passes a record's value on, unless it cannot be read.
func decodeInto[T any](stored []byte, use func(T)) error {
	value, err := decode[T](stored)
	if err == nil {
		use(value)
	}
	return err
}
