package acceptance_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// routesInUse keys resources by routes and by targets while addresses are unknown.
const routesInUse = `
resource "terraform_data" "hosts" { input = "192.0.2.3,192.0.2.4" }

resource "portplan_app" "late" {
  for_each  = { named = 80, unnamed = 90 }
  name      = each.key
  network   = "container"
  addresses = split(",", terraform_data.hosts.output)
  ports     = { http = { container_port = each.value } }
  checks    = { ready = { port = "http", path = "/up" } }
}

resource "portplan_service" "late" {
  for_each = portplan_app.late
  name     = each.key
  apps     = [each.value]
}

locals {
  literal = { listeners = { data = { port = "70", size = null, backends = [{ port = 71, addresses = toset(["[2001:DB8::1]"]), probe = null }] } } }
  routes  = provider::portplan::routes(merge(portplan_service.late, { literal = local.literal }), { target_port = "same" }, { target_port = null, address_names = { named = ["a", "b"] } })
}

resource "terraform_data" "listener" {
  for_each = toset([for key, route in local.routes : "${key} ${route.service} ${route.target_port} ${try(route.probe.path, "none")}"])
}

resource "terraform_data" "target" {
  for_each = merge(local.routes["tcp/70"].targets, local.routes["tcp/80"].targets)
  input    = each.value.address
}

output "addresses" { value = join(" ", flatten([for route in local.routes : values(route.targets)[*].address])) }
`

// typedRoutes calls a module that has the guide's variable. A sensitive result would fail the output.
const typedRoutes = `
module "typed" {
  source   = "./typed"
  services = { for name, service in portplan_service.late : name => merge(service, { labels = sensitive("x") }) }
}

output "typed" { value = join(" ", keys(module.typed.routes)) }
`

func TestRoutesKeyResourcesWhileAddressesAreUnknown(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.NewWorkspace(t, cli).Configure(routesInUse + examples(t, "functions/routes/function.tf")[0])
		w.Write("typed/main.tf", testbed.Header+examples(t, "functions/routes/variables.tf")[0]+`output "routes" { value = provider::portplan::routes(var.services) }`)
		w.Write("typed.tf", typedRoutes)
		w.Must("init")
		w.Expect(w.Apply(),
			`typed = "tcp/80 tcp/90"`,
			`listener["tcp/70 literal 71 none"] will be created`,
			`listener["tcp/80 named 80 /up"] will be created`,
			`listener["tcp/90 unnamed 90 /up"] will be created`,
			`target["[2001:db8::1]:71"] will be created`,
			`target["[named:b]:80"] will be created`,
			`addresses = "2001:db8::1 192.0.2.3 192.0.2.4 192.0.2.3 192.0.2.4"`,
			`"udp/53" = tolist([ "192.0.2.1:53", "192.0.2.2:53", ])`)
	})
}

func TestRoutesBlamesTheArgumentThatIsWrong(t *testing.T) {
	t.Parallel()
	const services, options = `"services" parameter: `, `"options" parameter: `
	calls := map[string]string{
		`null`:                             services + "argument must not be null",
		`[]`:                               services + "give a map of services, such as { web = portplan_service.web }: services must be a map.",
		`{ name = "web", listeners = {} }`: services + "give a map of services, such as { web = portplan_service.web }: services.name must be an object.",
		`{ web = { listeners = null } }`:   services + "services.web.listeners is null. If it comes from a data source",
		withListener(`null`):               services + "services.CASE.listeners.p is null",
		withListener(`{ port = 80.5 }`):    services + "services.CASE.listeners.p.port must be a whole number.",
		withListener(`{ protocol = [] }`):  services + "services.CASE.listeners.p.protocol must be text.",
		withListener(`{ port = 80 }`):      services + "services.CASE.listeners.p: It has no backends. To say that there are none, write [].",
		withBackends(`null`):               services + "services.CASE.listeners.p.backends.0 is null",

		withBackends(`{ port = null }`):                        "backends.0.port is null",
		withBackends(`{ port = 80, addresses = null }`):        "backends.0.addresses is null",
		withBackends(`{ port = 80, addresses = [null] }`):      "backends.0.addresses.0 is null",
		withBackends(`{ port = 80, addresses = "192.0.2.1" }`): "backends.0.addresses must be a list.",

		`{}, "tcp"`:                     options + "give the options as an object",
		`{}, { protocol = ["tcp"] }`:    options + `"protocol" is not an option; they are "address_names", "protocols" and "target_port".`,
		`{}, { protocols = "tcp" }`:     options + "protocols must be a list.",
		`{}, { target_port = "share" }`: options + `target_port: "share" is not one of`,
	}
	var values, phrases []string
	for arguments, says := range calls {
		values = append(values, "provider::portplan::routes("+arguments+"),")
		phrases = append(phrases, says)
	}
	config := "locals {\n  all = [\n" + strings.Join(values, "\n") + "\n]\n}\n"
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		testbed.NewWorkspace(t, cli).Configure(config).Refuses("plan", phrases...)
	})
}

// albInputs stands in for terraform-aws-modules/alb, with the types that it
// documents for the inputs in use. It follows their keys, as the real one does.
const albInputs = `
variable "load_balancer_type" { type = string }
variable "vpc_id" { type = string }
variable "subnets" { type = list(string) }
variable "security_groups" { type = list(string) }
variable "create_security_group" { type = bool }
variable "listeners" { type = map(object({ port = number, protocol = string, forward = object({ target_group_key = string }) })) }
variable "target_groups" { type = map(object({ port = number, protocol = string, target_type = string, create_attachment = bool })) }
variable "additional_target_group_attachments" { type = map(object({ target_group_key = string, target_id = string, port = number })) }

resource "terraform_data" "path" {
  for_each = toset(flatten([
    for listener in var.listeners : [
      for target in var.additional_target_group_attachments :
      "${listener.protocol} ${listener.port} to ${var.target_groups[target.target_group_key].target_type} ${target.target_id}:${target.port}"
      if target.target_group_key == listener.forward.target_group_key
    ]
  ]))
}
`

func TestRecipeForThePublicALBModule(t *testing.T) {
	t.Parallel()
	l := newLab(t, testbed.Terraform)
	testbed.Example(t, l.cli, "demo/team", l.ledger...).Apply()

	w := testbed.NewWorkspace(t, l.cli, l.ledger...).With("TF_VAR_vpc_id=vpc-0", "TF_VAR_subnets=[]", "TF_VAR_security_groups=[]")
	w.Write("alb/main.tf", albInputs)
	registry := regexp.MustCompile(`source += "terraform-aws-modules/alb/aws"\s+version = .*`)
	w.Write("main.tf", registry.ReplaceAllString(strings.Join(examples(t, "terraform-aws-alb/*.tf"), ""), `source = "./alb"`))
	w.Must("init")
	w.Expect(w.Must("plan"), `path["TCP 80 to ip 127.0.0.5:31379"]`, `path["TCP 80 to ip 127.0.0.6:31379"]`)
}
