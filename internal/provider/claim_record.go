package provider

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/provider/direct"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// This file converts between a resource's attributes and the ledger's records.

// claimLink is the attributes that tie a state to its claim.
type claimLink struct {
	Token    maybe.String `json:"token,omitzero"`
	Revision maybe.Int    `json:"revision,omitzero"`
}

// header is the attributes that locate a resource in the ledger.
type header struct {
	Name maybe.String `json:"name"`
	Pool maybe.String `json:"pool"`
	claimLink
}

func (h header) poolless() bool { return maybe.Is(h.Pool, "") }

// poolArgument is the argument that names the resource's pool.
func (r *claimResource) poolArgument() string {
	if r.kind == ledger.Pool {
		return "name"
	}
	return "pool"
}

func (r *claimResource) header(object tftypes.Value) header {
	h := tfvalue.Decode[header](object)
	if r.kind == ledger.Pool {
		h.Pool = h.Name
	}
	return h
}

// state returns nil for a resource that does not exist.
func (r *claimResource) state(object direct.Object) *ledger.State {
	if object.Value.IsNull() {
		return nil
	}
	h := r.header(object.Value)
	return &ledger.State{
		Pool:     h.Pool.Value,
		Owner:    ledger.Owner{Kind: r.kind, Name: h.Name.Value},
		Token:    h.Token.Value,
		Revision: h.Revision.Value,
		Private:  object.Private,
		Contents: func() (ledger.Contents, error) { return r.contents(object.Value) },
	}
}

func (r *claimResource) contents(object tftypes.Value) (ledger.Contents, error) {
	contents, err := topology.Contents(r.kind, tfvalue.ToJSON(tfvalue.With(object, claimLink{})))
	contents.Schema = r.schema.Version
	return contents, err
}

// object returns a claim's resource as it was applied, but with a given token.
func (r *claimResource) object(problems *problem.List, claim *ledger.Claim, token string) tftypes.Value {
	object, err := r.fromStored(claim.Detail, claim.Schema)
	if err != nil {
		problems.Errorf(nil, "Damaged record", "The ledger's record of %s cannot be read: %v. If it is damaged, %s.", claim.Owner, err, store.RebuildAdvice)
		return tftypes.NewValue(r.objectType, nil)
	}
	return tfvalue.With(object, claimLink{maybe.Known(token), maybe.Known(claim.Revision)})
}

func (r *claimResource) proposal(plan tftypes.Value, prior direct.Object, parsed parsedConfig) ledger.Proposal {
	h := r.header(plan)
	return ledger.Proposal{
		Pool:       h.Pool,
		Kind:       r.kind,
		Name:       h.Name,
		Prior:      r.state(prior),
		Private:    prior.Private,
		Request:    parsed.request,
		Definition: parsed.definition,
		Policy:     parsed.policy,
		Labels:     labelsOf(plan),
	}
}

// labelsOf gives "" for a label whose value is unknown.
func labelsOf(plan tftypes.Value) maybe.Of[map[string]string] {
	given := tfvalue.Decode[struct {
		Labels maybe.Of[map[string]maybe.String] `json:"labels"`
	}](plan).Labels
	labels := make(map[string]string, len(given.Value))
	for key, value := range given.Value {
		labels[key] = value.Value
	}
	return maybe.UnknownIf(given.Unknown, labels)
}
