package acceptance_test

import (
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// moduleArguments is what each module requires besides its services.
var moduleArguments = map[string]string{
	"haproxy":           `bind = "127.0.0.1"`,
	"nginx":             `bind = "127.0.0.1"`,
	"openstack-octavia": `load_balancer_id = "test"`,
	"aws-nlb": `
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:loadbalancer/net/test/0"
  vpc_id            = "vpc-0"`,
	"azure-lb": `
  load_balancer_id   = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/loadBalancers/test"
  virtual_network_id = "/subscriptions/0/resourceGroups/test/providers/Microsoft.Network/virtualNetworks/test"
  frontend_name      = "edge"`,
	"gateway-api": `
  name               = "edge"
  namespace          = "default"
  gateway_class_name = "test"`,
	"google-forwarding-rule": `
  instance_groups = { web = ["a"], chat = ["a"], admin = ["a"] }
  name            = "edge"
  region          = "europe-west1"
  ip_address      = "127.0.0.1"`,
}

func modulesRunTests(t *testing.T, w *testbed.Workspace) testbed.Result {
	t.Helper()
	result := w.Must("test")
	if !result.Says("passed, 0 failed") || result.Says(" 0 passed") {
		t.Errorf("no test ran:\n%s", result.Output)
	}
	return result
}

func TestModulesPassTheirOwnTests(t *testing.T) {
	t.Parallel()
	for module := range trafficBalancers {
		t.Run(module, func(t *testing.T) {
			testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
				modulesRunTests(t, testbed.Example(t, cli, "modules/"+module))
			})
		})
	}
	for module, provider := range cloudModules {
		t.Run(module, func(t *testing.T) {
			modulesRunTests(t, cloudExample(t, "modules/"+module, provider))
		})
	}
}
