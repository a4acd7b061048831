package acceptance_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

const gatewayPath = "/apis/gateway.networking.k8s.io/v1/"

// gatewayConfig adds to changingServices a UDP port whose address is unknown in the first plan.
const gatewayConfig = `
provider "kubernetes" {
  host                   = %q
  token                  = %q
  cluster_ca_certificate = file(%q)
}

resource "terraform_data" "host" { input = "${var.subnet}9" }

resource "portplan_app" "dns" {
  name      = "dns"
  network   = "container"
  addresses = [terraform_data.host.output]
  ports     = { dns = { container_port = 5353, protocol = "udp" } }
}

resource "portplan_service" "dns" {
  name  = "dns"
  apps  = [portplan_app.dns]
  ports = { dns = { port = 53 } }
}

module "balancer" {
  source             = "./modules/gateway-api"
  services           = merge({ dns = portplan_service.dns }, { for name, service in portplan_service.all : name => service if name != "chat" })
  address_names      = { dns = ["only"] }
  name               = "edge"
  namespace          = "default"
  gateway_class_name = "traefik"
}
`

var changeInModule = regexp.MustCompile(`module\.balancer\.(.*): (Creation|Modifications|Destruction) complete`)

// carryTrafficThroughGateway applies the gateway-api module to a cluster whose
// controller is Traefik. That has no UDPRoute, so only the API server sees one.
func carryTrafficThroughGateway(t *testing.T, cluster testbed.Kubernetes) {
	t.Helper()
	cluster.InstallGatewayAPI(t)
	subnet := testbed.NewSubnet(t)
	for _, port := range []int{8079, 8080, 9000} {
		trafficServe(t, []string{subnet.Host(2), subnet.Host(3), subnet.Host(4), subnet.Host(5)}, port)
	}
	const class = "{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: traefik}, spec: {controllerName: traefik.io/gateway-controller}}"
	trafficAwait(t, []string{"<nil>"}, func() []string { // A new kind takes a moment to be served.
		return []string{fmt.Sprint(cluster.Request(http.MethodPost, gatewayPath+"gatewayclasses", class, nil))}
	})
	testbed.StartTraefik(t, cluster, subnet, 8079, 8080, 9000)

	w := trafficWorkspace(t, testbed.Terraform, changingServices+fmt.Sprintf(gatewayConfig, cluster.Host, cluster.Token, cluster.CAFile),
		"TF_VAR_subnet="+string(testbed.EndpointSubnet))
	w.Apply()
	awaitHosts(t, subnet, 8080, 3, 4)
	expectUDPRoute(t, cluster)

	var added []string
	for _, port := range []int{8079, 9000} {
		added = append(added,
			fmt.Sprintf(`kubernetes_manifest.route["tcp/%d"]`, port),
			fmt.Sprintf(`kubernetes_service_v1.this["tcp/%d"]`, port),
			fmt.Sprintf(`kubernetes_manifest.slice["tcp/%d %[1]d"]`, port))
	}
	expectOnly := func(action string, result testbed.Result) {
		t.Helper()
		var got []string
		for _, match := range changeInModule.FindAllStringSubmatch(result.Output, -1) {
			got = append(got, match[2]+" "+match[1])
		}
		want := slices.Concat(prefixed(action, added), prefixed("Modifications", []string{"kubernetes_manifest.gateway", `kubernetes_manifest.slice["tcp/8080 8080"]`}))
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("the changes (-want +got):\n%s\n%s", diff, result.Output)
		}
	}

	keepAsking(t, subnet.Host(9), testbed.Address(subnet.Host(1), 8080))
	expectOnly("Creation", w.Apply(`-var=with=["address", "app", "port", "service"]`))
	for _, port := range []int{8079, 8080, 9000} {
		awaitHosts(t, subnet, port, 2, 3, 4, 5)
	}
	expectOnly("Destruction", w.Apply())
	awaitHosts(t, subnet, 8080, 3, 4)
}

// expectUDPRoute follows the references from the Gateway's UDP listener to its backend.
func expectUDPRoute(t *testing.T, cluster testbed.Kubernetes) {
	t.Helper()
	type port struct {
		Name, Protocol string
		Port           int
	}
	var (
		gateway struct{ Spec struct{ Listeners []port } }
		route   struct {
			Spec struct {
				ParentRefs []struct{ Name, SectionName string }
				Rules      []struct{ BackendRefs []port }
			}
		}
		service   struct{ Spec struct{ Ports []port } }
		endpoints struct {
			Items []struct {
				Ports     []port
				Endpoints []struct{ Addresses []string }
			}
		}
	)
	for path, into := range map[string]any{
		gatewayPath + "namespaces/default/gateways/edge":                                                &gateway,
		gatewayPath + "namespaces/default/udproutes/edge-udp-53":                                        &route,
		"/api/v1/namespaces/default/services/edge-udp-53":                                               &service,
		"/apis/discovery.k8s.io/v1/endpointslices?labelSelector=kubernetes.io/service-name=edge-udp-53": &endpoints,
	} {
		if err := cluster.Request(http.MethodGet, path, "", into); err != nil {
			t.Fatal(err)
		}
	}
	got := fmt.Sprint(gateway.Spec.Listeners, route.Spec.ParentRefs, route.Spec.Rules, service.Spec.Ports, endpoints.Items)
	const want = "[{tcp-8080 TCP 8080} {udp-53 UDP 53}] [{edge udp-53}] [{[{edge-udp-53  53}]}] [{traffic UDP 53}] [{[{traffic UDP 5353}] [{[192.0.2.9]}]}]"
	if got != want {
		t.Errorf("the cluster has\n%s, want\n%s", got, want)
	}
}
