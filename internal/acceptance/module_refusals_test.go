package acceptance_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// moduleRefusal is a value of services that a module must refuse. CASE, in either
// field, stands for the name of its module block.
type moduleRefusal struct{ services, says string }

func withListener(text string) string { return "{ CASE = { listeners = { p = " + text + " } } }" }

func withBackends(text string) string {
	return withListener("{ port = 80, backends = [" + text + "] }")
}

// partOfModule returns a workspace with some of a module's files. Leaving out
// a cloud's resources leaves out its provider, which takes seconds to start.
func partOfModule(t *testing.T, module string, files []string) *testbed.Workspace {
	t.Helper()
	w := testbed.NewWorkspace(t, testbed.Terraform)
	w.Write(filepath.Join("modules", module, "providers.tf"), testbed.Header)
	for _, file := range files {
		path := filepath.Join("modules", module, file)
		w.Write(path, examples(t, path)[0])
	}
	return w
}

// expectRefusals calls part of a module once for each case, all in one plan.
func expectRefusals(t *testing.T, module string, files []string, cases []moduleRefusal) {
	t.Helper()
	var (
		config  strings.Builder
		phrases []string
	)
	for i, refusal := range cases {
		name := fmt.Sprint("case", i)
		config.WriteString(moduleCall(name, module, strings.ReplaceAll(refusal.services, "CASE", name)))
		phrases = append(phrases, strings.ReplaceAll(refusal.says, "CASE", name))
	}
	result := partOfModule(t, module, files).Configure(config.String()).Refuses("plan", phrases...)
	if errors := strings.Count(result.Output, "Error: "); errors != len(cases) {
		t.Errorf("%d errors for %d mistakes:\n%s", errors, len(cases), result.Output)
	}
}

// A null must never be read as "none", which would take every port down.
func TestModulesRefuseNullServices(t *testing.T) {
	t.Parallel()
	for module := range moduleArguments {
		expectRefusals(t, module, []string{"variables.tf"}, []moduleRefusal{{`null`, "required variable may not be set to null"}})
	}
}

func TestModulesRefuseWhatTheirBalancersCannotCarry(t *testing.T) {
	t.Parallel()
	sctp := moduleRefusal{withListener(`{ port = 80, protocol = "sctp", backends = [] }`), "It uses sctp, and this load balancer carries only tcp,udp"}
	for module, cases := range map[string][]moduleRefusal{
		"nginx":             {sctp},
		"aws-nlb":           {sctp},
		"gateway-api":       {sctp},
		"openstack-octavia": {},
		"azure-lb": {
			sctp,
			{withBackends(`{ port = 81, addresses = [] }, { port = 82, addresses = [] }`), "sends a front port to one backend port"},
		},
		"google-forwarding-rule": {sctp, {withBackends(`{ port = 81 }`), "cannot change the port"}},
	} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			expectRefusals(t, module, []string{"variables.tf", "routes.tf"}, append(cases,
				moduleRefusal{`{ web = null }`, "services.web is null"},
				moduleRefusal{withListener(`{ port = 80, backends = null }`), "CASE.listeners.p.backends is null"}))
		})
	}
}

var azureRules = []string{"variables.tf", "routes.tf", "limits.tf"}

func TestAzureModuleRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	hosts := func(n int) string {
		return fmt.Sprintf(`slice([for pair in setproduct(range(25), range(250)) : "10.0.${join(".", pair)}"], 0, %d)`, n)
	}
	block := func(size, addresses int) string {
		return withListener(fmt.Sprintf("{ port = 1, size = %d, backends = [{ port = 1, addresses = %s }] }", size, hosts(addresses)))
	}
	expectRefusals(t, "azure-lb", azureRules, []moduleRefusal{
		{block(1501, 0), "1501 rules with 0 backends"},
		{block(101, 100), "101 rules with 10100 backends"},
		{block(301, 1), "More than 300 rules forward to 10.0.0.0"},
		{block(1, 5001), "CASE:p has more than 5000 addresses"},
	})
}

