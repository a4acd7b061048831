package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// modulesCloudEnv makes init find the three cloud providers. OpenStack's is
// packaged under an address that it has since left.
func modulesCloudEnv(t *testing.T) []string {
	t.Helper()
	for _, name := range []string{"aws", "google", "openstack"} {
		testbed.NeedProvider(t, "hashicorp/"+name)
	}
	const registry = "registry.terraform.io"
	installed, renamed := filepath.Join(testbed.Root(), ".tools", "plugins"), t.TempDir()
	if err := os.CopyFS(
		filepath.Join(renamed, registry, "terraform-provider-openstack", "openstack"),
		os.DirFS(filepath.Join(installed, registry, "hashicorp", "openstack")),
	); err != nil {
		t.Fatal(err)
	}
	absent := filepath.Join(renamed, "absent")
	return []string{
		fmt.Sprintf("TF_CLI_ARGS_init=-plugin-dir=%q -plugin-dir=%q -plugin-dir=%q", installed, renamed, filepath.Join(testbed.Root(), ".build", "mirror")),
		// A provider that escapes its mock must fail, and not search for credentials.
		"GOOGLE_APPLICATION_CREDENTIALS=" + absent, "AWS_SHARED_CREDENTIALS_FILE=" + absent, "AWS_CONFIG_FILE=" + absent, "OS_AUTH_URL=", "OS_CLOUD=",
	}
}

func modulesRunTests(t *testing.T, w *testbed.Workspace) {
	t.Helper()
	if result := w.Must("test"); !result.Says("passed, 0 failed") || result.Says(" 0 passed") {
		t.Errorf("no test ran:\n%s", result.Output)
	}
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
	for _, module := range []string{"aws-nlb", "google-forwarding-rule", "openstack-octavia"} {
		t.Run(module, func(t *testing.T) {
			modulesRunTests(t, testbed.Example(t, testbed.Terraform, "modules/"+module, modulesCloudEnv(t)...))
		})
	}
}

func TestCloudModulesPlanWholeServicesWithUnknownAddresses(t *testing.T) {
	t.Parallel()
	w := trafficWorkspace(t, testbed.Terraform, wiringPools+`
resource "terraform_data" "host" { input = "127.0.0.2" }

resource "portplan_app" "web" {
  for_each  = { some = [terraform_data.host.output], all = split(",", terraform_data.host.output) }
  name      = each.key
  pool      = portplan_pool.nodes.name
  addresses = each.value
  ports     = { dns = { protocol = "tcp,udp" }, data = { size = 2 } }
  checks    = { ready = { port = "dns", path = "/up" } }
}

resource "portplan_service" "web" {
  for_each = portplan_app.web
  name     = each.key
  apps     = [each.value]
}

module "aws" {
  source            = "./modules/aws-nlb"
  services          = { some = portplan_service.web["some"] }
  load_balancer_arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:loadbalancer/net/test/0"
  vpc_id            = "vpc-0"
}

module "google" {
  source          = "./modules/google-forwarding-rule"
  services        = portplan_service.web
  instance_groups = { some = [], all = [] }
  name            = "edge"
  region          = "europe-west1"
  ip_address      = "127.0.0.1"
}

module "octavia" {
  source           = "./modules/openstack-octavia"
  services         = portplan_service.web
  load_balancer_id = "test"
}
`, modulesCloudEnv(t)...)
	// A mock stands in only for a provider that the root module names.
	w.Write("main_override.tf", `terraform {
  required_providers {
    aws       = { source = "hashicorp/aws" }
    google    = { source = "hashicorp/google" }
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}`)
	w.Write("plan.tftest.hcl", `
mock_provider "aws" {}
mock_provider "google" {}
mock_provider "openstack" {}

run "plan" {
  command = plan

  assert {
    condition     = [length(module.aws.target_group_arns), length(module.google.port_ranges.UDP), length(module.octavia.listener_ids)] == [3, 2, 8]
    error_message = "Some listeners are missing."
  }
}`)
	modulesRunTests(t, w)
}

