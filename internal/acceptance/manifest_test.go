package acceptance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// manifestWiring allocates local.manifest as a user would, in pools named after var.name.
const manifestWiring = `
resource "portplan_pool" "hosts" {
  name   = "${var.name}-hosts"
  ports  = "1-65535"
  static = "1-31999"
}

resource "portplan_pool" "fronts" {
  name   = "${var.name}-fronts"
  ports  = "1-32767"
  static = "1-29999"
}

resource "portplan_app" "this" {
  for_each = local.manifest.apps

  name    = each.key
  pool    = each.value.pooled ? portplan_pool.hosts.name : null
  network = each.value.network
  ports   = each.value.ports
  checks  = each.value.checks
  labels  = each.value.labels
  roles   = each.value.roles
}

resource "portplan_service" "this" {
  for_each = local.manifest.services

  name              = each.key
  pool              = each.value.pooled ? portplan_pool.fronts.name : null
  ports             = each.value.ports
  apps              = [for name in each.value.apps : portplan_app.this[name]]
  selector          = each.value.selector
  labels            = each.value.labels
  session_affinity  = each.value.session_affinity
  allow_no_backends = each.value.allow_no_backends
}
`

// manifestModule reads, allocates and writes var.text, and then reads and writes the result.
func manifestModule(system string) string {
	return testbed.Header + manifestWiring + strings.ReplaceAll(`
variable "name" {}
variable "text" {}

locals {
  manifest = provider::portplan::from_SYSTEM(var.text)
  written  = provider::portplan::to_SYSTEM(var.text, portplan_app.this, portplan_service.this)
}

output "trip" {
  value = {
    read         = local.manifest
    hostPorts    = { for name, app in portplan_app.this : name => app.host_ports }
    servicePorts = { for name, service in portplan_service.this : name => service.service_ports }
    written      = local.written
    reread       = provider::portplan::from_SYSTEM(local.written)
    rewritten    = provider::portplan::to_SYSTEM(local.written, portplan_app.this, portplan_service.this)
  }
}
`, "SYSTEM", system)
}

// configureTrips sets a workspace to put each text, keyed "system/file", through
// manifestModule. The output "trips" has the same keys.
func configureTrips(w *testbed.Workspace, texts map[string]string) {
	var modules, outputs strings.Builder
	for path, text := range texts {
		system, _, _ := strings.Cut(path, "/")
		name := strings.NewReplacer("/", "-", ".", "-").Replace(path)
		w.Write(path, text)
		w.Write(system+"/main.tf", manifestModule(system))
		fmt.Fprintf(&modules, "module %q {\n source = \"./%s\"\n name = %[1]q\n text = file(%[3]q)\n}\n", name, system, path)
		fmt.Fprintf(&outputs, "%q = module.%s.trip\n", path, name)
	}
	w.Configure(modules.String() + "output \"trips\" {\n value = {\n" + outputs.String() + "}\n}\n")
}

func TestManifestFunctionExamplesShowWhatTheyPromise(t *testing.T) {
	for function, phrase := range map[string]string{
		"from_marathon":   `"container_port" = "8080"`,
		"from_kubernetes": `"target" = "8080"`,
		"from_nomad":      `"host_port" = "9000"`,
		"to_marathon":     `"hostPort": 31000`,
		"to_kubernetes":   "- port: 80 nodePort: 30000",
		"to_nomad":        `port "http" { static = 10000 }`,
	} {
		t.Run(function, func(t *testing.T) {
			t.Parallel()
			example, err := os.ReadFile(filepath.Join(testbed.Root(), "examples", "functions", function, "function.tf"))
			if err != nil {
				t.Fatal(err)
			}
			w := testbed.NewWorkspace(t, testbed.Terraform).Configure(string(example))
			w.Expect(w.Apply(), phrase)
		})
	}
}

func TestMarathonExampleShowsItsPortsInThePlan(t *testing.T) {
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.Example(t, cli, "manifests/marathon")
		w.Must("plan", "-out=plan")
		var plan struct {
			Outputs map[string]struct{ After any } `json:"output_changes"`
		}
		w.Decode(&plan, "show", "-json", "plan")
		planned, _ := plan.Outputs["manifest"].After.(string)
		if strings.Count(planned, `"servicePort": 1`) != 2 || !strings.Contains(planned, `"hostPort": 3`) {
			t.Errorf("the planned manifest lacks its ports:\n%s", planned)
		}
		w.Must("apply", "plan")
		w.ExpectNoChanges()
	})
}

