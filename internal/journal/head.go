package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	formatVersion = 1
	firstLine     = "portplan %d %x\n"
)

var errForeign = errors.New("its key holds a value that portplan did not write, which was left untouched; " +
	"give the ledger a place of its own")

// damaged reports stored data that cannot be trusted.
func damaged(cause error) error {
	return fmt.Errorf("the ledger is damaged: %w; %s", cause, store.RebuildAdvice)
}

// head is a pool as of one commit. The zero head is a pool never written.
type head struct {
	Commit   uint64    `json:"commit"`
	Segments []segment `json:"segments"`
	Receipts receipts  `json:"receipts"`

	tail    Changes
	version store.Version
}

func (h head) encode() ([]byte, error) {
	index, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	body := slices.Concat(index, []byte("\n"), h.tail.encode())
	return append(fmt.Appendf(nil, firstLine, formatVersion, crc32.ChecksumIEEE(body)), body...), nil
}

// decodeHead reverses encode. The segments' records are yet to be fetched.
func decodeHead(value []byte, version store.Version) (head, error) {
	var format int
	var checksum uint32
	_, err := fmt.Fscanf(bytes.NewReader(value), firstLine, &format, &checksum)
	_, body, _ := bytes.Cut(value, []byte("\n"))
	switch {
	case format > formatVersion: // A later format need keep only the first two words.
		return head{}, fmt.Errorf("it has format %d, and this release reads format %d; upgrade the portplan provider", format, formatVersion)
	case err != nil:
		return head{}, errForeign
	case checksum != crc32.ChecksumIEEE(body):
		return head{}, damaged(errors.New("the head fails its checksum"))
	}

	h := head{version: version}
	index, tail, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(index, &h); err != nil {
		return head{}, damaged(err)
	}
	if h.tail, err = decodeLayer(tail); err != nil {
		return head{}, damaged(err)
	}
	return h, nil
}

// lookUp returns a key's value, or nil.
func (h head) lookUp(key string) []byte {
	if value, found := h.tail[key]; found {
		return value
	}
	return lookUp(h.Segments, key)
}

// changesSince returns what differs from an earlier head. It looks only at
// layers that the two do not share.
func (h head) changesSince(earlier head) Changes {
	layers := []Changes{h.tail, earlier.tail}
	for _, s := range slices.Concat(h.segmentsNotIn(earlier), earlier.segmentsNotIn(h)) {
		layers = append(layers, s.records)
	}
	changes := Changes{}
	for _, layer := range layers {
		for key := range layer {
			was, is := earlier.lookUp(key), h.lookUp(key)
			if (was == nil) != (is == nil) || !bytes.Equal(was, is) {
				changes[key] = is
			}
		}
	}
	return changes
}

func (h head) segmentsNotIn(other head) []segment {
	return slices.DeleteFunc(slices.Clone(h.Segments), func(s segment) bool {
		return slices.ContainsFunc(other.Segments, s.is)
	})
}
