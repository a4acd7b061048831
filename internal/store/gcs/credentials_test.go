package gcs

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// imitation answers, without a network, as Google and a CI system do. Each token tells what it was traded for.
var imitation = httpretry.TransportFunc(func(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	account, impersonates := strings.CutSuffix(filepath.Base(r.URL.Path), ":generateAccessToken")
	switch {
	case r.URL.Host == "ci.test":
		fmt.Fprintf(w, `{"value": "job of %s"}`, bearer)
	case account == "forbidden", strings.HasPrefix(r.FormValue("refresh_token"), "revoked"):
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, `{"error": "invalid_grant"}`)
	case impersonates:
		fmt.Fprintf(w, `{"accessToken": "%s for %s", "expireTime": "2999-01-01T00:00:00Z"}`, account, bearer)
	default:
		fmt.Fprintf(w, `{"access_token": "%s", "expires_in": 3600}`, r.FormValue("refresh_token")+r.FormValue("subject_token"))
	}
	return w.Result(), nil
})

func login(name string) string {
	return fmt.Sprintf(`{"type": "authorized_user", "client_id": "gcloud", "refresh_token": %q}`, name)
}

// federation is what Google's action for GitHub writes.
const federation = `{
	"type": "external_account", "audience": "//iam.googleapis.com/pool", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
	"token_url": "https://sts.googleapis.com/v1/token",
	"credential_source": {"url": "https://ci.test/", "headers": {"Authorization": "Bearer runner"}, "format": {"type": "json", "subject_token_field_name": "value"}}}`

// Every case names its credentials, so none reaches the search for a machine's identity.
func TestTheBackendsCredentialsWork(t *testing.T) {
	file := testbed.TempFile(t, []byte(federation))
	type variables = map[string]string
	for want, test := range map[string]struct {
		env     variables
		account string
	}{
		"token":         {variables{"OAUTH_ACCESS_TOKEN": "token\n", "BACKEND_CREDENTIALS": login("backend")}, ""},
		"backend":       {variables{"BACKEND_CREDENTIALS": login("backend"), "CREDENTIALS": login("provider")}, ""},
		"provider":      {variables{"CREDENTIALS": login("provider")}, ""},
		"job of runner": {nil, ""},

		"a@p.test for job of runner": {variables{"BACKEND_IMPERSONATE_SERVICE_ACCOUNT": "a@p.test", "IMPERSONATE_SERVICE_ACCOUNT": "b@p.test"}, ""},
		"c@p.test for token":         {variables{"OAUTH_ACCESS_TOKEN": "token", "IMPERSONATE_SERVICE_ACCOUNT": "b@p.test"}, "c@p.test"},

		"serviceAccountTokenCreator": {nil, "forbidden"},
		"invalid_grant":              {variables{"CREDENTIALS": login("revoked" + testbed.Secret)}, ""},
	} {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
		for _, name := range []string{"OAUTH_ACCESS_TOKEN", "BACKEND_CREDENTIALS", "CREDENTIALS", "BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "IMPERSONATE_SERVICE_ACCOUNT"} {
			t.Setenv("GOOGLE_"+name, test.env[name])
		}
		next, err := findTokens(test.account, imitation)
		if err != nil {
			t.Fatal(err)
		}
		switch token, err := next(t.Context()); {
		case err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testbed.Secret)):
			t.Errorf("got %v, want %q", err, want)
		case err == nil && token.AccessToken != want:
			t.Errorf("got the token %q, want %q", token.AccessToken, want)
		}
	}
}
