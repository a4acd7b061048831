package acceptance_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// recipe returns a new copy of one of a recipe's folders, on the lab's ledger.
func (l lab) recipe(folder string, env ...string) *testbed.Workspace {
	l.Helper()
	return testbed.Example(l.T, l.cli, "recipes/"+folder, slices.Concat(l.ledger, env)...)
}

func TestRecipeForPortsThatAwaitAdoption(t *testing.T) {
	t.Parallel()
	l := newLab(t, testbed.Terraform)
	l.recipe("awaiting-adoption/platform").Apply()
	got := wiringApply[map[string]int](t, l.recipe("awaiting-adoption/team"), "ports")
	if want := map[string]int{"http": 10001, "metrics": 10003}; !maps.Equal(got, want) {
		t.Errorf("the ports are %v, want %v", got, want)
	}
}

func TestRecipeForOneNumberOnBothSides(t *testing.T) {
	t.Parallel()
	listeners := wiringApply[map[string]struct {
		Port, Size int
		TargetPort int `json:"target_port"`
	}](t, newLab(t, testbed.Terraform).recipe("one-number"), "listeners")
	for name, size := range map[string]int{"control": 1, "passive": 100} {
		if got := listeners[name]; got.Port != got.TargetPort || got.Size != size || got.Port < 20000 || got.Port+size > 21000 {
			t.Errorf("%s is %+v, want %d of the shared range on both sides", name, got, size)
		}
	}
}

func TestRecipeForRulePriorities(t *testing.T) {
	t.Parallel()
	w := cloudExample(t, "recipes/rule-priorities", awsProvider)
	w.Write("priorities.tftest.hcl", `
mock_provider "aws" {}

run "plan" {
  command = plan

  variables {
    listener_arn = "arn:aws:elasticloadbalancing:eu-west-1:000000000000:listener/app/test/0/0"
    sites        = { for n in range(20) : "site${n}.example.com" => "arn:aws:elasticloadbalancing:eu-west-1:000000000000:targetgroup/test/${n}" }
  }

  assert {
    condition     = length(toset([for rule in aws_lb_listener_rule.site : rule.priority if rule.priority >= 100 && rule.priority < 49900])) == 20
    error_message = "Each rule needs a priority of its own, outside the static ones."
  }
}`)
	modulesRunTests(t, w)
}

func TestRecipeForHandingOverAndSwapping(t *testing.T) {
	t.Parallel()
	l := newLab(t, testbed.Terraform)
	l.recipe("handover/platform").Apply()
	shop, search := l.recipe("handover/team", "TF_VAR_team=shop"), l.recipe("handover/team", "TF_VAR_team=search")
	take := func(team *testbed.Workspace, port int) {
		t.Helper()
		team.Expect(team.Apply(fmt.Sprint("-var=port=", port)), fmt.Sprint("port = ", port))
	}
	take(shop, 8443)

	search.Refuses("plan -var=port=8443", "8443", "shop/web")
	take(shop, 8444)
	take(search, 8443)

	shop.Refuses("plan -var=port=8443", "8443", "search/web")
	take(shop, 8445)
	take(search, 8444)
	take(shop, 8443)
}

// adoptLiveCluster follows the Kubernetes recipe with three teams, on a cluster
// that has no node ports yet.
func adoptLiveCluster(t *testing.T, cluster testbed.Kubernetes) {
	t.Helper()
	create := func(path, manifest string) {
		t.Helper()
		if err := cluster.Request(http.MethodPost, "/api/v1/namespaces"+path, manifest, nil); err != nil {
			t.Fatal(err)
		}
	}
	service := func(namespace, name, spec string) {
		t.Helper()
		create("/"+namespace+"/services", fmt.Sprintf("{metadata: {name: %s}, spec: {%s}}", name, spec))
	}
	teams := map[string]string{
		"shop":   `type: NodePort, ports: [{port: 80}]`,
		"search": `type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: http, port: 80}, {name: admin, port: 81, nodePort: 30000}]`,
		"dns":    `type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]`,
	}
	for team, spec := range teams {
		create("", "{metadata: {name: "+team+"}}")
		service(team, "main", spec)
	}
	// Services that nobody adopts leave three ports for new picks.
	var ports []string
	for port := 30002; port <= 30082; port++ {
		ports = append(ports, fmt.Sprintf("{name: p%d, port: %[1]d, nodePort: %[1]d}", port))
	}
	service("default", "legacy", "type: NodePort, ports: ["+strings.Join(ports, ", ")+"]")
	service("default", "checked", "type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001, ports: [{port: 80}]")
	service("default", "alias", "type: ExternalName, externalName: example.com")
	want := nodePortOwners(t, cluster)

	authority, err := os.ReadFile(cluster.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"KUBE_HOST=" + cluster.Host, "KUBE_TOKEN=" + cluster.Token, "KUBE_CLUSTER_CA_CERT_DATA=" + string(authority)}
	l := newLab(t, testbed.Terraform)
	l.recipe("kubernetes/platform", env...).Apply()
	for team := range teams {
		w := l.recipe("kubernetes/team", append(env, "TF_VAR_namespace="+team, `TF_VAR_adopt=["main"]`)...)
		w.Apply()
		var port int
		w.Output("new_node_port", &port)
		service(team, "new", fmt.Sprintf("type: NodePort, ports: [{port: 80, nodePort: %d}]", port))
		want[port] = team + "/new"
	}

	if diff := cmp.Diff(want, nodePortOwners(t, cluster)); diff != "" {
		t.Errorf("the cluster's ports changed (-want +got):\n%s", diff)
	}
	maps.DeleteFunc(want, func(_ int, owner string) bool { return strings.HasPrefix(owner, "default/") })
	reader := l.site(`
data "portplan_pool" "this" { name = "node-ports" }
output "claimed" { value = merge([for a in data.portplan_pool.this.allocations : { (a.port) = dirname(a.name) }]...) }`)
	if diff := cmp.Diff(want, wiringApply[map[int]string](t, reader.Workspace, "claimed")); diff != "" {
		t.Errorf("the ledger is not the teams' part of the cluster (-want +got):\n%s", diff)
	}
}

// nodePortOwners maps each node port in use to its Service, as namespace/name.
func nodePortOwners(t *testing.T, cluster testbed.Kubernetes) map[int]string {
	t.Helper()
	var services corev1.ServiceList
	if err := cluster.Request(http.MethodGet, "/api/v1/services", "", &services); err != nil {
		t.Fatal(err)
	}
	owners := map[int]string{}
	for _, service := range services.Items {
		name := service.Namespace + "/" + service.Name
		owners[int(service.Spec.HealthCheckNodePort)] = name
		for _, port := range service.Spec.Ports {
			owners[int(port.NodePort)] = name
		}
	}
	delete(owners, 0)
	return owners
}
