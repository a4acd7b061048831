package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

// Arguments and descriptions that several schemas share.

const (
	poolDescription     = "The pool's name."
	selectorDescription = "Keeps only those that carry all these labels."
)

// entriesType keeps every key of ports and checks. Terraform would silently
// drop a misspelt one from an object.
var entriesType = types.MapType{ElemType: types.StringType}

var (
	rangesArgument = schema.StringAttribute{
		Required:            true,
		MarkdownDescription: "The ports to give out, as range text such as `\"80,443,8000-9000\"`. It cannot shrink past a port in use.",
	}
	excludeArgument = schema.StringAttribute{
		Optional:            true,
		MarkdownDescription: "Range text for ports that go to no one new. A present owner keeps its port. It may name ports outside `ports`.",
	}
	strategyArgument = keywordArgument(string(allocator.Hash),
		"How new ports are picked. `hash` starts from a hash of the names, so that environments tend to agree, and takes last 32768-60999 and the ports that browsers refuse; `lowest` takes the lowest free port. Changing it moves nothing.")

	ownerIDAttribute = schema.StringAttribute{Computed: true, MarkdownDescription: "`pool/name`, or the name alone without a pool."}
	labelsArgument   = schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Labels for selectors to match."}
	rolesArgument    = schema.ListAttribute{
		Optional:            true,
		ElementType:         types.StringType,
		MarkdownDescription: "The pool roles that new ports may come from, in order of preference. Omitted or empty is `[\"*\"]`.",
	}
)

func keywordArgument(fallback, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional:            true,
		Computed:            true,
		Default:             stringdefault.StaticString(fallback),
		MarkdownDescription: description + " Defaults to `" + fallback + "`.",
	}
}

func ownerNameArgument(kind string) schema.StringAttribute {
	return schema.StringAttribute{
		Required:            true,
		MarkdownDescription: "Unique among the pool's " + kind + "s: letters, digits and `._-/`. A rename keeps the ports.",
	}
}
