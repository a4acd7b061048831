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
	formatVersion = 2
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
	Pool     string    `json:"pool"`
	Commit   uint64    `json:"commit"`
	Segments []segment `json:"segments"`
	Pages    []page    `json:"pages"`
	Writers  writers   `json:"receipts"`
	// RecentSize is the length of the encoded recent entries.
	RecentSize int `json:"recent"`

	// recent is the history that is in no page yet.
	recent  [][]byte
	tail    Changes
	version store.Version
	// restored is the store's evidence that this head was written elsewhere.
	restored store.Loss
}

func (h head) encode() ([]byte, error) {
	recent := encodeEntries(h.recent)
	h.RecentSize = len(recent)
	index, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	body := slices.Concat(index, []byte("\n"), recent, h.tail.encode())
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

	h, err := decodeBody(body)
	if err != nil {
		return head{}, damaged(err)
	}
	h.version = version
	return h, nil
}

// decodeBody reads what follows the first line. Format 1 only lacks some fields.
func decodeBody(body []byte) (h head, err error) {
	index, rest, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(index, &h); err != nil {
		return head{}, err
	}
	if h.RecentSize < 0 || h.RecentSize > len(rest) {
		return head{}, errTruncated
	}
	h.recent, err = decodeEntries(rest[:h.RecentSize])
	if err != nil {
		return head{}, err
	}
	h.tail, err = decodeLayer(rest[h.RecentSize:])
	return h, err
}

// lookUp returns a key's value, or nil.
func (h head) lookUp(key string) []byte {
	if value, found := h.tail[key]; found {
		return value
	}
	return lookUp(h.Segments, key)
}

// records returns the whole pool.
func (h head) records() Changes {
	var layers []Changes
	for _, s := range h.Segments {
		layers = append(layers, s.records)
	}
	return pruned(overlay(append(layers, h.tail)...), nil)
}

// changesSince returns what differs from an earlier head. It looks only at
// layers that the two do not share.
func (h head) changesSince(earlier head) Changes {
	if len(earlier.Segments) == 0 && len(earlier.tail) == 0 {
		return h.records()
	}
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

// blobs returns all that the head refers to.
func (h head) blobs() []blob {
	var blobs []blob
	for _, s := range h.Segments {
		blobs = append(blobs, s.blob)
	}
	for _, p := range h.Pages {
		blobs = append(blobs, p.blob)
	}
	return blobs
}

func (h head) chunkNames() []string {
	var names []string
	for _, b := range h.blobs() {
		for n := range b.Chunks {
			names = append(names, b.chunkName(n))
		}
	}
	return names
}
