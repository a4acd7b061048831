package provider

import "github.com/hashicorp/terraform-plugin-framework/function"

func manifestFunctions() []func() function.Function { return nil }
