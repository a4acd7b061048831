package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

const (
	// GCSLedgers is the address of the bucket that the Google Store has.
	GCSLedgers = "gs://" + gcsBucket

	gcsBucket            = "ledgers"
	gcsObjects           = "/storage/v1/b/" + gcsBucket + "/o"
	gcsWriter, gcsReader = "writer-" + Secret, "reader-" + Secret
	gcsTokenVariable     = "GOOGLE_OAUTH_ACCESS_TOKEN="
)

// GCSEnv returns the KEY=VALUE pairs that send a gs:// store to an endpoint, such
// as "http://127.0.0.1:1", and nowhere else, with a token that the Google Store lets write.
func GCSEnv(endpoint string) []string {
	return []string{
		"GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT=" + endpoint, gcsTokenVariable + gcsWriter,
		"GOOGLE_APPLICATION_CREDENTIALS=" + os.DevNull, // Without the token, this stops the search for others.
		"STORAGE_EMULATOR_HOST=", "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT=", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=",
	}
}

// GCS is fake-gcs-server with one bucket, behind a gate that adds what it lacks:
// credentials, and a limit on writes. Each ledger is a prefix.
type GCS struct {
	*Store
	// Emulator is the address behind the gate.
	Emulator string

	forward http.Handler
	mutex   sync.Mutex
	// interval is the least time between two writes of an object.
	interval            time.Duration
	written             map[string]time.Time
	accepted, throttled int
}

// StartGCS runs a server until the test ends. It answers 429 to a write that comes
// within interval of the object's last. For Google itself, that is a second.
func StartGCS(t testing.TB, interval time.Duration) *GCS {
	t.Helper()
	port, data := FreePort(t), t.TempDir()
	must(t, os.Mkdir(filepath.Join(data, gcsBucket), 0o700))
	g := &GCS{Emulator: loopback(port), interval: interval, written: map[string]time.Time{}}
	Serve(t, exec.Command(Program(t, "fake-gcs-server"), "-scheme", "http", "-host", "127.0.0.1", "-port", strconv.Itoa(port),
		"-backend", "memory", "-data", data, "-public-host", g.Emulator, "-log-level", "error"), accepts(g.Emulator))

	g.forward = &httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.SetURL(&url.URL{Scheme: "http", Host: g.Emulator}) },
		Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		ErrorLog:  log.New(io.Discard, "", 0),
	}
	gate := httptest.NewServer(g)
	t.Cleanup(gate.Close)
	g.Store = &Store{
		Name:     "gs",
		Address:  gate.Listener.Addr().String(),
		Reader:   []string{gcsTokenVariable + gcsReader},
		Stranger: []string{gcsTokenVariable + "wrong-" + Secret},
		backUp:   g.objects().download,
		newLedger: func(testing.TB) []string {
			return append(GCSEnv(gate.URL), "PORTPLAN_STORE="+GCSLedgers+"/"+newLedgerName())
		},
	}
	return g
}

// Writes returns how many writes the limit has let through and refused.
func (g *GCS) Writes() (accepted, throttled int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.accepted, g.throttled
}

// ServeHTTP is the gate.
func (g *GCS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token := r.Header.Get("Authorization")
	switch {
	case token != "Bearer "+gcsWriter && token != "Bearer "+gcsReader:
		googleError(w, http.StatusUnauthorized, "Invalid Credentials")
	case token != "Bearer "+gcsWriter && r.Method != http.MethodGet:
		googleError(w, http.StatusForbidden, "The caller lacks a permission on the object")
	case r.Method == http.MethodPost && g.interval > 0:
		g.writeSlowly(w, r)
	default:
		g.forward.ServeHTTP(w, r)
	}
}

func (g *GCS) writeSlowly(w http.ResponseWriter, r *http.Request) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	name := r.URL.Query().Get("name")
	if time.Since(g.written[name]) < g.interval {
		g.throttled++
		googleError(w, http.StatusTooManyRequests, "The object exceeded the rate limit for mutations")
		return
	}
	answer := httptest.NewRecorder()
	g.forward.ServeHTTP(answer, r)
	if answer.Code == http.StatusOK {
		g.written[name] = time.Now()
		g.accepted++
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // The client may have gone.
}

func googleError(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"code": %d, "message": %q}}`, status, message)
}

func (g *GCS) objects() bucket {
	send := func(t testing.TB, method, path string, body []byte) ([]byte, error) {
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+g.Emulator+path, bytes.NewReader(body))
		must(t, err)
		answer, err := http.DefaultClient.Do(request) //nolint:bodyclose // readAll closes it.
		must(t, err)
		content := readAll(t, answer.Body)
		if answer.StatusCode >= http.StatusMultipleChoices {
			return nil, fmt.Errorf("%s %s gave %s: %s", method, path, answer.Status, content)
		}
		return content, nil
	}
	return bucket{
		list: func(t testing.TB, prefix string) (keys []string) {
			var page struct{ Items []struct{ Name string } }
			listing, err := send(t, http.MethodGet, gcsObjects+"?prefix="+url.QueryEscape(prefix), nil)
			must(t, err)
			must(t, json.Unmarshal(listing, &page))
			for _, item := range page.Items {
				keys = append(keys, item.Name)
			}
			return keys
		},
		get: func(t testing.TB, key string) ([]byte, error) {
			return send(t, http.MethodGet, gcsObjects+"/"+url.PathEscape(key)+"?alt=media", nil)
		},
		put: func(t testing.TB, key string, content []byte) {
			_, err := send(t, http.MethodPost, "/upload"+gcsObjects+"?uploadType=media&name="+url.QueryEscape(key), content)
			must(t, err)
		},
		remove: func(t testing.TB, key string) error {
			_, err := send(t, http.MethodDelete, gcsObjects+"/"+url.PathEscape(key), nil)
			return err
		},
	}
}
