package consul_test

import (
	"bytes"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestUsualSettings(t *testing.T) {
	server := testbed.StartStore(t, "consul")
	agent := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Address})
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The agent would refuse a part.
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !bytes.Contains(body, []byte(`"cas"`)) && !r.URL.Query().Has("consistent") {
			t.Errorf("%s may give a stale value", r.URL)
		}
		agent.ServeHTTP(w, r)
	}))
	defer front.Close()
	authority := "CONSUL_CACERT=" + testbed.TempFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	secure := "PORTPLAN_STORE=consul://" + front.Listener.Addr().String()
	_, token, _ := strings.Cut(server.NewLedger(t)[1], "=")

	for name, env := range map[string][]string{
		"TLS":           {secure + "/portplan/a", "CONSUL_HTTP_SSL=true", authority},
		"an address":    {"PORTPLAN_STORE=consul:///portplan/b", "CONSUL_HTTP_ADDR=" + front.URL, authority},
		"a token file":  {"CONSUL_HTTP_TOKEN=", "CONSUL_HTTP_TOKEN_FILE=" + testbed.TempFile(t, []byte(token+"\n"))},
		"a data center": {"PORTPLAN_STORE=consul://" + server.Address + "/portplan/c?datacenter=dc1"},
	} {
		s := storetest.Open(t, slices.Concat(server.NewLedger(t), env))
		if err := errors.Join(storetest.Write(t, s), storetest.Read(t, s)); err != nil {
			t.Errorf("with %s: %v", name, err)
		}
	}

	elsewhere := append(server.NewLedger(t), "PORTPLAN_STORE=consul://"+server.Address+"/portplan/c?datacenter=unknown")
	storetest.ExpectFailure(t, storetest.Read(t, storetest.Open(t, elsewhere)), "No path to datacenter")
}
