package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	conditionsAdvice = "use a server that enforces conditional writes, or a postgres:// or consul:// store"
	encryptionAdvice = "correct sse and kms_key_id in the store's URL, or leave them out"
	kmsAdvice        = "check that the KMS key of the bucket, or of kms_key_id, is enabled and in the bucket's region, " +
		"and allow the AWS credentials kms:Decrypt on it, and kms:GenerateDataKey to write"
)

var errNotS3 = errors.New("the server does not answer as S3 does; check AWS_ENDPOINT_URL_S3")

// explainWrite is explain for a request that changes the bucket.
func explainWrite(err error) error {
	answer, ok := errors.AsType[smithy.APIError](err)
	switch {
	case !ok || !strings.Contains(answer.ErrorCode(), "AccessDenied"):
		return explain(err)
	case blamesKMS(answer):
		return fmt.Errorf("%w: %w; %s", store.ErrReadOnly, quote(answer), kmsAdvice)
	default:
		return fmt.Errorf("%w: %w; allow the AWS credentials s3:PutObject and s3:DeleteObject under the prefix, and if the "+
			"bucket's policy demands encryption, add ?sse=AES256 or ?kms_key_id= to the store's URL", store.ErrReadOnly, quote(answer))
	}
}

// explain turns an error from the SDK into one of the store's, or adds the way out.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if missing, ok := errors.AsType[credentialsError](err); ok {
		return missing
	}
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return unreachable(unsent.Err)
	}
	response, responded := errors.AsType[*smithyhttp.ResponseError](err)
	if !responded {
		return fmt.Errorf("%w; check the bucket's name and the AWS_* variables", err)
	}
	answer, understood := errors.AsType[smithy.APIError](err)
	if !understood {
		answer = &smithy.GenericAPIError{Code: response.Response.Status, Message: "no S3 error in the answer"}
	}
	return explainAnswer(response.Response.Response, answer)
}

func explainAnswer(response *http.Response, answer smithy.APIError) error {
	status, code, cause := response.StatusCode, answer.ErrorCode(), quote(answer)
	switch {
	case code == "NoSuchKey":
		return store.ErrNotFound
	case status == http.StatusPreconditionFailed:
		return store.ErrConflict
	case code == "NoSuchBucket":
		return errors.New("the bucket does not exist; create it, or correct the store's URL")
	case status == http.StatusNotImplemented && blamesEncryption(answer):
		return fmt.Errorf("%w; %s", cause, encryptionAdvice)
	case status == http.StatusNotImplemented && strings.Contains(strings.ToLower(answer.ErrorMessage()), "md5"):
		return fmt.Errorf("%w; if this is a directory bucket, give its full name, which ends in --x-s3", cause)
	case status == http.StatusNotImplemented:
		return fmt.Errorf("%w; %s", cause, conditionsAdvice)
	// A 409 is a race that the rival may lose too, so it does not prove that the key has changed.
	case status == http.StatusConflict, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError,
		code == "KMS.ThrottlingException", retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(answer).Bool():
		return store.Overloaded(cause)
	case blamesKMS(answer):
		return fmt.Errorf("%w; %s", cause, kmsAdvice)
	case code == "RequestTimeTooSkewed":
		return fmt.Errorf("%w; correct this machine's clock", cause)
	case status == http.StatusForbidden, code == "ExpiredToken", code == "InvalidToken":
		return fmt.Errorf("access was denied: %w; check the AWS credentials, and allow them s3:GetObject "+
			"under the prefix, and s3:ListBucket on the bucket", cause)
	case status == http.StatusMovedPermanently, code == "AuthorizationHeaderMalformed", code == "IllegalLocationConstraintException":
		region := cmp.Or(response.Header.Get("X-Amz-Bucket-Region"), "REGION")
		return fmt.Errorf("the bucket is in another region: %w; add ?region=%s to the store's URL", cause, region)
	case blamesEncryption(answer):
		return fmt.Errorf("%w; %s", cause, encryptionAdvice)
	default:
		return fmt.Errorf("%w: %w", cause, errNotS3)
	}
}

func quote(answer smithy.APIError) error {
	return fmt.Errorf("%s: %s", answer.ErrorCode(), answer.ErrorMessage())
}

// blamesKMS also goes by the words, since a missing right on a key is a plain AccessDenied.
func blamesKMS(answer smithy.APIError) bool {
	return strings.HasPrefix(answer.ErrorCode(), "KMS.") || strings.Contains(answer.ErrorMessage(), "perform: kms:")
}

func blamesEncryption(answer smithy.APIError) bool {
	return strings.Contains(strings.ToLower(answer.ErrorMessage()), "encryption")
}

func unreachable(err error) error { return store.Unreachable(err, "AWS_CA_BUNDLE") }

// credentialsError is a failure to find credentials, before any request to S3.
type credentialsError struct{ cause error }

func (e credentialsError) Error() string {
	return fmt.Sprintf("no AWS credentials: %v; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", e.cause)
}

func (e credentialsError) Unwrap() error { return e.cause }

// explainedCredentials keeps a provider's failures apart from those of S3.
type explainedCredentials struct{ aws.CredentialsProvider }

func (c explainedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := c.CredentialsProvider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// The SDK's text quotes the program's output, secrets and all.
		err = errors.New("the profile's credential_process failed, or printed something other than credentials")
	}
	if err != nil {
		return aws.Credentials{}, credentialsError{err}
	}
	return credentials, nil
}
