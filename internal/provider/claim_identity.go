package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/provider/tfvalue"
)

// An identity is the name and the pool. A rename changes it.

func (r *claimResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, Description: "The " + string(r.kind) + "'s name."},
	}
	if r.kind != ledger.Pool {
		resp.IdentitySchema.Attributes["pool"] = identityschema.StringAttribute{RequiredForImport: true, Description: "The name of its pool."}
	}
}

func (r *claimResource) IdentityType() tftypes.Type {
	return tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, r.poolArgument(): tftypes.String}}
}

func (r *claimResource) Identity(state tftypes.Value) tftypes.Value {
	attributes := tfvalue.Attributes(state)
	return tftypes.NewValue(r.IdentityType(), map[string]tftypes.Value{"name": attributes["name"], r.poolArgument(): attributes[r.poolArgument()]})
}
