package azure_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func openAt(t *testing.T, handler http.Handler) store.Store {
	t.Helper()
	return storetest.OpenBehind(t, handler, testbed.AzureEnv, testbed.AzureLedgers)
}

// Azurite keeps the stamp, and a proxy adds what Azure would say of a copy.
func TestEvidenceOfARestore(t *testing.T) {
	t.Parallel()
	azurite := &url.URL{Scheme: "http", Host: testbed.StartStore(t, "azblob").Address}
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	for name, test := range map[string]struct {
		change http.Header
		want   string
	}{
		"untouched":          {nil, ""},
		"a promoted version": {http.Header{"X-Ms-Copy-Id": {"1"}}, "were copied"},
		"an upload":          {http.Header{"Last-Modified": {tomorrow}}, "were copied"},
		"a replica":          {http.Header{"X-Ms-Or-Policy-Id": {"1"}}, "is a replica"},
	} {
		proxy := httputil.NewSingleHostReverseProxy(azurite)
		proxy.ModifyResponse = func(answer *http.Response) error {
			maps.Copy(answer.Header, test.change)
			return nil
		}
		s := openAt(t, proxy)
		_, _, _ = s.Get(t.Context(), name) // It tells the server's time.
		if _, err := s.Put(t.Context(), name, []byte("first"), ""); err != nil {
			t.Fatal(err)
		}
		_, version, err := s.Get(t.Context(), name)
		if got := s.Restored(version).Evidence; err != nil || (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
		if _, err := s.Put(t.Context(), name, []byte("closed"), version); err != nil {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

// Azurite never gives these answers of Azure's.
func TestAzuresAnswers(t *testing.T) {
	answering := func(status int, code string) store.Store {
		return openAt(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Ms-Error-Code", code)
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><AuthenticationErrorDetail>%s</AuthenticationErrorDetail></Error>", code, testbed.Secret)
		}))
	}
	storetest.ExpectOutage(t, storetest.Write(t, answering(http.StatusServiceUnavailable, "ServerBusy")), "ServerBusy")
	storetest.ExpectReadOnly(t, storetest.Write(t, answering(http.StatusForbidden, "UnauthorizedBlobOverwrite")), "SAS token")
	storetest.ExpectRefusal(t, storetest.Read(t, answering(http.StatusForbidden, "AuthorizationPermissionMismatch")), "?resource_group_name=")
	storetest.ExpectRefusal(t, storetest.Write(t, answering(http.StatusForbidden, "AuthenticationFailed")), "Azure credentials")
	// These have the statuses of a lost race.
	storetest.ExpectRefusal(t, storetest.Write(t, answering(http.StatusPreconditionFailed, "LeaseIdMissing")), "no lease")
	storetest.ExpectRefusal(t, storetest.Write(t, answering(http.StatusConflict, "BlobImmutableDueToPolicy")), "immutability policy")
}

func TestListingFollowsPages(t *testing.T) {
	s := openAt(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Ms-Request-Id", "1")
		page := map[string][2]string{"": {"a/b", "next"}, "next": {"a-b", ""}}[r.URL.Query().Get("marker")]
		fmt.Fprintf(w, "<EnumerationResults><Blobs><Blob><Name>%s</Name></Blob></Blobs><NextMarker>%s</NextMarker></EnumerationResults>", page[0], page[1])
	}))
	if got, err := s.List(t.Context(), ""); err != nil || !slices.Equal(got, []string{"a-b", "a/b"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnOutageDoesNotShowASASToken(t *testing.T) {
	s := storetest.Open(t, []string{
		"PORTPLAN_STORE=" + testbed.AzureLedgers,
		"AZURE_STORAGE_CONNECTION_STRING=AccountName=portplan;BlobEndpoint=http://127.0.0.1:1;SharedAccessSignature=sig=" + testbed.Secret,
	})
	storetest.ExpectOutage(t, storetest.Read(t, s), "connection refused")
	if strings.Contains(s.String(), testbed.Secret) {
		t.Errorf("the store calls itself %s", s)
	}
}