func TestManifestFunctionsBlameTheFaultyArgument(t *testing.T) {
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.NewWorkspace(t, cli).Configure(`
locals {
  job = "variable \"n\" {}\njob \"a\" {\n group \"b\" {\n network {\n port \"p\" {}\n}\n}\n}"
}
output "a" { value = provider::portplan::from_marathon("{\n\"id\": {{ id }} }") }
output "b" { value = provider::portplan::from_kubernetes(local.job) }
output "c" { value = provider::portplan::from_nomad(local.job, { n = [1, { a = true, b = null }] }, { m = 1 }) }
output "d" { value = provider::portplan::from_nomad(local.job, "n = 1") }
output "e" { value = provider::portplan::to_nomad(local.job, { b = { host_ports = { p = 1 } } }, {}) }
output "l" { value = provider::portplan::to_nomad(local.job, { "a/b" = { host_ports = { q = 1 } } }, {}) }
output "g" { value = provider::portplan::from_kubernetes("kind: List", { namespace = "a" }, { namspace = "b" }) }
output "h" { value = provider::portplan::to_kubernetes("kind: List", {}, {}, { namespace = "My Shop" }) }
output "i" { value = provider::portplan::from_kubernetes("kind: List", "shop") }
output "j" { value = provider::portplan::from_kubernetes("kind: List", { namespace = ["a"] }) }
output "k" { value = provider::portplan::from_nomad(replace(local.job, "{}\n}", "{ static = format(\"%9999999999s\", 1) }\n}")) }
output "f" { value = provider::portplan::to_marathon("{\"id\": \"a\"}", {}, { a = { service_ports = { default = 70000 } } }) }
`)
		w.Refuses("plan",
			"\"text\" parameter: line 2: `{{ id }}` is part of an unrendered template",
			`"text" parameter: line 1: this is a Nomad manifest, not a Kubernetes one`,
			`"variables" parameter: variable "m" is not declared`,
			`"variables" parameter: give the variables as an object`,
			`"options" parameter: "namspace" is not an option`,
			`"options" parameter: "My Shop" is not a namespace`,
			`"options" parameter: give the options as an object, such as { namespace = "shop" }`,
			`"options" parameter: give the namespace as text`,
			`"text" parameter: line 5: the expressions expand to more than the limit`,
			`"apps" parameter: the apps have keys such as "b", and none is a name in the manifest, such as "a/b"`,
			`"apps" parameter: the apps give "a/b" ports such as "q", but the manifest has none of them, and has "p"`,
			`"services" parameter: 70000 is not a port`,
		)
	})
}

func TestKubernetesSelectorThatMatchesNoWorkloadFailsThePlan(t *testing.T) {
	w := testbed.NewWorkspace(t, testbed.Terraform)
	configureTrips(w, map[string]string{"kubernetes/rollout.yaml": `
- {kind: Pod, metadata: {name: db, labels: {app: db}}}
- {kind: Pod, metadata: {name: web, labels: {app: web}}}
- {kind: Service, metadata: {name: front}, spec: {selector: {app: web, track: stable}, ports: [{port: 80}]}}
`})
	w.Refuses("plan", `The nearest is app "default/web", which lacks the label track = "stable"`)
}

// gRPC refuses a message over 4 MiB unless the server allows more.
func TestAManifestOfFiveMegabytesReachesTheProviderAndComesBack(t *testing.T) {
	t.Parallel()
	w := testbed.NewWorkspace(t, testbed.Terraform).Configure(`
locals {
  comments = file("comments.yaml")
  text     = "${local.comments}{kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{name: http, port: 80}]}}"
  services = { "default/web/nodeport" = { service_ports = { http = 30000 } } }
}
output "rest" {
  value = trimprefix(provider::portplan::to_kubernetes(local.text, {}, local.services), local.comments)
}`)
	w.Write("comments.yaml", strings.Repeat("# "+strings.Repeat("-", 77)+"\n", 65_000))
	w.Expect(w.Must("plan"), `rest = "{kind: Service`, "nodePort: 30000")
}
