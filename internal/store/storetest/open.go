package storetest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/dial"
)

// Open opens, until the test ends, the store that KEY=VALUE pairs describe.
func Open(t testing.TB, env []string) store.Store {
	t.Helper()
	s, err := TryOpen(t, env)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// OpenBehind opens a location at a server that a handler stands for. env gives the pairs that lead to an endpoint.
func OpenBehind(t testing.TB, handler http.Handler, env func(endpoint string) []string, location string) store.Store {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Open(t, append(env(server.URL), "PORTPLAN_STORE="+location))
}

// environment lets parallel tests take turns, which t.Setenv does not.
var environment sync.Mutex

// TryOpen is Open for a store that may be refused. The store sees no other
// variable, so a developer's own credentials never reach a test.
func TryOpen(t testing.TB, env []string) (store.Store, error) {
	t.Helper()
	environment.Lock()
	defer environment.Unlock()
	defer replaceSettings(replaceSettings(env))

	s, err := dial.Open(t.Context(), os.Getenv("PORTPLAN_STORE"))
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

var storeSetting = regexp.MustCompile(`^(PORTPLAN_STORE|PG|CONSUL_|AWS_|ARM_|AZURE|GOOGLE_|STORAGE_EMULATOR_|ACTIONS_ID_TOKEN_|SYSTEM_)`)

// replaceSettings swaps the variables that steer stores, and returns the old ones.
func replaceSettings(env []string) (old []string) {
	for _, pair := range os.Environ() {
		if storeSetting.MatchString(pair) {
			key, _, _ := strings.Cut(pair, "=")
			old = append(old, pair)
			os.Unsetenv(key)
		}
	}
	for _, pair := range env {
		key, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(key, value) // It fails only on a key that no test uses.
	}
	return old
}
