package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// fingerprint maps each argument that is wholly known to a hash of its value.
// A table has no name and no ledger, so only this recognises its replacement.
type fingerprint map[string]string

// allows reports whether arguments that are known later could be the same ones.
func (f fingerprint) allows(later fingerprint) bool {
	for argument, hash := range f {
		if later[argument] != hash {
			return false
		}
	}
	return true
}

// lazyFingerprint is for callers that seldom need one.
func (d resourceDeclaration) lazyFingerprint(plan tftypes.Value) func() fingerprint {
	return sync.OnceValue(func() fingerprint { return d.fingerprint(plan) })
}

func (d resourceDeclaration) fingerprint(plan tftypes.Value) fingerprint {
	hashes := fingerprint{}
	for name, value := range tfvalue.Attributes(plan) {
		attribute := d.schema.Attributes[name]
		if (attribute.IsRequired() || attribute.IsOptional()) && value.IsFullyKnown() {
			sum := sha256.Sum256(tfvalue.ToJSON(value))
			hashes[name] = hex.EncodeToString(sum[:8])
		}
	}
	return hashes
}