// Each case is one service, and all of a module's cases share one plan.
func TestProxyModulesRefuseWhatTheyCannotWriteSafely(t *testing.T) {
	t.Parallel()
	type refusal struct{ service, says string }
	listener := func(text string) string { return "{ listeners = { p = " + text + " } }" }
	backend := func(text string) string { return listener("{ port = 80, backends = [" + text + "] }") }
	const badNumber, badProbe = "needs a whole size, and whole front and backend ports", "has the probe"
	shared := []refusal{
		{backend(`{ port = 80, addresses = ["127.0.0.2\n  bogus"] }`), `"127.0.0.2\n bogus" is not an IP address or a host name`},
		{backend(`{ port = 80, addresses = ["127.0.0.2\n"] }`), `"127.0.0.2\n" is not an IP address`},
		{backend(`{ port = 80, addresses = ["127.0.0.2:81"] }`), `"127.0.0.2:81" is not an IP address`},
		{backend(`{ port = 80, addresses = ["localhost;"] }`), `"localhost;" is not an IP address`},
		{backend(`{ port = 80, addresses = ["unix@/x"] }`), `"unix@/x" is not an IP address`},
		{backend(`{ port = 80, addresses = [null] }`), `"" is not an IP address`},
		{backend(`{ port = -1, addresses = ["127.0.0.2"] }`), `"CASE" ` + badNumber},
		{backend(`{ port = null, addresses = ["127.0.0.2"] }`), `"CASE" ` + badNumber},
		{listener(`{ port = 0 }`), `"CASE" ` + badNumber},
		{listener(`{ port = 80.5 }`), `"CASE" ` + badNumber},
		{listener(`{ port = 65535, size = 2 }`), `"CASE" ` + badNumber},
		{listener(`{ port = 80, size = 0 }`), `"CASE" ` + badNumber},
		{listener(`{ port = 80, protocol = "sctp" }`), `"CASE" carries sctp`},
		{`{ session_affinity = "cookie", listeners = { p = { port = 80 } } }`, `"CASE" has session_affinity "cookie"`},
		{`{ listeners = { a = { port = 70, size = 11 }, b = { port = 80 } } }`, `Port "a" of service "CASE" has the number 80. Port "b" of service "CASE" needs it too.`},
	}
	for module, own := range map[string][]refusal{
		"haproxy": {
			{listener(`{ port = 80, protocol = "tcp,udp" }`), `"CASE" carries tcp,udp, and HAProxy balances only tcp`},
			{backend(`{ port = 80, addresses = ["127.0.0.2"], probe = { path = "/\n  bogus" } }`), `"CASE" ` + badProbe},
			{backend(`{ port = 80, addresses = ["127.0.0.2"], probe = { type = "smtp" } }`), `"CASE" ` + badProbe},
			{backend(`{ port = 80, addresses = ["127.0.0.2"], probe = { port = 0 } }`), `"CASE" ` + badProbe},
		},
		"nginx": {{backend(`{ port = 80, addresses = ["unix"] }`), `"unix" is not an IP address`}},
	} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			const call = "module %q {\n source = \"./modules/%s\"\n bind = %q\n services = { %[1]s = %[4]s }\n}\n"
			config, phrases := fmt.Sprintf(call, "bind", module, "127.0.0.1:80\n  bogus", "{ listeners = {} }"), []string{`"127.0.0.1:80\n bogus" is not an IP address`}
			for i, refusal := range append(own, shared...) {
				name := fmt.Sprint("case", i)
				config += fmt.Sprintf(call, name, module, "127.0.0.1", refusal.service)
				phrases = append(phrases, strings.ReplaceAll(refusal.says, "CASE", name))
			}
			result := trafficWorkspace(t, testbed.Terraform, config).Refuses("plan", phrases...)
			if errors := strings.Count(result.Output, "Error: "); errors != len(phrases) {
				t.Errorf("%d errors for %d mistakes:\n%s", errors, len(phrases), result.Output)
			}
		})
	}
}
