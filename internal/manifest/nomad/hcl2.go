package nomad

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

// Kinds of block that may be generated. Those that hold ports have to be known.
var (
	portHolders = []string{"group", "task", "resources", "network", "port"}
	portUsers   = []string{"service", "check", "connect", "sidecar_service", "proxy", "upstreams", "config", "port_map", "meta"}
)

// hcl2 converts one HCL2 file.
type hcl2 struct {
	*evaluator
}

func convertHCL2(file *source.File, body *hclsyntax.Body, variables Variables) *block {
	root := &block{}
	hcl2{newEvaluator(file, body, variables)}.addBody(root, body, nil)
	return root
}

// addBody fills a block, and returns where the value of its static attribute is.
func (c hcl2) addBody(b *block, body *hclsyntax.Body, iterators iterators) (static span) {
	attributes := slices.SortedFunc(maps.Values(body.Attributes), func(x, y *hclsyntax.Attribute) int {
		return x.SrcRange.Start.Byte - y.SrcRange.Start.Byte
	})
	for _, a := range attributes {
		if c.addAttribute(b, a.Name, a.SrcRange.Start.Byte, a.Expr, iterators); a.Name == "static" {
			static = spanOf(a.Expr.Range())
		}
	}
	for _, child := range body.Blocks {
		if child.Type == "dynamic" {
			c.addDynamic(b, child, iterators)
			continue
		}
		converted := &block{at: child.TypeRange.Start.Byte, kind: child.Type}
		if len(child.Labels) > 0 {
			converted.label = child.Labels[0]
		}
		braces := span{child.OpenBraceRange.Start.Byte, child.CloseBraceRange.End.Byte}
		c.addBlock(b, converted, braces, c.addBody(converted, child.Body, iterators), iterators)
	}
	return static
}

// addBlock adds a block. One inside a dynamic block stands for many, so it has no pin.
func (c hcl2) addBlock(parent, b *block, braces, static span, iterators iterators) {
	if iterators == nil {
		b.pin = hclPin(c.file, b, braces, static)
	}
	parent.children = append(parent.children, b)
}

// addAttribute adds a setting. An object counts as a block, as it did in HCL1.
func (c hcl2) addAttribute(b *block, name string, at int, expression hclsyntax.Expression, iterators iterators) {
	switch e := expression.(type) {
	case *hclsyntax.ObjectConsExpr:
		child, static := &block{at: at, kind: name}, span{}
		for _, item := range e.Items {
			key := c.scalar("key", item.KeyExpr, iterators).Text
			if c.addAttribute(child, key, item.KeyExpr.Range().Start.Byte, item.ValueExpr, iterators); key == "static" {
				static = spanOf(item.ValueExpr.Range())
			}
		}
		c.addBlock(b, child, spanOf(e.SrcRange), static, iterators)
		return
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			c.addAttribute(b, name, at, item, iterators)
		}
		return
	}
	if name == "meta" || name == "port_map" {
		c.addComputedMap(b, name, at, expression, iterators)
	}
	b.attributes = append(b.attributes, attribute{name, at, func() value { return c.scalar(name, expression, iterators) }})
}

// addComputedMap adds a block for an expression, such as var.ports, that gives a map.
func (c hcl2) addComputedMap(b *block, name string, at int, expression hclsyntax.Expression, iterators iterators) {
	computed := c.evaluate(expression, iterators)
	if !iterable(computed.Value) {
		return
	}
	objects := []cty.Value{computed.Value}
	if kind := computed.Type(); !kind.IsMapType() && !kind.IsObjectType() {
		objects = computed.AsValueSlice()
	}
	for _, object := range objects {
		if kind := object.Type(); !iterable(object) || !kind.IsMapType() && !kind.IsObjectType() {
			continue
		}
		child := &block{at: at, kind: name}
		for key, element := range object.Elements() {
			child.attributes = append(child.attributes, attribute{key.AsString(), at, func() value {
				return c.toScalar(key.AsString(), expression, result{element, computed.unknown})
			}})
		}
		b.children = append(b.children, child)
	}
}

// addDynamic adds the blocks that a dynamic block generates.
func (c hcl2) addDynamic(parent *block, dynamic *hclsyntax.Block, outer iterators) {
	at, attributes := dynamic.TypeRange.Start.Byte, dynamic.Body.Attributes
	if len(dynamic.Labels) == 0 || !slices.Contains(portHolders, dynamic.Labels[0]) && !slices.Contains(portUsers, dynamic.Labels[0]) {
		return
	}
	kind, iterator := dynamic.Labels[0], dynamic.Labels[0]
	if attributes["for_each"] == nil || len(dynamic.Body.Blocks) != 1 {
		c.file.Errorf(at, "a dynamic block needs for_each and one content block; add what it lacks")
		return
	}
	if named := attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	collection := c.evaluate(attributes["for_each"].Expr, outer)
	if !iterable(collection.Value) {
		report := c.file.Notef
		if slices.Contains(portHolders, kind) {
			report = c.file.Errorf
		}
		report(at, "these %s blocks cannot be read, because for_each gives no list or map: %s", kind, collection.cause())
		return
	}
	content := dynamic.Body.Blocks[0]
	for key, element := range collection.Elements() {
		if !c.spend(at, dynamic.Range().End.Byte-at) {
			return
		}
		inner := iterators{}
		maps.Copy(inner, outer)
		inner[iterator] = result{cty.ObjectVal(map[string]cty.Value{"key": key, "value": element}), collection.unknown}
		generated := &block{at: at, kind: kind}
		if labels := attributes["labels"]; labels != nil {
			generated.label = c.firstLabel(labels.Expr, inner)
		}
		c.addBody(generated, content.Body, inner)
		parent.children = append(parent.children, generated)
	}
}

func (c hcl2) firstLabel(expression hclsyntax.Expression, iterators iterators) string {
	labels := c.evaluate(expression, iterators)
	if iterable(labels.Value) {
		if all := labels.AsValueSlice(); len(all) > 0 {
			labels.Value = all[0]
		}
	}
	return c.toScalar("the label", expression, labels).required().Text
}

func iterable(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

func spanOf(r hcl.Range) span { return span{r.Start.Byte, r.End.Byte} }
