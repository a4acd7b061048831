package provider

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// claimKind is what differs between pools, apps and services. Their life cycle
// is written once, in claimResource.
type claimKind struct {
	kind   ledger.Kind
	schema schema.Schema
	// parse checks a configuration.
	parse func(config tftypes.Value) (subject, problem.List)
	// describe returns what the ledger needs to know of an applied resource.
	describe func(state tftypes.Value) ledger.Contents

	objectType tftypes.Type
}

// subject is a checked configuration.
type subject struct {
	request    allocator.Request
	definition maybe.Of[*allocator.Definition]
	// outputs returns the computed attributes, as a struct.
	outputs func(allocator.Result) (any, problem.List)
}

func claimKinds() []*claimKind { return []*claimKind{poolKind(), appKind(), serviceKind()} }

func newClaimKind(kind claimKind) *claimKind {
	maps.Copy(kind.schema.Attributes, map[string]schema.Attribute{
		"token": schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "Ties this state to its record in the ledger. It is not a secret. Null without a pool, and from an import until the next apply.",
		},
		"revision": schema.Int64Attribute{
			Computed:            true,
			MarkdownDescription: "Counts the changes to that record, so that a ledger which has lost some is noticed.",
		},
	})
	kind.objectType = kind.schema.Type().TerraformType(context.Background())
	return &kind
}

func (k *claimKind) typeName() string { return typeName + "_" + string(k.kind) }

// poolArgument is the argument that names the resource's pool.
func (k *claimKind) poolArgument() string {
	if k.kind == ledger.Pool {
		return "name"
	}
	return "pool"
}

// receipt is the attributes that tie a state to its claim.
type receipt struct {
	Token    maybe.String `json:"token,omitzero"`
	Revision maybe.Int    `json:"revision,omitzero"`
}

// header is the attributes that locate a resource in the ledger. Pool is empty
// for a resource that has none.
type header struct {
	Name maybe.String `json:"name"`
	Pool maybe.String `json:"pool"`
	receipt
}

func (h header) poolless() bool { return maybe.Is(h.Pool, "") }

func (k *claimKind) header(object tftypes.Value) header {
	h := tfvalue.Decode[header](object)
	if k.kind == ledger.Pool {
		h.Pool = h.Name
	}
	return h
}

func (k *claimKind) state(object tftypes.Value) ledger.State {
	h := k.header(object)
	return ledger.State{
		Pool:     h.Pool.Value,
		Owner:    ledger.Owner{Kind: k.kind, Name: h.Name.Value},
		Token:    h.Token.Value,
		Revision: h.Revision.Value,
		Contents: func() ledger.Contents { return k.contents(object) },
	}
}

func (k *claimKind) contents(object tftypes.Value) ledger.Contents {
	contents := k.describe(object)
	contents.Labels = tfvalue.Decode[struct {
		Labels map[string]string `json:"labels"`
	}](object).Labels
	contents.Detail = tfvalue.ToJSON(tfvalue.With(object, receipt{}))
	return contents
}

// object returns a claim's resource as it was applied, but with a given token.
func (k *claimKind) object(problems *problem.List, claim *ledger.Claim, token string) tftypes.Value {
	object, err := tfvalue.FromJSON(claim.Detail, k.objectType)
	if err != nil {
		problems.Errorf(nil, "Damaged record", "The ledger's record of %s cannot be read: %v. Rebuild the pool into an empty store.", claim.Owner, err)
		return tftypes.NewValue(k.objectType, nil)
	}
	return tfvalue.With(object, receipt{maybe.Known(token), maybe.Known(claim.Revision)})
}

// fingerprint hashes each argument that is wholly known.
func (k *claimKind) fingerprint(plan tftypes.Value) ledger.Fingerprint {
	fingerprint := ledger.Fingerprint{}
	for name, value := range tfvalue.Attributes(plan) {
		if attribute := k.schema.Attributes[name]; (attribute.IsRequired() || attribute.IsOptional()) && value.IsFullyKnown() {
			sum := sha256.Sum256(tfvalue.ToJSON(value))
			fingerprint[name] = hex.EncodeToString(sum[:8])
		}
	}
	return fingerprint
}
