package provider_test

import (
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
)

func TestRangeFunctions(t *testing.T) {
	const requirement = "terraform {\n required_providers {\n portplan = {}\n }\n}\n"
	refuses := func(call, pattern string) resource.TestStep {
		return resource.TestStep{Config: requirement + `output "bad" { value = provider::portplan::` + call + ` }`, ExpectError: regexp.MustCompile(pattern)}
	}
	runOnBoth(t,
		refuses(`expand_ports("80-")`, `(?s)"text" parameter.*"80-" is not a port`),
		refuses(`format_ports([80, 0])`, `(?s)"numbers" parameter.*0 is not a port`),
		refuses(`format_ports([80.5])`, `80.5 is not a port`),
		resource.TestStep{
			Config: requirement + `
output "expanded" { value = provider::portplan::expand_ports("[8001-8002, 80-80]") }
output "none" { value = provider::portplan::expand_ports("") }
output "formatted" { value = provider::portplan::format_ports([8002, "80", null, 8001, 80]) }`,
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownOutputValue("expanded", list(number(80), number(8001), number(8002))),
				statecheck.ExpectKnownOutputValue("none", list()),
				statecheck.ExpectKnownOutputValue("formatted", text("80,8001-8002")),
			},
		},
	)
}
