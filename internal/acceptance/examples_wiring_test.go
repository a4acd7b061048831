package acceptance_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestKubernetesExamples(t *testing.T) {
	t.Parallel()
	testbed.NeedProvider(t, "hashicorp/kubernetes")
	cluster := testbed.StartKubernetes(t)
	t.Run("a new cluster", func(t *testing.T) { planNodePorts(t, cluster) })
	t.Run("a live cluster", func(t *testing.T) { adoptLiveCluster(t, cluster) })
	t.Run("a gateway", func(t *testing.T) { carryTrafficThroughGateway(t, cluster) })
}

// planNodePorts applies the node port example, and leaves the cluster as it was.
func planNodePorts(t *testing.T, cluster testbed.Kubernetes) {
	t.Helper()
	w := testbed.Example(t, testbed.Terraform, "kubernetes-node-ports",
		"TF_VAR_host="+cluster.Host, "TF_VAR_token="+cluster.Token, "TF_VAR_ca_file="+cluster.CAFile)
	planned := wiringApply[map[string]int](t, w, "node_ports")
	w.ExpectNoChanges()

	type port struct {
		Protocol             string
		TargetPort, NodePort int
	}
	var ours, other struct{ Spec struct{ Ports []port } }
	const services = "/api/v1/namespaces/default/services"
	if err := cluster.Request(http.MethodGet, services+"/dns", "", &ours); err != nil {
		t.Fatal(err)
	}
	want := []port{{"TCP", 5353, planned["dns"]}, {"UDP", 5353, planned["dns"]}, {"TCP", 9153, planned["metrics"]}}
	if !slices.Equal(ours.Spec.Ports, want) {
		t.Errorf("the cluster has %v, want %v", ours.Spec.Ports, want)
	}

	// The cluster's own picks stay out of the pool.
	var ports []string
	for n := 1; n <= 300; n++ {
		ports = append(ports, fmt.Sprintf("{name: p%d, port: %[1]d}", n))
	}
	manifest := "{metadata: {name: other}, spec: {type: NodePort, ports: [" + strings.Join(ports, ", ") + "]}}"
	if err := cluster.Request(http.MethodPost, services, manifest, &other); err != nil {
		t.Fatal(err)
	}
	if lowest := slices.MinFunc(other.Spec.Ports, func(x, y port) int { return x.NodePort - y.NodePort }); lowest.NodePort <= 30085 {
		t.Errorf("the cluster picked %d", lowest.NodePort)
	}

	for _, name := range []string{"dns", "other"} {
		if err := cluster.Request(http.MethodDelete, services+"/"+name, "", nil); err != nil {
			t.Fatal(err)
		}
	}
}

func TestConsulExampleServesItsPlannedPortsInDNS(t *testing.T) {
	t.Parallel()
	testbed.NeedProvider(t, "hashicorp/local")
	agent, host := testbed.StartConsul(t), testbed.NewSubnet(t).Host(2)
	w := testbed.Example(t, testbed.Terraform, "consul", "TF_VAR_agent="+agent.HTTP, "TF_VAR_address="+host,
		"PATH="+filepath.Dir(testbed.Program(t, "consul"))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	planned := wiringApply[map[string]int](t, w, "host_ports")
	w.ExpectNoChanges()

	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, agent.DNS)
	}}
	lookUp := func() (found []string) {
		for _, name := range []string{"http", "metrics"} {
			_, records, _ := resolver.LookupSRV(t.Context(), "", "", name+".web.service.consul.") // An unhealthy port has no name.
			for _, record := range records {
				found = append(found, testbed.Address(name, int(record.Port)))
			}
		}
		return found
	}
	var healthy []string
	for _, name := range []string{"http", "metrics"} {
		testbed.StartBackend(t, testbed.Address(host, planned[name]))
		healthy = append(healthy, testbed.Address(name, planned[name]))
		trafficAwait(t, healthy, lookUp)
	}
	w.Must("destroy", "-auto-approve")
	trafficAwait(t, nil, lookUp)
}

func TestNomadExampleRendersAValidConnectJob(t *testing.T) {
	t.Parallel()
	agent := testbed.StartNomad(t)
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.Example(t, cli, "nomad-connect", "TF_VAR_image=api")
		job := wiringApply[string](t, w, "job")
		validate := agent.Command("job", "validate", "-")
		validate.Stdin = strings.NewReader(job)
		if output, err := validate.CombinedOutput(); err != nil || !strings.Contains(string(output), "validation successful") {
			t.Errorf("%v\n%s\n%s", err, output, job)
		}

		var ports map[string]int
		w.Output("host_ports", &ports)
		w.Expect(testbed.Result{Output: job},
			fmt.Sprintf(`port "http-proxy" { static = %d`, ports["http-proxy"]),
			fmt.Sprintf(`port "connect-proxy-api" { to = %d }`, ports["http-proxy"]),
			fmt.Sprintf(`port "ready-check" { static = %d`, ports["ready-check"]),
			fmt.Sprintf(`local_service_port = %d`, ports["http"]),
			fmt.Sprintf(`local_path_port = %d listener_port = "ready-check"`, ports["http"]),
			fmt.Sprintf(`PORT_HTTP = "%d"`, ports["http"]))
	})
}
