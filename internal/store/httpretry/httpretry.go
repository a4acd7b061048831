// Package httpretry repeats the HTTP requests that are safe to repeat.
//
// A write that may have reached the server is not one of them. Its second copy
// would conflict with the first, and only the journal can tell that from a
// race that it has lost.
package httpretry

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	maxRetries = 20
	firstPause = 20 * time.Millisecond
	// Pauses double up to usualPause. A server's Retry-After may ask for longestPause.
	usualPause, longestPause = time.Second, 2 * time.Second
	// reserve is the time that one more pause and one more try need. Stopping
	// before the deadline lets the caller see the cause, and not a timeout.
	reserve = longestPause + time.Second
)

// TransportFunc makes a function an http.RoundTripper.
type TransportFunc func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (f TransportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// NewClient returns a client that never follows a redirect, which would carry
// credentials to another server.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Transport retries for as long as a request's deadline allows, and then gives
// the last answer or error. A request with no deadline is sent once.
func Transport(next http.RoundTripper, isRead func(*http.Request) bool) http.RoundTripper {
	reads, writes := retrying(next, retryablehttp.DefaultRetryPolicy), retrying(next, notTaken)
	return TransportFunc(func(request *http.Request) (*http.Response, error) {
		if isRead(request) {
			return reads.RoundTrip(request)
		}
		return writes.RoundTrip(request)
	})
}

// MayPass reports whether an answer's status asks the client to come back later.
func MayPass(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		(status >= http.StatusInternalServerError && status != http.StatusNotImplemented)
}

// notTaken is the policy for writes: no connection was made, or a rate limit refused the request.
func notTaken(_ context.Context, answer *http.Response, err error) (bool, error) {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op == "dial", nil
	}
	return answer != nil && answer.StatusCode == http.StatusTooManyRequests, nil
}

func retrying(next http.RoundTripper, policy retryablehttp.CheckRetry) http.RoundTripper {
	return &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient:   NewClient(next),
		RetryMax:     maxRetries,
		RetryWaitMin: firstPause,
		RetryWaitMax: usualPause,
		Backoff: func(least, most time.Duration, attempt int, answer *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(least, most, attempt, answer), longestPause)
		},
		CheckRetry: func(ctx context.Context, answer *http.Response, err error) (bool, error) {
			if deadline, bounded := ctx.Deadline(); !bounded || time.Until(deadline) < reserve {
				return false, nil
			}
			return policy(ctx, answer, err)
		},
		PrepareRetry: func(request *http.Request) error {
			tflog.Debug(request.Context(), "Sending a request again", map[string]any{"method": request.Method, "path": request.URL.Path})
			return nil
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}}
}
