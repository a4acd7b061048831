package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// assertion returns the way to the token with which a CI system vouches for
// its job, or nil if there is none. Each call gives a fresh one where it can.
func (a account) assertion() func(context.Context) (string, error) {
	if cmp.Or(a.setting("oidc_token"), a.setting("oidc_token_file_path")) != "" {
		return func(context.Context) (string, error) { return a.settingOrFile("oidc_token") }
	}
	address := cmp.Or(a.setting("oidc_request_url"), variable("ACTIONS_ID_TOKEN_REQUEST_URL"))
	token := cmp.Or(a.setting("oidc_request_token"), variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))

	// GitHub Actions is asked for an audience, and Azure Pipelines for a service connection.
	method, defaults := http.MethodGet, url.Values{"audience": {"api://AzureADTokenExchange"}}
	connection := cmp.Or(a.setting("ado_pipeline_service_connection_id"), a.setting("oidc_azure_service_connection_id"),
		variable("AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"))
	if connection != "" {
		method, defaults = http.MethodPost, url.Values{"api-version": {"7.1"}, "serviceConnectionId": {connection}}
		address, token = cmp.Or(address, variable("SYSTEM_OIDCREQUESTURI")), cmp.Or(token, variable("SYSTEM_ACCESSTOKEN"))
	}
	if address == "" || token == "" {
		return nil
	}
	return func(ctx context.Context) (string, error) {
		var answer struct{ Value, OIDCToken string }
		err := a.call(ctx, method, address, &answer, jobRequest{token, defaults})
		if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
			err = quote(refusal)
		}
		if err != nil {
			return "", fmt.Errorf("asking the CI system for an OIDC token: %w", err)
		}
		return cmp.Or(answer.Value, answer.OIDCToken), nil
	}
}

// jobRequest completes a request to a CI system.
type jobRequest struct {
	token string
	// defaults are for the parameters that the URL lacks.
	defaults url.Values
}

func (j jobRequest) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	query := raw.URL.Query()
	for name, values := range j.defaults {
		if !query.Has(name) {
			query[name] = values
		}
	}
	raw.URL.RawQuery = query.Encode()
	raw.Header.Set("Authorization", "Bearer "+j.token)
	raw.Header.Set("Content-Type", "application/json")
	return request.Next()
}