func TestAzureModuleRefusesTwoRulesForOneBackend(t *testing.T) {
	t.Parallel()
	w := partOfModule(t, "azure-lb", azureRules)
	call := func(name, services, addressNames string) string {
		return moduleCall(name, "azure-lb", services, "address_names = "+addressNames)
	}
	w.Configure(`
resource "terraform_data" "host" { input = "192.0.2.2" }

resource "portplan_app" "desk" {
  for_each  = { desk = "192.0.2.1", alias = "192.0.2.1", late = terraform_data.host.output }
  name      = each.key
  network   = "container"
  addresses = [each.value]
  ports     = { rdp = { container_port = 3389 } }
}

resource "portplan_service" "at" {
  for_each = { 1 = "desk", 2 = "desk", 3 = "alias", 4 = "late", 5 = "late" }
  name     = "at${each.key}"
  apps     = [portplan_app.desk[each.value]]
  ports    = { rdp = { port = 10000 + each.key } }
}
`+call("one_app", "{ day = portplan_service.at[1], night = portplan_service.at[2] }", "{}")+
		call("two_names", "{ plain = portplan_service.at[1], named = portplan_service.at[3] }", `{ alias = ["a"] }`)+
		call("unknown_address", "{ early = portplan_service.at[4], late = portplan_service.at[5] }", `{ late = ["a"] }`),
	).Refuses("plan",
		"day:rdp and night:rdp forward to tcp port 3389 of 192.0.2.1. Azure takes one rule",
		"plain:rdp and named:rdp forward to tcp port 3389 of 192.0.2.1.",
		"early:rdp and late:rdp forward to tcp port 3389 of late:a.")
}

// HAProxy's module checks its input itself, since it needs no provider.
func TestHAProxyModuleRefusesWhatItCannotWriteSafely(t *testing.T) {
	t.Parallel()
	const badNumber, badProbe = "needs a whole size, and whole front and backend ports", "has the probe"
	expectRefusals(t, "haproxy", []string{"variables.tf", "main.tf", "refusals.tf", "outputs.tf", "haproxy.cfg.tftpl"}, []moduleRefusal{
		{withBackends(`{ port = 80, addresses = ["127.0.0.2\n  bogus"] }`), `"127.0.0.2\n bogus" is not an IP address or a host name`},
		{withBackends(`{ port = 80, addresses = ["127.0.0.2\n"] }`), `"127.0.0.2\n" is not an IP address`},
		{withBackends(`{ port = 80, addresses = ["127.0.0.2:81"] }`), `"127.0.0.2:81" is not an IP address`},
		{withBackends(`{ port = 80, addresses = ["localhost;"] }`), `"localhost;" is not an IP address`},
		{withBackends(`{ port = 80, addresses = ["unix@/x"] }`), `"unix@/x" is not an IP address`},
		{withBackends(`{ port = 80, addresses = [null] }`), `"" is not an IP address`},
		{withBackends(`{ port = -1, addresses = ["127.0.0.2"] }`), `"CASE" ` + badNumber},
		{withBackends(`{ port = null, addresses = ["127.0.0.2"] }`), `"CASE" ` + badNumber},
		{withListener(`{ port = 0, backends = [] }`), `"CASE" ` + badNumber},
		{withListener(`{ port = 80.5, backends = [] }`), `"CASE" ` + badNumber},
		{withListener(`{ port = 65535, size = 2, backends = [] }`), `"CASE" ` + badNumber},
		{withListener(`{ port = 80, size = 0, backends = [] }`), `"CASE" ` + badNumber},
		{withListener(`{ port = 80, protocol = "sctp", backends = [] }`), `"CASE" carries sctp`},
		{withListener(`{ port = 80, protocol = "tcp,udp", backends = [] }`), `"CASE" carries tcp,udp, and HAProxy balances only tcp`},
		{`{ CASE = { session_affinity = "cookie", listeners = { p = { port = 80, backends = [] } } } }`, `"CASE" has session_affinity "cookie"`},
		{`{ CASE = { listeners = { a = { port = 70, size = 11, backends = [] }, b = { port = 80, backends = [] } } } }`, `Port "a" of service "CASE" has the number 80. Port "b" of service "CASE" needs it too.`},
		{withBackends(`{ port = 80, addresses = ["127.0.0.2"], probe = { path = "/\n  bogus" } }`), `"CASE" ` + badProbe},
		{withBackends(`{ port = 80, addresses = ["127.0.0.2"], probe = { type = "smtp" } }`), `"CASE" ` + badProbe},
		{withBackends(`{ port = 80, addresses = ["127.0.0.2"], probe = { port = 0 } }`), `"CASE" ` + badProbe},
	})

	// A variable's validation stops the plan early, so these need one of their own.
	var nulls []moduleRefusal
	for _, services := range []string{
		`{ web = null }`, `{ web = { listeners = null } }`, withListener(`null`), withListener(`{ port = 80, backends = null }`),
		withBackends(`null`), withBackends(`{ port = 80, addresses = null }`),
	} {
		nulls = append(nulls, moduleRefusal{services, "A service is null, or has null for its listeners"})
	}
	expectRefusals(t, "haproxy", []string{"variables.tf"}, nulls)
}
