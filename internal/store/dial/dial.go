// Package dial opens the store that a location names.
package dial

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/azure"
	"github.com/portplan/terraform-provider-portplan/internal/store/consul"
	"github.com/portplan/terraform-provider-portplan/internal/store/gcs"
	"github.com/portplan/terraform-provider-portplan/internal/store/postgres"
	"github.com/portplan/terraform-provider-portplan/internal/store/s3"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
)

// errUnknownLocation does not quote the location, which may hold a password.
var errUnknownLocation = errors.New("the store is neither a file path nor a URL that starts with " +
	store.Schemes + "; correct it, or put ./ before a file name that has a colon or an equals sign")

// Open returns the store at a location: a file path, or a URL with one of
// store.Schemes. It sends the store no request.
func Open(ctx context.Context, location string) (store.Store, error) {
	location = strings.TrimSpace(location)
	if IsFile(location) {
		return opened(sqlite.Open(location))
	}
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		return nil, errUnknownLocation
	}
	switch strings.ToLower(scheme) {
	case "postgres", "postgresql":
		return opened(postgres.Open(ctx, "postgres://"+rest))
	case "consul":
		return openConsul(location)
	case "s3":
		return openS3(ctx, location)
	case "azblob":
		return openAzure(location)
	case "gs":
		return openGCS(location)
	default:
		return nil, errUnknownLocation
	}
}

func openConsul(location string) (store.Store, error) {
	address, ok := parseAddress(location, "datacenter", "namespace", "partition")
	if !ok {
		return nil, errors.New("the store's Consul URL is not valid; write consul://host:port/prefix, " +
			"optionally with ?datacenter=, &namespace= and &partition=, and put a token in CONSUL_HTTP_TOKEN")
	}
	return opened(consul.Open(consul.Location{
		Address:    address.host,
		Prefix:     address.prefix,
		Datacenter: address.options.Get("datacenter"),
		Namespace:  address.options.Get("namespace"),
		Partition:  address.options.Get("partition"),
	}))
}

func openS3(ctx context.Context, location string) (store.Store, error) {
	address, ok := parseAddress(location, "region", "profile", "sse", "kms_key_id")
	if !ok || address.host == "" || strings.Contains(address.host, ":") {
		return nil, errors.New("the store's S3 URL is not valid; write s3://bucket/prefix, optionally with " +
			"?region=, &profile=, &sse= and &kms_key_id=, and put credentials and any endpoint in the AWS_* variables")
	}
	return opened(s3.Open(ctx, s3.Location{
		Bucket:   address.host,
		Prefix:   address.prefix,
		Region:   address.options.Get("region"),
		Profile:  address.options.Get("profile"),
		SSE:      address.options.Get("sse"),
		KMSKeyID: address.options.Get("kms_key_id"),
	}))
}

// These names go into URLs as they are.
var (
	azureAccount   = regexp.MustCompile(`^[a-z0-9]+$`)
	azureContainer = regexp.MustCompile(`^[a-z0-9-]+$`)
	googleBucket   = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]+$`)
)

func openAzure(location string) (store.Store, error) {
	address, ok := parseAddress(location, azure.Arguments...)
	container, prefix, _ := strings.Cut(address.prefix, "/")
	if !ok || !azureAccount.MatchString(address.host) || !azureContainer.MatchString(container) {
		return nil, errors.New("the store's Azure URL is not valid; write azblob://account/container/prefix, with the names in lower case, " +
			"and put credentials in the ARM_* variables. Its options are " + strings.Join(azure.Arguments, ", "))
	}
	return opened(azure.Open(azure.Location{Account: address.host, Container: container, Prefix: prefix, Options: address.options}))
}

func openGCS(location string) (store.Store, error) {
	const option = "impersonate_service_account"
	// A service account's name is the one place for an @, which would otherwise mean credentials.
	place, query, _ := strings.Cut(location, "?")
	address, ok := parseAddress(place+"?"+strings.ReplaceAll(query, "@", "%40"), option)
	if !ok || !googleBucket.MatchString(address.host) {
		return nil, errors.New("the store's Google URL is not valid; write gs://bucket/prefix, optionally with ?" + option +
			"=, and put credentials in the GOOGLE_* variables")
	}
	return opened(gcs.Open(gcs.Location{Bucket: address.host, Prefix: address.prefix, ServiceAccount: address.options.Get(option)}))
}

// opened keeps a nil pointer out of the interface.
func opened[S store.Store](s S, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}

var (
	windowsDrive = regexp.MustCompile(`^[A-Za-z]:[\\/]`)
	// A mistyped address must not become a local file, whose ledger nobody else would see.
	likeAnAddress = regexp.MustCompile(`(?i)://|^[^\\/]*[:=]|^(postgres|postgresql|consul|s3|azblob|gs);?//|[&;? ](password|token)=`)
)

// IsFile reports whether a location is the path of a local file.
func IsFile(location string) bool {
	location = strings.TrimSpace(location)
	return location != "" && !likeAnAddress.MatchString(windowsDrive.ReplaceAllString(location, "/"))
}
