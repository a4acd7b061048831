package testbed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const gatewayAPIModule = "sigs.k8s.io/gateway-api@v1.6.3"

// gatewayAPIChannels gives the release channel of each kind that Traefik or a test needs.
// Traefik reads TCPRoute as v1alpha2, which only the experimental channel serves.
var gatewayAPIChannels = map[string]string{
	"gatewayclasses": "standard", "gateways": "standard", "referencegrants": "standard", "backendtlspolicies": "standard",
	"httproutes": "standard", "grpcroutes": "standard", "tlsroutes": "standard", "udproutes": "standard",
	"tcproutes": "experimental",
}

// InstallGatewayAPI adds the Gateway API's own definitions to the cluster.
func (k Kubernetes) InstallGatewayAPI(t testing.TB) {
	t.Helper()
	download := exec.Command("go", "mod", "download", "-json", gatewayAPIModule)
	download.Dir = t.TempDir() // In the checkout, it would add to go.sum.
	output, err := download.Output()
	if err != nil {
		Skip(t, "%s cannot be downloaded: %v %s", gatewayAPIModule, err, output)
	}
	var module struct{ Dir string }
	must(t, json.Unmarshal(output, &module))

	for kind, channel := range gatewayAPIChannels {
		definition, err := os.ReadFile(filepath.Join(module.Dir, "config", "crd", channel, "gateway.networking.k8s.io_"+kind+".yaml"))
		must(t, err)
		must(t, k.Request(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", string(definition), nil))
	}
}

// EndpointSubnet is what a test gives Kubernetes as the addresses of backends,
// since it refuses loopback ones. Traefik sees them as the test's own subnet.
const EndpointSubnet Subnet = "192.0.2."

// StartTraefik runs Traefik as the cluster's Gateway controller until the test
// ends. It listens on some TCP ports of the subnet's first host.
func StartTraefik(t testing.TB, cluster Kubernetes, subnet Subnet, ports ...int) {
	t.Helper()
	view := httptest.NewServer(loopbackView{cluster, subnet})
	t.Cleanup(view.Close)

	ping := Address("127.0.0.1", FreePort(t))
	traefik := exec.Command(Program(t, "traefik"),
		"--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
		"--ping", "--entryPoints.traefik.address="+ping, "--providers.providersThrottleDuration=100ms",
		"--providers.kubernetesGateway.experimentalChannel", "--providers.kubernetesGateway.endpoint="+view.URL)
	for _, port := range ports {
		traefik.Args = append(traefik.Args, fmt.Sprintf("--entryPoints.port%d.address=%s", port, Address(subnet.Host(1), port)))
	}
	// With nothing inherited, it can find no other cluster or configuration.
	traefik.Dir = t.TempDir()
	traefik.Env = []string{"HOME=" + traefik.Dir}
	Serve(t, traefik, func() error {
		return exchange(http.DefaultClient, http.MethodGet, "http://"+ping+"/ping", nil, "", nil)
	})
}

// loopbackView is a cluster's API, with a loopback subnet in place of EndpointSubnet.
type loopbackView struct {
	cluster Kubernetes
	subnet  Subnet
}

func (v loopbackView) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := v.forward(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer reply.Body.Close()
	w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
	w.WriteHeader(reply.StatusCode)
	// A watch sends one line for each event, and never ends.
	for lines := bufio.NewReader(reply.Body); err == nil; {
		_ = http.NewResponseController(w).Flush() // The client notices a lost reply.
		var line []byte
		line, err = lines.ReadBytes('\n')
		_, _ = w.Write(bytes.ReplaceAll(line, []byte(EndpointSubnet), []byte(v.subnet)))
	}
}

// forward asks for JSON alone, so that no address can pass unchanged in another encoding.
func (v loopbackView) forward(r *http.Request) (*http.Response, error) {
	client, err := v.cluster.client()
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(r.Context(), r.Method, v.cluster.Host+r.RequestURI, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + v.cluster.Token},
		"Accept":        {"application/json"},
		"Content-Type":  r.Header["Content-Type"],
	}
	return client.Do(request)
}
