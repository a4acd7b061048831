package azure

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// imitation answers, without a network, as Microsoft and two CI systems do, and notes each request.
type imitation struct{ requests strings.Builder }

func (m *imitation) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	fmt.Fprintln(&m.requests, r.Method, r.URL, r.Header.Get("Authorization"), string(body))
	w := httptest.NewRecorder()
	authority := "https://" + r.URL.Host + "/tenant"
	switch path := r.URL.Path; {
	case strings.Contains(string(body), "wrong"):
		http.Error(w, `{"error": "invalid_client"}`, http.StatusUnauthorized)
	case r.URL.Host == "ci.test":
		fmt.Fprintf(w, `{%q: "job-token"}`, map[string]string{http.MethodGet: "value", http.MethodPost: "oidcToken"}[r.Method])
	case strings.HasSuffix(path, "/discovery/instance"), strings.HasSuffix(path, "/openid-configuration"):
		fmt.Fprintf(w, `{"tenant_discovery_endpoint": "%[1]s/v2.0/.well-known/openid-configuration", "issuer": "%[1]s/v2.0",
			"authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token"}`, authority)
	case strings.HasSuffix(path, "/token"):
		fmt.Fprint(w, `{"access_token": "entra-token", "expires_in": 3600}`)
	case strings.HasSuffix(path, "/listKeys"):
		fmt.Fprint(w, `{"keys": [{"value": "a2V5"}]}`)
	default:
		w.Header().Set("X-Ms-Error-Code", "BlobNotFound")
		w.WriteHeader(http.StatusNotFound)
	}
	answer := w.Result()
	answer.Request = r
	return answer, nil
}

// useVariables leaves the test with no variable but these, so that it finds no real credentials or az.
func useVariables(t *testing.T, env string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	for pair := range strings.FieldsSeq(env) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newBundle(t *testing.T, password string) []byte {
	key := must[*rsa.PrivateKey](t)(rsa.GenerateKey(rand.Reader, 2048))
	signed := must[[]byte](t)(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key))
	certificate := must[*x509.Certificate](t)(x509.ParseCertificate(signed))
	return must[[]byte](t)(pkcs12.Modern.Encode(key, certificate, nil, password))
}

const (
	app    = "ARM_CLIENT_ID=app ARM_TENANT_ID=tenant "
	gitHub = "ACTIONS_ID_TOKEN_REQUEST_URL=https://ci.test/?job=1 ACTIONS_ID_TOKEN_REQUEST_TOKEN=runner "
)

