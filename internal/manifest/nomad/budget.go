package nomad

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// valueOverhead is what a value costs beside its text.
const valueOverhead = 16

// budget bounds the values that a file's expressions make. HCL has no limit of
// its own, and a few lines of loops or locals can double a value without end.
type budget struct {
	file *source.File
	left int
}

// spend reports whether some more bytes are within the budget.
func (b *budget) spend(at, bytes int) bool {
	if b.left -= bytes; b.left < 0 {
		b.file.Errorf(at, "the expressions expand to more than the limit of %d MiB; simplify the loops and locals", source.MaxSize>>20)
	}
	return b.left >= 0
}

// afford spends what a value weighs.
func (b *budget) afford(at int, v cty.Value) bool {
	weight := valueOverhead
	switch {
	case !v.IsKnown(), v.IsNull():
	case v.Type() == cty.String:
		weight += len(v.AsString())
	case v.Type() == cty.Number: // Writing one out takes the square of its length.
		length := min(max(v.AsBigFloat().MantExp(nil), -v.AsBigFloat().MantExp(nil))/valueOverhead, 1<<15)
		weight += length * length
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			if !b.afford(at, element) {
				return false
			}
		}
	}
	return b.spend(at, weight)
}

// meter makes the parts of an expression that repeat or combine values spend the budget.
func (b *budget) meter(expression hclsyntax.Expression) {
	wrapAll := func(parts []hclsyntax.Expression) {
		for i, part := range parts {
			parts[i] = b.metered(part)
		}
	}
	_ = hclsyntax.VisitAll(expression, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		switch e := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			b.afford(e.SrcRange.Start.Byte, e.Val)
		case *hclsyntax.ForExpr:
			e.CollExpr, e.ValExpr = b.metered(e.CollExpr), b.metered(e.ValExpr)
		case *hclsyntax.BinaryOpExpr:
			e.LHS, e.RHS = b.metered(e.LHS), b.metered(e.RHS)
		case *hclsyntax.FunctionCallExpr:
			wrapAll(e.Args)
		case *hclsyntax.TemplateExpr:
			if !e.IsStringLiteral() {
				wrapAll(e.Parts)
			}
		}
		return nil
	})
}

// meteredExpr is an expression whose value is paid for. To HCL's walks it is a
// pair of parentheses.
type meteredExpr struct {
	*hclsyntax.ParenthesesExpr
	budget *budget
}

func (b *budget) metered(expression hclsyntax.Expression) hclsyntax.Expression {
	if _, done := expression.(meteredExpr); done {
		return expression
	}
	return meteredExpr{&hclsyntax.ParenthesesExpr{Expression: expression, SrcRange: expression.Range()}, b}
}

func (m meteredExpr) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if m.budget.left < 0 {
		return cty.DynamicVal, nil
	}
	v, diagnostics := m.Expression.Value(context)
	if !m.budget.afford(m.SrcRange.Start.Byte, v) {
		return cty.DynamicVal, nil
	}
	return v, diagnostics
}
