package store

import (
	"crypto/tls"
	"errors"
	"fmt"
)

// Schemes lists, for messages, how the addresses of shared stores start.
const Schemes = "postgres://, consul://, s3://, azblob:// or gs://"

// RebuildAdvice is the way out of any damage to a stored ledger.
const RebuildAdvice = "set the store to an empty one, and fill it from each workspace's state with `portplan rebuild`, " +
	"as the guide docs/guides/recovery.md explains"

// Unreachable explains a request that got no proper answer. That may pass,
// unless the certificate is at fault, which caSetting would put right.
func Unreachable(err error, caSetting string) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; check the host name, or set %s to the authority that signed the certificate", err, caSetting)
	}
	return fmt.Errorf("%w: %w; check that the server is up, and that its address and TLS settings are right", ErrUnavailable, err)
}

// Overloaded explains an answer that asks the client to come back later.
func Overloaded(answer error) error {
	return fmt.Errorf("%w: %w; check the server's health, and run again", ErrUnavailable, answer)
}
