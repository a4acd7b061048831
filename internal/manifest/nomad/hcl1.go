package nomad

import (
	"github.com/hashicorp/hcl/hcl/ast"
	hclstrconv "github.com/hashicorp/hcl/hcl/strconv"
	"github.com/hashicorp/hcl/hcl/token"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
)

func convertHCL1(file *source.File, parsed *ast.File) *block {
	root := &block{}
	addHCL1Items(file, root, parsed.Node.(*ast.ObjectList))
	return root
}

// addHCL1Items fills a block, and returns where the value of its static attribute is.
func addHCL1Items(file *source.File, b *block, list *ast.ObjectList) (static span) {
	for _, item := range list.Items {
		if len(item.Keys) == 0 {
			continue
		}
		name, at := hcl1Text(item.Keys[0].Token), item.Pos().Offset
		values := []ast.Node{item.Val}
		if list, isList := item.Val.(*ast.ListType); isList {
			values = list.List
		}
		for _, v := range values {
			switch v := v.(type) {
			case *ast.LiteralType:
				start := v.Pos().Offset
				b.attributes = append(b.attributes, attribute{name, at, literal(file, start, name, hcl1Text(v.Token))})
				if name == "static" {
					static = span{start, start + len(v.Token.Text)}
				}
			case *ast.ObjectType:
				child := &block{at: at, kind: name}
				if len(item.Keys) > 1 {
					child.label = hcl1Text(item.Keys[1].Token)
				}
				child.pin = hclPin(file, child, hcl1Braces(file, v), addHCL1Items(file, child, v.List))
				b.children = append(b.children, child)
			}
		}
	}
	return static
}

func hcl1Braces(file *source.File, object *ast.ObjectType) span {
	braces := span{object.Lbrace.Offset, object.Rbrace.Offset + 1}
	if braces.end > len(file.Text) || braces.end <= braces.start+1 || file.Text[braces.end-1] != '}' {
		file.SyntaxError(braces.start, "HCL", "this block is not closed")
	}
	return braces
}

func hcl1Text(t token.Token) string {
	if text, err := hclstrconv.Unquote(t.Text); err == nil {
		return text
	}
	return t.Text
}
