package objects

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
)

// NewTransport returns a transport that keeps the connections of parallel requests.
func NewTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	return transport
}

// NewClient returns a client that sets a clock, and repeats only what is safe to repeat.
func NewClient(transport http.RoundTripper, clock *Clock) *http.Client {
	isRead := func(request *http.Request) bool { return request.Method == http.MethodGet }
	return httpretry.NewClient(httpretry.Transport(clock.Watch(transport), isRead))
}

// Unreachable is store.Unreachable without the request's URL, which may hold a token.
func Unreachable(err error) error { return store.Unreachable(WithoutURL(err), "SSL_CERT_FILE") }

// WithoutURL returns the cause of a failed request.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return WithoutURL(failed.Err)
	}
	return err
}

// Once returns a function that calls find until it succeeds, and then keeps the result.
func Once[T any](find func(context.Context) (T, error)) func(context.Context) (T, error) {
	var mutex sync.Mutex
	var found *T
	return func(ctx context.Context) (T, error) {
		mutex.Lock()
		defer mutex.Unlock()
		if found != nil {
			return *found, nil
		}
		result, err := find(ctx)
		if err == nil {
			found = &result
		}
		return result, err
	}
}
