package acceptance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// guideSnippet returns the Terraform snippet of the manifests guide that holds a phrase.
func guideSnippet(t *testing.T, phrase string) string {
	t.Helper()
	guide, err := os.ReadFile(filepath.Join(testbed.Root(), "templates", "guides", "manifests.md.tmpl"))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range strings.Split(string(guide), "```terraform\n")[1:] {
		if snippet, _, _ := strings.Cut(part, "```"); strings.Contains(snippet, phrase) {
			return snippet
		}
	}
	t.Fatalf("no snippet of the guide holds %q", phrase)
	return ""
}

func expectNoWarning(t *testing.T, result testbed.Result) {
	t.Helper()
	if result.Says("Warning:") {
		t.Errorf("the plan warns:\n%s", result.Output)
	}
}

const renderedChart = `
kind: StatefulSet
metadata: {name: store, namespace: shop}
spec:
  template:
    metadata: {labels: {app: store}}
    spec:
      containers:
        - ports: [{name: api, containerPort: 90, hostPort: 40000}]
          livenessProbe: {httpGet: {path: /live, port: api}}
          readinessProbe: {httpGet: {path: /serving, port: api}}
---
kind: Pod
metadata: {name: check, labels: {app: store}, annotations: {helm.sh/hook: test}}
---
kind: Service
metadata: {name: first}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {statefulset.kubernetes.io/pod-name: store-0}
  ports: [{port: 80, targetPort: api, nodePort: 32000}]
---
kind: Service
metadata: {name: all}
spec: {selector: {app: store}, ports: [{port: 80, targetPort: api}]}
---
kind: Pod
metadata: {name: candidate, namespace: default}
spec: {containers: [{name: candidate, ports: [{name: api, containerPort: 90}]}]}
---
kind: Service
metadata: {name: leader, namespace: default}
spec: {type: NodePort, selector: {role: leader}, ports: [{port: 80, targetPort: api}]}
`

func TestKubernetesExampleTakesARenderedChart(t *testing.T) {
	t.Parallel()
	w := testbed.Example(t, testbed.Terraform, "manifests/kubernetes")
	w.Write("shop.yaml", renderedChart)
	w.Refuses("plan", `pass { namespace = "shop" }`)
	w.Refuses("plan -var=namespace=shop", `lacks the label role = "leader"`)

	w.Write("override.tf", guideSnippet(t, "default/leader"))
	w.Write("probe.tf", `output "probe" { value = portplan_service.this["shop/all"].listeners["tcp-80"].backends[0].probe.path }`)
	plan := w.Must("plan", "-var=namespace=shop")
	w.Expect(plan, `probe = "/serving"`, "healthCheckNodePort: 300", "nodePort: 32000")
	expectNoWarning(t, plan)
}

func TestKubernetesExampleNamesTheWayOutForOnePortOnTwoAddresses(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.Example(t, cli, "manifests/kubernetes")
		w.Write("shop.yaml", `
{kind: Pod, metadata: {name: outer}, spec: {containers: [{ports: [{containerPort: 53, hostPort: 53, hostIP: 10.0.0.1}]}]}}
---
{kind: Pod, metadata: {name: inner}, spec: {containers: [{ports: [{containerPort: 53, hostPort: 53, hostIP: 127.0.0.1}]}]}}`)
		w.Refuses("plan", "Port is taken", "give one of them another pool")
		w.Write("override.tf", guideSnippet(t, "default/inner"))
		expectNoWarning(t, w.Must("plan", `-var=accepted_notes=["host port 53"]`))
	})
}

func TestNomadExampleWarnsOfNotesUntilTheyAreAccepted(t *testing.T) {
	t.Parallel()
	w := testbed.Example(t, testbed.OpenTofu, "manifests/nomad")
	w.Write("shop.nomad.hcl", `job "shop" {
  group "web" {
    count = 2
    network {
      port "http" {}
    }
  }
  group "names" {
    network {
      port "dns" { static = 53 }
      port "admin" {}
    }
    service {
      port = "dns"
      tags = ["udp"]
    }
  }
}`)
	w.Expect(w.Must("plan"), "Warning: Check block assertion failed", "limits shop/web to one instance on each host", "looks like UDP")

	w.Write("override.tf", guideSnippet(t, `name != "shop/web"`))
	w.Write("udp.tf", guideSnippet(t, `protocol = "udp"`)+
		`output "registered" { value = portplan_service.registered["shop/names"].listeners.dns.protocol }`)
	plan := w.Must("plan", `-var=accepted_notes=["shop/web", "looks like UDP"]`)
	w.Expect(plan, `port "http" {}`, `port "admin" { static = 1`, `registered = "udp"`)
	expectNoWarning(t, plan)
}

func TestMarathonExampleTakesABalancerAndABlueGreenPair(t *testing.T) {
	t.Parallel()
	w := testbed.Example(t, testbed.Terraform, "manifests/marathon")
	expectNoWarning(t, w.Must("plan"))

	w.Write("shop.json", `[
{"id": "lb", "requirePorts": true, "ports": [80, 443], "acceptedResourceRoles": ["slave_public"]},
{"id": "blue", "ports": [10001], "labels": {"HAPROXY_DEPLOYMENT_GROUP": "web", "HAPROXY_0_PORT": "80"}},
{"id": "green", "ports": [10002], "labels": {"HAPROXY_DEPLOYMENT_GROUP": "web", "HAPROXY_0_PORT": "80"}}]`)
	w.Write("fronts.tf", `output "fronts" {
  value = join(" ", flatten([for s in portplan_service.this : [values(s.listeners)[*].port, values(s.listeners)[*].backends[*].app]]))
}`)
	w.Expect(w.Must("plan"), `fronts = "80 blue green"`)
}

func TestSpreadsheetExampleReadsHeadersAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	w := testbed.Example(t, testbed.Terraform, "from-spreadsheet")
	w.Write("ports.csv", " Service ,Port Name, PORT\r  \rchat, irc ,10667\n")
	w.Expect(w.Must("plan"), "chat = { + irc = 10667")
	for _, separator := range []string{";", "\t"} {
		w.Write("ports.csv", strings.ReplaceAll("service,port_name,port\n\"chat\",irc,10667\n", ",", separator))
		w.Refuses("plan", "Save it with commas between columns")
	}
	w.Write("ports.csv", "Our ports\n,\"service\",port_name,port,,\n,chat,irc,10667,,\"two,\nlines\"\n,,,,,\n")
	w.Expect(w.Must("plan"), "chat = { + irc = 10667")
	w.Write("ports.csv", "service,port_name,port\nchat,irc,10667\nchat,irc,10668\nweb,,10669\n")
	w.Refuses("plan", "must have a service and a port_name", "more than once: chat,irc")
}
