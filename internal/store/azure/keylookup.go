package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// withKeyLookup returns the way to a client whose key comes from Azure Resource Manager.
func (a account) withKeyLookup(identity azcore.TokenCredential) (func(context.Context) (*container.Client, error), error) {
	subscription := a.setting("subscription_id")
	if subscription == "" {
		return nil, errors.New("resource_group_name needs a subscription; set ARM_SUBSCRIPTION_ID, or add &subscription_id= to the store's URL")
	}
	listKeys := fmt.Sprintf("%s/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Storage/storageAccounts/%s/listKeys?api-version=2023-01-01",
		a.management, url.PathEscape(subscription), url.PathEscape(a.setting("resource_group_name")), a.Account)
	authorize := runtime.NewBearerTokenPolicy(identity, []string{a.management + "/.default"}, nil)

	return objects.Once(func(ctx context.Context) (*container.Client, error) {
		var found struct{ Keys []struct{ Value string } }
		err := a.call(ctx, http.MethodPost, listKeys, &found, authorize)
		if answer, ok := errors.AsType[*azcore.ResponseError](err); ok && !httpretry.MayPass(answer.StatusCode) {
			return nil, fmt.Errorf("the account's key could not be looked up: %w; check resource_group_name and the subscription, "+
				"and allow the Azure credentials Microsoft.Storage/storageAccounts/listKeys/action", quote(answer))
		}
		if err != nil {
			return nil, explain(err)
		}
		if len(found.Keys) == 0 {
			return nil, errNotAzure
		}
		return a.withKey(found.Keys[0].Value)
	}), nil
}

// call sends a request with no body, with the SDK's retries, and decodes the JSON answer.
func (a account) call(ctx context.Context, method, address string, into any, authorize policy.Policy) error {
	request, err := runtime.NewRequest(ctx, method, address)
	if err != nil {
		return objects.WithoutURL(err)
	}
	pipeline := runtime.NewPipeline("portplan", "", runtime.PipelineOptions{PerRetry: []policy.Policy{authorize}}, &a.signIn)
	answer, err := pipeline.Do(request)
	if err != nil {
		return objects.WithoutURL(err)
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return runtime.NewResponseError(answer)
	}
	return runtime.UnmarshalAsJSON(answer, into)
}
