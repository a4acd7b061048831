package azure

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

var errNotAzure = errors.New("the server does not answer as Azure Blob Storage does; " +
	"check the account's name, and any BlobEndpoint in AZURE_STORAGE_CONNECTION_STRING")

// onlyAzure returns a transport that fails on another kind of server's success,
// which the SDK would take for an empty blob or list.
func onlyAzure(next http.RoundTripper) http.RoundTripper {
	return httpretry.TransportFunc(func(request *http.Request) (*http.Response, error) {
		answer, err := next.RoundTrip(request)
		if err == nil && answer.StatusCode < http.StatusBadRequest && answer.Header.Get("X-Ms-Request-Id") == "" {
			answer.Body.Close()
			return nil, errNotAzure
		}
		return answer, err
	})
}

// explainWrite is explain for a request that changes the container.
func explainWrite(err error) error {
	if bloberror.HasCode(err, bloberror.AuthorizationPermissionMismatch, bloberror.UnauthorizedBlobOverwrite) {
		return fmt.Errorf("%w; give the Azure credentials the role Storage Blob Data Contributor on the container, "+
			"or use a SAS token that may write and delete", store.ErrReadOnly)
	}
	return explain(err)
}

// explain turns an error from the SDK into one of the store's, or adds the way
// out. It quotes only an answer's code, since the text may repeat a signature.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if missing, ok := errors.AsType[credentialsError](err); ok {
		return missing
	}
	if errors.Is(err, errNotAzure) {
		return errNotAzure
	}
	answer, answered := errors.AsType[*azcore.ResponseError](err)
	if !answered {
		return objects.Unreachable(err)
	}

	cause := quote(answer)
	switch status := answer.StatusCode; {
	case bloberror.HasCode(err, bloberror.BlobNotFound):
		return store.ErrNotFound
	case bloberror.HasCode(err, bloberror.ConditionNotMet, bloberror.BlobAlreadyExists):
		return store.ErrConflict
	case bloberror.HasCode(err, bloberror.ContainerNotFound):
		return errors.New("the container does not exist; create it, or correct the store's URL")
	case httpretry.MayPass(status):
		return store.Overloaded(cause)
	case bloberror.HasCode(err, bloberror.AuthorizationPermissionMismatch):
		return fmt.Errorf("access was denied: %w; give the Azure credentials the role Storage Blob Data Reader or Contributor on the container. "+
			"If your backend looks up the account's key, add its ?resource_group_name= to the store's URL", cause)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("access was denied: %w; check the Azure credentials, the account's firewall and this machine's clock", cause)
	case answer.ErrorCode == "":
		return fmt.Errorf("%w: %w", cause, errNotAzure)
	default:
		return fmt.Errorf("%w; check the store's URL, and that no lease, immutability policy or archive tier covers the prefix", cause)
	}
}

func quote(answer *azcore.ResponseError) error {
	return errors.New(cmp.Or(answer.ErrorCode, answer.RawResponse.Status))
}

// credentialsError is a failure to sign in, before any request to the store.
type credentialsError struct{ cause error }

func (e credentialsError) Error() string {
	return fmt.Sprintf("no Azure credentials: set the ARM_* variables as for the azurerm backend, or run `az login`: %v", e.cause)
}

func (e credentialsError) Unwrap() error { return e.cause }

// NonRetriable stops the SDK from signing in again: the identity has retried already.
func (credentialsError) NonRetriable() {}
