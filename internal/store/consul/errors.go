package consul

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
)

const permissionDenied = "Permission denied"

var errNotConsul = errors.New("the server does not answer as Consul does; " +
	"point the store at an agent's HTTP port, with CONSUL_HTTP_SSL=true if that uses TLS")

// refusal is an error that already names its cause and the way out.
type refusal struct{ error }

// judging returns a transport that fails on a bad answer. Consul's client
// would take any 404 for a missing key, and hide the status of a transaction.
func judging(next http.RoundTripper) http.RoundTripper {
	return httpretry.TransportFunc(func(request *http.Request) (*http.Response, error) {
		answer, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if err := judge(request, answer); err != nil {
			answer.Body.Close()
			return nil, refusal{err}
		}
		return answer, nil
	})
}

// judge returns nil for an answer that Consul's client reads correctly.
func judge(request *http.Request, answer *http.Response) error {
	status, isTransaction := answer.StatusCode, request.Method == http.MethodPut
	if isTransaction && (status == http.StatusOK || status == http.StatusConflict) {
		return nil
	}
	if !isTransaction && answer.Header.Get("X-Consul-Index") != "" && (status == http.StatusOK || status == http.StatusNotFound) {
		return nil
	}

	cause := quote(request, answer)
	switch {
	case httpretry.MayPass(status):
		return store.Overloaded(cause)
	case status == http.StatusForbidden && !isRead(request) && strings.Contains(cause.Error(), permissionDenied):
		return readOnly(cause)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return denied(cause)
	case status == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w; allow requests of 512 KB, Consul's default", cause)
	case status == http.StatusBadRequest && (request.URL.Query().Has("ns") || request.URL.Query().Has("partition")):
		return fmt.Errorf("%w; check CONSUL_NAMESPACE and CONSUL_PARTITION, which only Consul Enterprise accepts", cause)
	default:
		return fmt.Errorf("%s: %w", answer.Status, errNotConsul)
	}
}

// quote gives an answer's status and the start of its text, where a gateway may echo the request's headers.
func quote(request *http.Request, answer *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(answer.Body, 4096)) // The status alone will do.
	text := strings.TrimSpace(string(body))
	for _, header := range []string{"X-Consul-Token", "Authorization"} {
		text = mask(text, request.Header.Get(header), "(hidden)")
	}
	return fmt.Errorf("%s: %.200q", answer.Status, text)
}

func denied(cause error) error {
	return fmt.Errorf("access was denied: %w; set CONSUL_HTTP_TOKEN to a token whose policy has read on the store's key_prefix "+
		"(list, if the servers have enable_key_list_policy)", cause)
}

func readOnly(cause error) error {
	return fmt.Errorf("%w: %w; set CONSUL_HTTP_TOKEN to a token whose policy has write on the store's key_prefix", store.ErrReadOnly, cause)
}

// explain adds the way out to an error from Consul's client.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if explained, ok := errors.AsType[refusal](err); ok {
		return explained.error
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return errNotConsul
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return store.Unreachable(err, "CONSUL_CACERT")
}

// explainRollback tells a lost race from a refusal. Consul marks them only in words.
func explainRollback(reason string) error {
	switch {
	case strings.Contains(reason, "index is stale"), strings.Contains(reason, "doesn't exist") && strings.Contains(reason, markerInfix):
		return store.ErrConflict
	case strings.Contains(reason, permissionDenied):
		return readOnly(errors.New(reason))
	default:
		return fmt.Errorf("the write was rolled back: %s; see the Consul server's log", reason)
	}
}