func TestTheBackendsCredentialsWork(t *testing.T) {
	const head, withToken = "https://acct.blob.core.windows.net/ledgers/head", "/ledgers/head Bearer entra-token"
	file, bundle := testbed.TempFile(t, []byte("from-file\n")), newBundle(t, "password")
	for name, test := range map[string]struct {
		env, options string
		want         []string
	}{
		"a key":               {app + "ARM_ACCESS_KEY=a2V5 ARM_SAS_TOKEN=sig=a", "", []string{head + " SharedKey acct:"}},
		"a SAS token":         {app + "ARM_SAS_TOKEN=?sv=1&sig=a%2Bb", "", []string{head + "?sig=a%2Bb&sv=1"}},
		"a connection string": {"ARM_ACCESS_KEY=a2V5 AZURE_STORAGE_CONNECTION_STRING=BlobEndpoint=https://acct.test;SharedAccessSignature=sig=a", "", []string{"https://acct.test/ledgers/head?sig=a"}},
		"another account's":   {"ARM_ACCESS_KEY=a2V5 AZURE_STORAGE_CONNECTION_STRING=AccountName=acct2;AccountKey=a2V5", "", []string{head + " SharedKey acct:"}},
		"a secret":            {app + gitHub + "ARM_CLIENT_SECRET=text", "", []string{"client_secret=text", withToken}},
		"a secret's file":     {"ARM_CLIENT_ID=other ARM_CLIENT_SECRET_FILE_PATH=" + file, "client_id=app&tenant_id=tenant", []string{"client_id=app&", "client_secret=from-file&", withToken}},
		"a certificate": {app + "ARM_CLIENT_CERTIFICATE_PASSWORD=password ARM_CLIENT_CERTIFICATE=" + base64.StdEncoding.EncodeToString(bundle), "",
			[]string{"client_assertion=ey", withToken}},
		"a certificate's file": {app + "ARM_CLIENT_CERTIFICATE_PASSWORD=password ARM_CLIENT_CERTIFICATE_PATH=" + testbed.TempFile(t, bundle), "", []string{"client_assertion=ey", withToken}},
		"an OIDC token":        {app + "ARM_USE_OIDC=true ARM_OIDC_TOKEN=given", "", []string{"client_assertion=given", withToken}},
		"an OIDC token's file": {app + "ARM_OIDC_TOKEN_FILE_PATH=" + file, "", []string{"client_assertion=from-file&", withToken}},
		"GitHub Actions": {app + gitHub, "",
			[]string{"GET https://ci.test/?audience=api%3A%2F%2FAzureADTokenExchange&job=1 Bearer runner", "client_assertion=job-token", withToken}},
		"Azure Pipelines": {app + "SYSTEM_OIDCREQUESTURI=https://ci.test/ SYSTEM_ACCESSTOKEN=agent ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=link", "",
			[]string{"POST https://ci.test/?api-version=7.1&serviceConnectionId=link Bearer agent", "client_assertion=job-token", withToken}},
		"AKS": {"ARM_USE_AKS_WORKLOAD_IDENTITY=true AZURE_CLIENT_ID=app AZURE_TENANT_ID=tenant AZURE_FEDERATED_TOKEN_FILE=" + file, "",
			[]string{"client_assertion=from-file", withToken}},
		"a key lookup": {app + "ARM_CLIENT_SECRET=text ARM_SUBSCRIPTION_ID=sub", "resource_group_name=rg",
			[]string{"/subscriptions/sub/resourceGroups/rg/providers/Microsoft.Storage/storageAccounts/acct/listKeys?api-version=2023-01-01 Bearer entra-token", head + " SharedKey acct:"}},
		"no key lookup": {app + "ARM_CLIENT_SECRET=text ARM_USE_AZUREAD=true", "resource_group_name=rg", []string{withToken}},
		"China":         {app + "ARM_CLIENT_SECRET=text ARM_ENVIRONMENT=China", "", []string{"https://login.chinacloudapi.cn/tenant/token", "acct.blob.core.chinacloudapi.cn" + withToken}},
	} {
		t.Run(name, func(t *testing.T) {
			useVariables(t, test.env)
			var cloud imitation
			options := must[url.Values](t)(url.ParseQuery(test.options))
			s := must[*Store](t)(open(Location{Account: "acct", Container: "ledgers", Options: options}, &cloud))
			if cloud.requests.Len() > 0 {
				t.Error("opening made a request")
			}
			if _, _, err := s.Get(t.Context(), "head"); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("got %v", err)
			}
			for _, want := range test.want {
				if !strings.Contains(cloud.requests.String(), want) {
					t.Errorf("no request has %q:\n%s", want, &cloud.requests)
				}
			}
		})
	}
}

// These identities would ask the machine, so they are chosen and never used.
func TestTheChoiceOfAMachinesIdentity(t *testing.T) {
	for env, want := range map[string]string{
		"":                                  "*azidentity.AzureCLICredential, then *azidentity.DefaultAzureCredential",
		app + gitHub + "ARM_USE_OIDC=false": "*azidentity.AzureCLICredential, then *azidentity.DefaultAzureCredential",
		app + gitHub:                        "*azidentity.ClientAssertionCredential, then *azidentity.AzureCLICredential",
		app + gitHub + "ARM_USE_MSI=true":   "*azidentity.ManagedIdentityCredential",
	} {
		useVariables(t, env)
		a := account{}
		a.signIn.Transport = &http.Client{Transport: new(imitation)}
		found, err := a.identity()
		got := fmt.Sprintf("%T", found)
		if pair, ok := found.(either); ok {
			got = fmt.Sprintf("%T, then %T", pair.first, pair.second)
		}
		if err != nil || got != want {
			t.Errorf("%q chose %s, %v", env, got, err)
		}
	}
}

func TestARefusedSignInIsNotAnOutage(t *testing.T) {
	useVariables(t, app+"ARM_CLIENT_SECRET=wrong"+testbed.Secret)
	s := must[*Store](t)(open(Location{Account: "acct", Container: "ledgers"}, new(imitation)))
	_, _, err := s.Get(t.Context(), "head")
	if text := fmt.Sprint(err); errors.Is(err, store.ErrUnavailable) || !strings.HasPrefix(text, "no Azure credentials") ||
		!strings.Contains(text, "invalid_client") || strings.Contains(text, testbed.Secret) {
		t.Errorf("got %v", err)
	}
}
