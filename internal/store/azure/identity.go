package azure

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"
)

// identity returns the identity that the backend would use. Microsoft's library
// does the signing in, but knows nothing of the ARM_* variables that choose it.
func (a account) identity() (azcore.TokenCredential, error) {
	client, clientErr := a.settingOrFile("client_id")
	secret, secretErr := a.settingOrFile("client_secret")
	if err := errors.Join(clientErr, secretErr); err != nil {
		return nil, err
	}
	tenant := a.setting("tenant_id")
	isApp := client != "" && tenant != ""
	assertion := a.assertion()
	isJob := isApp && assertion != nil
	job := func() (azcore.TokenCredential, error) {
		return azidentity.NewClientAssertionCredential(tenant, client, assertion, &azidentity.ClientAssertionCredentialOptions{ClientOptions: a.signIn})
	}
	switch {
	case isApp && cmp.Or(a.setting("client_certificate"), a.setting("client_certificate_path")) != "":
		return a.withCertificate(tenant, client)
	case isApp && secret != "":
		return azidentity.NewClientSecretCredential(tenant, client, secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: a.signIn})
	case a.isOn("use_aks_workload_identity"):
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: a.signIn, ClientID: client, TenantID: tenant})
	case isJob && a.isOn("use_oidc"):
		return job()
	case a.isOn("use_msi"):
		options := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: a.signIn}
		if client != "" {
			options.ID = azidentity.ClientID(client)
		}
		return azidentity.NewManagedIdentityCredential(options)
	}

	login, loginErr := azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: tenant})
	if isJob && a.setting("use_oidc") == "" { // It is often set in the backend block, out of sight.
		federated, err := job()
		return either{federated, login}, errors.Join(err, loginErr)
	}
	// Microsoft's own order would put a machine's identity before its user's login.
	usual, usualErr := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: a.signIn, TenantID: tenant})
	return either{login, usual}, errors.Join(loginErr, usualErr)
}

// settingOrFile returns a setting, or else the content of the file that its twin names.
func (a account) settingOrFile(name string) (string, error) {
	path := a.setting(name + "_file_path")
	if value := a.setting(name); value != "" || path == "" {
		return value, nil
	}
	content, err := readFile(path, name+"_file_path")
	return strings.TrimSpace(string(content)), err
}

// readFile does not quote the path, since a setting is easily given the secret in place of its file.
func readFile(path, setting string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("the file that ARM_%s names cannot be read: %w", strings.ToUpper(setting), errors.Unwrap(err))
	}
	return content, nil
}

func (a account) withCertificate(tenant, client string) (azcore.TokenCredential, error) {
	bundle, err := base64.StdEncoding.DecodeString(a.setting("client_certificate"))
	if err == nil && len(bundle) == 0 {
		bundle, err = readFile(a.setting("client_certificate_path"), "client_certificate_path")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the client certificate: %w", err)
	}
	// Microsoft's own parser lacks the ciphers that OpenSSL 3 uses by default.
	key, certificate, chain, err := pkcs12.DecodeChain(bundle, os.Getenv("ARM_CLIENT_CERTIFICATE_PASSWORD"))
	if err != nil {
		return nil, fmt.Errorf("the client certificate is not a PKCS #12 bundle with that password: %w", err)
	}
	return azidentity.NewClientCertificateCredential(tenant, client, slices.Concat([]*x509.Certificate{certificate}, chain), key,
		&azidentity.ClientCertificateCredentialOptions{ClientOptions: a.signIn})
}

// either uses its second identity if the first fails.
type either struct{ first, second azcore.TokenCredential }

func (e either) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, firstErr := e.first.GetToken(ctx, options)
	if firstErr == nil {
		return token, nil
	}
	token, err := e.second.GetToken(ctx, options)
	if err != nil {
		return token, errors.Join(firstErr, err)
	}
	return token, nil
}

// explainedIdentity keeps an identity's failures apart from those of the store.
type explainedIdentity struct{ azcore.TokenCredential }

func (i explainedIdentity) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := i.TokenCredential.GetToken(ctx, options)
	if err != nil {
		return token, credentialsError{err}
	}
	return token, nil
}
