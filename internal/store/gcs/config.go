package gcs

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

const (
	googleEndpoint   = "https://storage.googleapis.com"
	emulatorVariable = "STORAGE_EMULATOR_HOST"
)

// Location says where a ledger is.
type Location struct {
	Bucket string
	// Prefix is empty, or ends in a slash.
	Prefix string
	// ServiceAccount is one to impersonate. It wins over GOOGLE_IMPERSONATE_SERVICE_ACCOUNT.
	ServiceAccount string
}

// Open returns the store at a location, with the credentials that Terraform's
// gcs backend would find. It does not connect.
func Open(location Location) (*Store, error) {
	s := &Store{location: location, transport: objects.NewTransport()}
	s.client = objects.NewClient(s.transport, &s.clock)
	s.uploader = httpretry.NewClient(s.clock.Watch(s.transport))

	name, address := firstSet(emulatorVariable, "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
	if name == emulatorVariable && !strings.Contains(address, "://") {
		address = "http://" + address
	}
	endpoint, err := url.Parse(cmp.Or(address, googleEndpoint))
	if err != nil || endpoint.Host == "" || endpoint.User != nil || store.MayHoldSecret(address) {
		return nil, fmt.Errorf("%s must be a URL with only the server's address; correct it", name)
	}
	s.endpoint = endpoint.Scheme + "://" + endpoint.Host
	if name == emulatorVariable { // Google's own clients send it no credentials either.
		return s, nil
	}
	s.token, err = findTokens(location.ServiceAccount, s.transport)
	return s, err
}

// firstSet returns the first of some variables that is set, and its value.
func firstSet(names ...string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}
