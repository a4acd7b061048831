package nomad

import (
	"errors"
	"strings"

	hcl1parser "github.com/hashicorp/hcl/hcl/parser"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// parseHCL reads HCL2 or, failing that, the looser HCL1 of older jobs.
func parseHCL(file *source.File, variables Variables) *block {
	if checkNesting(file); file.Err() != nil {
		return nil
	}
	parsed, diagnostics := hclsyntax.ParseConfig([]byte(file.Text), "", hcl.InitialPos)
	if !diagnostics.HasErrors() {
		return convertHCL2(file, parsed.Body.(*hclsyntax.Body), variables)
	}
	// The HCL1 parser would drop each CR, and so shift every position.
	old, err := hcl1parser.Parse([]byte(strings.ReplaceAll(file.Text, "\r", "\n")))
	if err == nil {
		return convertHCL1(file, old)
	}
	// The syntax that was meant is likely the one that got further.
	first := diagnostics[0]
	at, cause := first.Subject.Start.Byte, describe(first)
	if fault, ok := errors.AsType[*hcl1parser.PosError](err); ok && file.Line(fault.Pos.Offset) > file.Line(at) && looksLikeHCL1(first) {
		at, cause = min(fault.Pos.Offset, len(file.Text)), fault.Err.Error()
	}
	file.SyntaxError(at, "HCL", cause)
	return nil
}

// looksLikeHCL1 reports whether HCL2 stopped at something that HCL1 allows.
func looksLikeHCL1(fault *hcl.Diagnostic) bool {
	return fault.Summary != "Unclosed configuration block" && fault.Summary != "Unterminated template string"
}

// describe returns a diagnostic as a clause.
func describe(fault *hcl.Diagnostic) string {
	return fault.Summary + " (" + strings.TrimSuffix(fault.Detail, ".") + ")"
}
