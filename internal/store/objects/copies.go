// Package objects holds what the stores in S3, Azure and Google Cloud share.
package objects

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
)

// Each object's metadata says when it was sent, by the server's clock. A copy
// keeps that and gets a new time of its own, which is evidence of a restore.

// maxClockSkew is what S3 and Azure themselves allow between two clocks.
const maxClockSkew = 15 * time.Minute

// The evidence that a version may carry.
const (
	Copied  = "the ledger's objects were copied some time after they were written, as they are in a restore"
	Replica = "the ledger was written in another place, of which this one is a replica"
)

// Clock tells a server's time from its answers. The zero Clock has seen none.
type Clock struct{ ahead atomic.Pointer[time.Duration] }

// Watch returns a transport that sets the clock by each answer.
func (c *Clock) Watch(next http.RoundTripper) http.RoundTripper {
	return httpretry.TransportFunc(func(request *http.Request) (*http.Response, error) {
		answer, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if now, err := http.ParseTime(answer.Header.Get("Date")); err == nil {
			c.ahead.Store(new(time.Until(now)))
		}
		return answer, nil
	})
}

// Stamp returns the server's time, for an object's metadata. Before the first
// answer it is a text that is no evidence, since this machine's clock may be wrong.
func (c *Clock) Stamp() string {
	ahead := c.ahead.Load()
	if ahead == nil {
		return "unknown"
	}
	return time.Now().Add(*ahead).UTC().Format(time.RFC3339)
}

// WasCopied reports whether an object was stored long after its stamp, if it has one.
func WasCopied(stamp string, stored time.Time) bool {
	sent, err := time.Parse(time.RFC3339, stamp)
	return err == nil && stored.Sub(sent) > maxClockSkew
}

// WithEvidence returns the version of an object that was not written where it
// was found. Any other object's version is its tag alone: its ETag or generation.
func WithEvidence(tag, evidence string) store.Version { return store.Version(tag + "\n" + evidence) }

// Tag returns the part of a version that the server knows.
func Tag(version store.Version) string {
	tag, _, _ := strings.Cut(string(version), "\n")
	return tag
}

// Loss returns the evidence in a version.
func Loss(version store.Version) store.Loss {
	_, evidence, _ := strings.Cut(string(version), "\n")
	return store.Loss{Evidence: evidence}
}
