package s3

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
	"github.com/portplan/terraform-provider-portplan/internal/store/objects"
)

// Location says where a ledger is.
type Location struct {
	Bucket string
	// Prefix is empty, or ends in a slash.
	Prefix string
	// Region and Profile override AWS_REGION and AWS_PROFILE.
	Region, Profile string
	// SSE is the server-side encryption that each write asks for, if any.
	// KMSKeyID names its key, and alone means "aws:kms".
	SSE, KMSKeyID string
}

var errSecretInEndpoint = errors.New("the S3 endpoint must hold only the server's address; correct AWS_ENDPOINT_URL_S3, " +
	"and put credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

var (
	googleEndpoint = regexp.MustCompile(`(?i)^[^/]*//[^/]*\.googleapis\.com(:\d+)?(/|$)`)
	errGoogle      = errors.New("the S3 endpoint is Google's, which takes neither this client's signature nor its conditional writes; " +
		"use gs://bucket/prefix as the store")
)

// Open returns the store at a location, which the AWS_* variables and shared
// files complete. It does not connect.
func Open(ctx context.Context, location Location) (*Store, error) {
	encryption, err := location.encryption()
	if err != nil {
		return nil, err
	}
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(location.Region),
		config.WithDefaultRegion("us-east-1"),
		config.WithSharedConfigProfile(location.Profile))
	if err != nil {
		return nil, fmt.Errorf("%w; correct the AWS_* variable or profile at fault", err)
	}
	s := &Store{location: location, encryption: encryption}
	s.client = s3.NewFromConfig(settings, s.configure)
	s.checkRefusalsOnce, s.checkAcceptanceOnce = objects.Once(s.checkRefusals), objects.Once(s.checkAcceptance)
	switch endpoint := aws.ToString(s.client.Options().BaseEndpoint); {
	case store.MayHoldSecret(endpoint):
		return nil, errSecretInEndpoint
	case googleEndpoint.MatchString(endpoint):
		return nil, errGoogle
	}
	return s, nil
}

func (s *Store) configure(options *s3.Options) {
	options.Credentials = explainedCredentials{options.Credentials}
	// The SDK's retries would repeat a write that may have landed.
	options.Retryer, options.RetryMaxAttempts = aws.NopRetryer{}, 0
	options.HTTPClient = objects.NewClient(httpretry.TransportFunc(options.HTTPClient.Do), &s.clock)
	// Other servers seldom have a DNS name for each bucket.
	options.UsePathStyle = options.BaseEndpoint != nil
	// Over HTTPS the SDK sends its checksum as a trailer, which Ceph, OCI and Alibaba refuse.
	options.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
}

// isDirectoryBucket goes by the endings that Amazon keeps for such buckets and their access points.
func (l Location) isDirectoryBucket() bool {
	return strings.HasSuffix(l.Bucket, "--x-s3") || strings.HasSuffix(l.Bucket, "--xa-s3")
}

func (l Location) encryption() (types.ServerSideEncryption, error) {
	if l.SSE == "" && l.KMSKeyID == "" {
		return "", nil
	}
	if l.SSE == "" {
		return types.ServerSideEncryptionAwsKms, nil
	}
	kinds := []types.ServerSideEncryption{types.ServerSideEncryptionAwsKms, types.ServerSideEncryptionAwsKmsDsse}
	if l.KMSKeyID == "" {
		kinds = append(kinds, types.ServerSideEncryptionAes256)
	}
	n := slices.IndexFunc(kinds, func(kind types.ServerSideEncryption) bool { return strings.EqualFold(string(kind), l.SSE) })
	if n < 0 {
		return "", errors.New("the S3 URL's sse must be aws:kms or aws:kms:dsse, or AES256 with no kms_key_id; correct it")
	}
	return kinds[n], nil
}
