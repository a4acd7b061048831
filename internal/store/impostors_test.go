package store_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// httpStores opens each store that speaks HTTP, at a server that is none of them.
func httpStores(t *testing.T, server *httptest.Server) map[string]store.Store {
	t.Helper()
	t.Cleanup(server.Close)
	return map[string]store.Store{
		"Consul": storetest.Open(t, []string{
			"PORTPLAN_STORE=consul:///ports", "CONSUL_HTTP_ADDR=" + server.URL, "CONSUL_HTTP_TOKEN=" + testbed.Secret,
		}),
		"S3":     storetest.Open(t, slices.Concat(testbed.S3Env(""), []string{"PORTPLAN_STORE=s3://ports", "AWS_ENDPOINT_URL_S3=" + server.URL})),
		"Azure":  storetest.Open(t, append(testbed.AzureEnv(server.URL), "PORTPLAN_STORE="+testbed.AzureLedgers)),
		"Google": storetest.Open(t, append(testbed.GCSEnv(server.URL), "PORTPLAN_STORE="+testbed.GCSLedgers)),
	}
}

func TestAnotherKindOfServerIsNotAnEmptyStore(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"no such page": http.NotFound,
		"a bare 404":   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) },
		"a web page":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") },
		"a JSON API":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"a login page": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
	} {
		t.Run(name, func(t *testing.T) {
			for kind, s := range httpStores(t, httptest.NewServer(handler)) {
				storetest.ExpectRefusal(t, storetest.Read(t, s), "does not answer as "+kind)
				storetest.ExpectRefusal(t, storetest.Write(t, s), "does not answer as "+kind)
				_, err := s.List(t.Context(), "")
				storetest.ExpectRefusal(t, err, "does not answer as "+kind)
			}
		})
	}
}

func TestAFailingGatewayIsAnOutage(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway} {
		echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.Error(w, fmt.Sprint(r.Header), status) })
		for _, s := range httpStores(t, httptest.NewServer(echo)) {
			storetest.ExpectOutage(t, storetest.Read(t, s), "check the server's health")
			storetest.ExpectOutage(t, storetest.Write(t, s), "check the server's health")
		}
	}
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	stores := httpStores(t, server)
	storetest.ExpectRefusal(t, storetest.Read(t, stores["Consul"]), "CONSUL_CACERT")
	storetest.ExpectRefusal(t, storetest.Read(t, stores["S3"]), "AWS_CA_BUNDLE")
	storetest.ExpectRefusal(t, storetest.Read(t, stores["Azure"]), "SSL_CERT_FILE")
	storetest.ExpectRefusal(t, storetest.Read(t, stores["Google"]), "SSL_CERT_FILE")
}

func TestAWebServerIsNotPostgreSQL(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	s := storetest.Open(t, []string{
		fmt.Sprintf("PORTPLAN_STORE=postgres://me:%s@%s/ports?connect_timeout=1&sslmode=disable", testbed.Secret, server.Listener.Addr()),
	})
	storetest.ExpectFailure(t, storetest.Read(t, s), "its address")
}
