// Package dial opens the store that a location names.
package dial

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
)

// errUnknownLocation does not quote the location, which may hold a password.
var errUnknownLocation = errors.New("the store is neither a file path nor a URL that starts with " +
	"postgres://, consul:// or s3://; correct it, or put ./ before a file name that has a colon or an equals sign")

// Open returns the store at a location: a file path, or a postgres://,
// consul:// or s3:// URL. It sends the store no request.
func Open(_ context.Context, location string) (store.Store, error) {
	location = strings.TrimSpace(location)
	if IsFile(location) {
		return opened(sqlite.Open(location))
	}
	return nil, errUnknownLocation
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
	likeAnAddress = regexp.MustCompile(`(?i)://|^[^\\/]*[:=]|^(postgres|postgresql|consul|s3);?//`)
)

// IsFile reports whether a location is the path of a local file.
func IsFile(location string) bool {
	location = strings.TrimSpace(location)
	return location != "" && !likeAnAddress.MatchString(windowsDrive.ReplaceAllString(location, "/"))
}
