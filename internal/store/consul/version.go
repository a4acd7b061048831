package consul

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// Each write of KEY also replaces an empty key, its marker, which is named KEY,
// markerInfix and a random tag. A marker does two things that an index cannot:
//
//   - A cluster that is rebuilt from a snapshot uses old indexes again. A write
//     needs the marker that was read, so it still fails if the value is another.
//   - The two keys have one ModifyIndex until something else writes either, as
//     consul kv import does. That is evidence of a restore.
const markerInfix = "@written-"

// version is a store.Version taken apart.
type version struct {
	index uint64
	// tag is empty for a key with no marker, as release 0.1.0 wrote them.
	tag       string
	rewritten bool
}

func versionOf(pair *api.KVPair, markers []*api.KVPair) version {
	v := version{index: pair.ModifyIndex}
	if len(markers) == 0 {
		return v
	}
	own := slices.IndexFunc(markers, func(marker *api.KVPair) bool { return marker.ModifyIndex == pair.ModifyIndex })
	v.tag = strings.TrimPrefix(markers[max(own, 0)].Key, pair.Key+markerInfix)
	v.rewritten = own < 0
	return v
}

func (v version) encode() store.Version {
	return store.Version(strconv.FormatUint(v.index, 10) + " " + strconv.Quote(v.tag) + " " + strconv.FormatBool(v.rewritten))
}

func decodeVersion(encoded store.Version) (v version, err error) {
	if encoded == "" {
		return v, nil
	}
	if _, err := fmt.Sscanf(string(encoded), "%d %q %t", &v.index, &v.tag, &v.rewritten); err != nil {
		return v, fmt.Errorf("version %q did not come from Consul: %w", encoded, err)
	}
	return v, nil
}

// Restored implements store.Store.
func (s *Store) Restored(encoded store.Version) store.Loss {
	if v, err := decodeVersion(encoded); err == nil && v.rewritten {
		return store.Loss{Evidence: "another program has written the ledger's keys in Consul, as consul kv import does"}
	}
	return store.Loss{}
}
