package azure

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// Arguments are those of Terraform's azurerm backend that a URL may repeat,
// since a provider cannot see the backend block. None is a secret.
var Arguments = []string{"resource_group_name", "subscription_id", "tenant_id", "client_id", "use_msi", "environment"}

// Location says where a ledger is.
type Location struct {
	Account, Container string
	// Prefix is empty, or ends in a slash.
	Prefix string
	// Options holds any of the Arguments. Each wins over its ARM_* variable.
	Options url.Values
}

// setting returns an argument of the backend, from the URL or its ARM_* variable.
func (l Location) setting(name string) string {
	return cmp.Or(l.Options.Get(name), variable("ARM_"+strings.ToUpper(name)))
}

func (l Location) isOn(name string) bool {
	on, _ := strconv.ParseBool(l.setting(name)) // Unset is off.
	return on
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// environment is one of Azure's separate clouds.
type environment struct {
	authority                 cloud.Configuration
	storageDomain, management string
}

var (
	public       = environment{cloud.AzurePublic, "core.windows.net", "https://management.azure.com"}
	environments = map[string]environment{
		"": public, "public": public, "global": public,
		"usgovernment": {cloud.AzureGovernment, "core.usgovcloudapi.net", "https://management.usgovcloudapi.net"},
		"china":        {cloud.AzureChina, "core.chinacloudapi.cn", "https://management.chinacloudapi.cn"},
	}
)

// Open returns the store at a location, with the credentials that Terraform's
// azurerm backend would find. It does not connect.
func Open(location Location) (*Store, error) {
	return open(location, objects.NewTransport())
}

func open(location Location, transport http.RoundTripper) (*Store, error) {
	env, known := environments[strings.ToLower(location.setting("environment"))]
	if !known {
		return nil, errors.New("the Azure environment must be public, usgovernment or china; correct ARM_ENVIRONMENT, or the store's URL")
	}
	s := &Store{
		prefix:      location.Prefix,
		description: strings.TrimSuffix("azblob://"+location.Account+"/"+location.Container+"/"+location.Prefix, "/"),
		client:      &http.Client{Transport: transport},
	}
	client := objects.NewClient(transport, &s.clock)
	client.Transport = onlyAzure(client.Transport)
	a := account{
		Location:    location,
		environment: env,
		signIn:      azcore.ClientOptions{Cloud: env.authority, Transport: s.client},
		// The SDK's retries would repeat a write that may have landed.
		storage: &container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: client, Retry: policy.RetryOptions{MaxRetries: -1}}},
	}

	direct, err := a.withSecret()
	switch {
	case err != nil:
		return nil, err
	case direct == nil:
		s.container, err = a.withIdentity()
		return s, err
	}
	s.container = func(context.Context) (*container.Client, error) { return direct, nil }
	if endpoint, err := url.Parse(direct.URL()); err == nil && endpoint.Host != a.host() {
		s.description += " at " + endpoint.Host
	}
	return s, nil
}

// account makes clients for a location's container.
type account struct {
	Location
	environment
	// signIn is for all requests but those for blobs, which use storage.
	signIn  azcore.ClientOptions
	storage *container.ClientOptions
}

func (a account) host() string { return a.Account + ".blob." + a.storageDomain }

func (a account) containerURL() string { return "https://" + a.host() + "/" + a.Container }

// withSecret returns a client that has a key or a SAS token, or nil if none is
// set. Its errors leave out the SDK's, which may quote the secret.
func (a account) withSecret() (*container.Client, error) {
	if text := variable("AZURE_STORAGE_CONNECTION_STRING"); text != "" {
		client, err := container.NewClientFromConnectionString(text, a.Container, a.storage)
		if err != nil || !isPlain(client.URL()) {
			return nil, errors.New("AZURE_STORAGE_CONNECTION_STRING is not valid; copy it again from the account's access keys, or unset it")
		}
		if a.isNamedIn(text, client.URL()) { // It may be meant for another account.
			return client, nil
		}
	}
	if key := a.setting("access_key"); key != "" {
		return a.withKey(key)
	}
	if token := a.setting("sas_token"); token != "" {
		query, err := url.ParseQuery(strings.TrimPrefix(token, "?"))
		if err != nil || !query.Has("sig") {
			return nil, errors.New("ARM_SAS_TOKEN is not a SAS token; set it to the part of the SAS URL after the question mark")
		}
		return container.NewClientWithNoCredential(a.containerURL()+"?"+query.Encode(), a.storage)
	}
	return nil, nil
}

// isPlain reports whether an endpoint is a URL whose host is safe to show.
func isPlain(endpoint string) bool {
	parsed, err := url.Parse(endpoint)
	return err == nil && parsed.Host != "" && parsed.User == nil && !store.MayHoldSecret(parsed.Host)
}

// isNamedIn reports whether a connection string, which gives this endpoint, is for the account.
func (a account) isNamedIn(connectionString, endpoint string) bool {
	return slices.Contains(strings.Split(connectionString, ";"), "AccountName="+a.Account) ||
		strings.Contains(endpoint, "://"+a.Account+".")
}

func (a account) withKey(key string) (*container.Client, error) {
	credential, err := container.NewSharedKeyCredential(a.Account, key)
	if err != nil {
		return nil, errors.New("ARM_ACCESS_KEY is not a storage account's key; copy it again from the account's access keys")
	}
	return container.NewClientWithSharedKeyCredential(a.containerURL(), credential, a.storage)
}

// withIdentity returns the way to a client that signs in to Microsoft Entra ID.
// As in the backend, an identity may serve only to look up the account's key.
func (a account) withIdentity() (func(context.Context) (*container.Client, error), error) {
	found, err := a.identity()
	if err != nil {
		return nil, credentialsError{err}
	}
	identity := explainedIdentity{found}
	if a.setting("resource_group_name") == "" || a.isOn("use_azuread") {
		client, err := container.NewClient(a.containerURL(), identity, a.storage)
		return func(context.Context) (*container.Client, error) { return client, nil }, err
	}
	return a.withKeyLookup(identity)
}
