package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/mitchellh/go-homedir"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

const (
	// scope allows impersonation too. Roles decide what a token may do.
	scope = "https://www.googleapis.com/auth/cloud-platform"
	// signInTimeout ends before the journal's wait does, so that users see the cause.
	signInTimeout = 8 * time.Second
)

// tokens gives an access token that is valid now.
type tokens func(context.Context) (*oauth2.Token, error)

// findTokens reads the variables that the gcs backend reads, in its order. It sends no request.
func findTokens(serviceAccount string, transport http.RoundTripper) (tokens, error) {
	client := httpretry.NewClient(httpretry.Transport(transport, func(*http.Request) bool { return true }))
	client.Timeout = signInTimeout
	// Google's library keeps this context for as long as it refreshes tokens.
	lasting := context.WithValue(context.Background(), oauth2.HTTPClient, client)

	source, err := findSource(lasting)
	if err != nil {
		return nil, err
	}
	_, inVariable := firstSet("GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT")
	if account := cmp.Or(serviceAccount, inVariable); account != "" {
		source = impersonate(lasting, source, account)
	}
	return cancellable(oauth2.ReuseTokenSource(nil, source)), nil
}

func findSource(ctx context.Context) (oauth2.TokenSource, error) {
	if _, token := firstSet("GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), nil
	}
	// Google's library would read the last of these too, but would quote a key that was put in place of its path.
	name, value := firstSet("GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS")
	if name == "" {
		return defaultSource(ctx), nil
	}
	content := []byte(value)
	if path, err := homedir.Expand(value); err == nil && !json.Valid(content) {
		content, _ = os.ReadFile(path) // The error would quote the value.
	}
	var file struct{ Type google.CredentialsType }
	if err := json.Unmarshal(content, &file); err != nil || file.Type == "" {
		return nil, fmt.Errorf("%s is neither Google credentials in JSON nor the path of a readable file of them; correct it", name)
	}
	credentials, err := google.CredentialsFromJSONWithType(ctx, content, file.Type, scope)
	if err != nil {
		return nil, fmt.Errorf("the credentials in %s cannot be used: %w; make them anew", name, err)
	}
	return credentials.TokenSource, nil
}

// defaultSource looks for gcloud's login or the machine's identity on first use, since that may take a request.
func defaultSource(ctx context.Context) oauth2.TokenSource {
	find := objects.Once(func(ctx context.Context) (oauth2.TokenSource, error) { return google.DefaultTokenSource(ctx, scope) })
	return sourceFunc(func() (*oauth2.Token, error) {
		source, err := find(ctx)
		if err != nil {
			return nil, err
		}
		return source.Token()
	})
}

type sourceFunc func() (*oauth2.Token, error)

func (f sourceFunc) Token() (*oauth2.Token, error) { return f() }

// impersonate trades a source's tokens for those of a service account.
func impersonate(ctx context.Context, source oauth2.TokenSource, account string) oauth2.TokenSource {
	address := "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/" + url.PathEscape(account) + ":generateAccessToken"
	return sourceFunc(func() (*oauth2.Token, error) {
		own, err := source.Token()
		if err != nil {
			return nil, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"scope": ["`+scope+`"]}`))
		if err != nil {
			return nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		own.SetAuthHeader(request)
		granted, err := exchange(oauth2.NewClient(ctx, nil), request)
		if err != nil {
			return nil, err
		}
		var token struct {
			AccessToken string
			ExpireTime  time.Time
		}
		if err := json.Unmarshal(granted.body, &token); err != nil || token.AccessToken == "" {
			return nil, fmt.Errorf("impersonating the service account, which takes roles/iam.serviceAccountTokenCreator on it: %w", granted.quote())
		}
		return &oauth2.Token{AccessToken: token.AccessToken, Expiry: token.ExpireTime}, nil
	})
}

// cancellable lets a caller stop waiting for a source, which takes no context.
func cancellable(source oauth2.TokenSource) tokens {
	return func(ctx context.Context) (*oauth2.Token, error) {
		var token *oauth2.Token
		done := make(chan error, 1)
		go func() {
			var err error
			token, err = source.Token()
			done <- err
		}()
		select {
		case err := <-done:
			return token, explainSignIn(err)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func explainSignIn(err error) error {
	if err == nil {
		return nil
	}
	cause := err.Error()
	if _, refused := errors.AsType[*oauth2.RetrieveError](err); !refused {
		cause, _, _ = strings.Cut(cause, "\n") // Further lines quote a credential program's output.
	}
	return fmt.Errorf("no Google credentials: set the GOOGLE_* variables as for the gcs backend, "+
		"or run `gcloud auth application-default login`: %s", cause)
}
