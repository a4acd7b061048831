package inuse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/inuse"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

func expectRead(t *testing.T, text string, want ...string) {
	t.Helper()
	sightings, err := inuse.Read([]byte(text))
	var got []string
	for _, s := range sightings {
		got = append(got, fmt.Sprintf("%d/%s %v %s", s.Port, s.Protocols, s.Addresses, s.By))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("read %q, %v\nwant %q", got, err, want)
	}
}

func TestKubernetes(t *testing.T) {
	expectRead(t, `{"kind": "List", "items": [
		{"kind": "Service", "metadata": {"name": "inner", "namespace": "a"}, "spec": {"type": "ClusterIP", "ports": [{"port": 80}]}},
		{"kind": "Service", "metadata": {"name": "dns", "namespace": "a"}, "spec": {"type": "LoadBalancer", "selector": {"app": "none"},
			"externalTrafficPolicy": "Local", "healthCheckNodePort": 30002, "ports": [{"port": 53, "protocol": "UDP", "nodePort": 30001, "targetPort": "dns"}]}},
		{"kind": "Pod", "metadata": {"name": "web", "namespace": "a"}, "status": {"phase": "Running", "hostIP": "10.0.0.5"}, "spec": {"nodeName": "Node-5",
			"containers": [{"ports": [{"containerPort": 80, "hostPort": 8080}, {"containerPort": 81}], "readinessProbe": {"tcpSocket": {"port": "missing"}}}]}},
		{"kind": "Pod", "metadata": {"name": "agent", "namespace": "a"}, "spec": {"hostNetwork": true, "containers": [{"ports": [{"containerPort": 9100}]}]}},
		{"kind": "Pod", "metadata": {"name": "done", "namespace": "a"}, "status": {"phase": "Succeeded"}, "spec": {"containers": [{"ports": [{"containerPort": 1, "hostPort": 1}]}]}}
	]}`, "30002/tcp [] Service a/dns", "30001/udp [] Service a/dns", "8080/tcp [10.0.0.5 node-5] Pod a/web", "9100/tcp [] Pod a/agent")
}

func TestSeveralRepliesInJSONOrYAML(t *testing.T) {
	const asJSON = `{"kind": "List", "items": [{"kind": "Service", "metadata": {"name": "s", "namespace": "a"}, "spec": {"type": "NodePort", "ports": [{"port": 80, "nodePort": %d}]}}]}`
	const asYAML = `apiVersion: v1
items:
- kind: Service
  metadata: {name: s, namespace: a, creationTimestamp: 2026-01-01T00:00:00Z}
  spec:
    ports:
    - {nodePort: %d, port: 80}
    type: NodePort
kind: List
`
	for _, form := range []string{asJSON + asJSON, "// Saved.\n[" + asJSON + "," + asJSON + ",]", asJSON + "\r\n\ufeff" + asJSON, asYAML + asYAML, "---\n" + asYAML + "---\n" + asYAML + "---\n"} {
		expectRead(t, fmt.Sprintf(form, 30001, 30002), "30001/tcp [] Service a/s", "30002/tcp [] Service a/s")
	}
}

func TestClusterLargerThanTheManifestReadersLimit(t *testing.T) {
	pod := `{"metadata": {"name": "p", "annotations": {"a": "` + strings.Repeat("x", 100_000) + `"}}, "spec": {"containers": [{}]}},`
	last := `{"metadata": {"name": "last", "namespace": "a"}, "spec": {"containers": [{"ports": [{"containerPort": 1, "hostPort": 2}]}]}}`
	expectRead(t, `{"kind": "PodList", "items": [`+strings.Repeat(pod, 200)+last+`]}`, "2/tcp [] Pod a/last")
}

func TestYAMLOverItsLimitIsRefused(t *testing.T) {
	_, err := inuse.Read([]byte("kind: List\n#" + strings.Repeat("x", 32<<20)))
	if err == nil || !strings.Contains(err.Error(), "-o json") {
		t.Errorf("the error is %v", err)
	}
}

func TestMarathon(t *testing.T) {
	const app = `"id": "/web", "networks": [{"mode": "container/bridge"}],
		"container": {"portMappings": [{"containerPort": 80, "hostPort": 31000, "servicePort": 10000}, {"containerPort": 81, "hostPort": 0, "servicePort": 10001}]}`
	servicePorts := []string{"10000/tcp [] Marathon app /web", "10001/tcp [] Marathon app /web"}
	expectRead(t, `{"app": {`+app+`}}`, append(servicePorts, "31000/tcp [] Marathon app /web")...)
	expectRead(t, `{"apps": [{`+app+`, "tasks": []}]}`, servicePorts...)
	expectRead(t, `{"apps": [{`+app+`, "tasks": [{"host": "10.0.0.5", "ports": [31000, 31777]}]}]}`,
		append(servicePorts, "31000/ [10.0.0.5] Marathon app /web", "31777/ [10.0.0.5] Marathon app /web")...)
	expectRead(t, `{"id": "/", "apps": [], "groups": [{"groups": [{"apps": [{`+app+`, "tasks": []}],
		"pods": [{"id": "/pod", "containers": [{"endpoints": [{"name": "e", "hostPort": 31001}]}]}]}]}]}`, append(servicePorts, "31001/tcp [] Marathon app /pod")...)
}

func TestNomad(t *testing.T) {
	expectRead(t, `[
		{"Name": "web.g[0]", "Namespace": "a", "NodeName": "n1", "ClientStatus": "running", "AllocatedResources": {
			"Shared": {"Ports": [{"Value": 20001, "To": 80, "HostIP": "10.0.0.5"}], "Networks": [{"IP": "10.0.0.5", "DynamicPorts": [{"Value": 20001}]}]},
			"Tasks": {"old": {"Networks": [{"IP": "10.0.0.5", "ReservedPorts": [{"Value": 443}]}]}}}},
		{"Name": "web.g[0]", "ClientStatus": "complete", "AllocatedResources": {"Shared": {"Ports": [{"Value": 20002}]}}}
	]`, "20001/ [10.0.0.5 n1] Nomad allocation a/web.g[0]", "443/ [10.0.0.5 n1] Nomad allocation a/web.g[0]")
}

func TestSockets(t *testing.T) {
	expectRead(t, "Netid State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process\r\n"+`
udp   UNCONN 0      0      127.0.0.53%lo:53        0.0.0.0:*
udp   UNCONN 0      0      [fe80::1]%eth0:546         [::]:*
tcp   LISTEN 0      128             [::]:22            [::]:*    users:(("sshd",pid=7,fd=4))
tcp   ESTAB  0      0           10.0.0.5:40000     10.0.0.6:443
LISTEN 0 4096 *:9100 *:*
UNCONN 0 0 *:123 *:*`,
		"53/udp [] socket on 127.0.0.53%lo", "546/udp [] socket on [fe80::1]%eth0", "22/tcp [] sshd on [::]", "9100/tcp [] socket on *", "123/udp [] socket on *")
	expectRead(t, "LISTEN 0 1 *:1 *:*\rLISTEN 0 1 *:2 *:*", "1/tcp [] socket on *", "2/tcp [] socket on *")
}

func TestNetstat(t *testing.T) {
	expectRead(t, `(Not all processes could be identified, non-owned process info
 will not be shown, you would have to be root to see it all.)
Active Internet connections (servers and established)
Proto Recv-Q Send-Q Local Address   Foreign Address  State        PID/Program name
tcp        0      0 0.0.0.0:80      0.0.0.0:*        LISTEN       12/nginx: master
tcp        0      0 10.0.0.5:40000  10.0.0.6:443     ESTABLISHED  -
tcp6       0      0 :::22           :::*             LISTEN       -
udp        0      0 127.0.0.1:53    0.0.0.0:*                     13/dnsmasq
raw6       0      0 :::58           :::*             7            -
Active UNIX domain sockets (servers and established)
Proto RefCnt Flags       Type       State         I-Node   Path
unix  2      [ ACC ]     STREAM     LISTENING     1234     /run/a.sock`,
		"80/tcp [] nginx on 0.0.0.0", "22/tcp [] socket on ::", "53/udp [] dnsmasq on 127.0.0.1")
	expectRead(t, "tcp46 0 0 *.22 *.* LISTEN\nudp4 0 0 10.0.0.5.123 *.*\ntcp4 0 0 10.0.0.5.22 10.0.0.6.50000 ESTABLISHED",
		"22/tcp [] socket on *", "123/udp [] socket on 10.0.0.5")
	expectRead(t, "Active Connections\r\n\r\n  Proto  Local Address  Foreign Address  State\r\n  TCP  0.0.0.0:135  0.0.0.0:0  LISTENING\r\n  UDP  [::]:500  *:*\r\n",
		"135/tcp [] socket on 0.0.0.0", "500/udp [] socket on [::]")
}

// poolWith returns a pool of 100-199 in which a host has claimed 100 and 101 for TCP, and a spare 102.
func poolWith(host string, uniquePer ...string) *ledger.Snapshot {
	pool, _ := allocator.NewPool("the pool", allocator.Definition{Ports: "100-199", Static: "190", Exclude: "199", UniquePer: uniquePer})
	claim := &ledger.Claim{}
	claim.Addresses = []string{host}
	return &ledger.Snapshot{Pool: pool, Allocations: []ledger.Allocation{
		{Port: ledger.Port{Name: "http", Block: ports.Between(100, 101), Protocols: ports.TCP}, Claim: claim},
		{Port: ledger.Port{Block: ports.One(102)}, Claim: claim},
	}}
}

func TestSocketsOfSeveralHosts(t *testing.T) {
	const claimed, stray = "tcp LISTEN 0 1 *:100 *:*\n", "LISTEN 0 1 *:150 *:*\n"
	var forms []string
	for _, heading := range []string{"HOST", "HOST:", "== HOST ==", "# Host: HOST", "[HOST]", "root@HOST", "\x1b[0;33mHOST | CHANGED | rc=0 >>\x1b[0m", "----\nHOST\n----"} {
		forms = append(forms, heading+"\n"+claimed+stray)
	}
	for _, prefix := range []string{"HOST: ", "HOST ", "HOST\t\u00a0", "HOST | ", "[HOST] "} {
		forms = append(forms, prefix+"Netid State Recv-Q\n"+prefix+claimed+prefix+stray)
	}
	for _, form := range forms {
		for _, names := range [][2]string{{"10.0.0.1", "10.0.0.2"}, {"fd00::1", "fd00::2"}, {"web-1.example", "web-2.example"}} {
			first, second := names[0], names[1]
			sightings, err := inuse.Read([]byte(strings.ReplaceAll(form, "HOST", strings.ToUpper(first)) + strings.ReplaceAll(form, "HOST", second)))
			if err != nil {
				t.Fatalf("%q: %v", form, err)
			}
			expect := func(pool *ledger.Snapshot, host []string, want string) {
				t.Helper()
				c := inuse.Compare(pool, sightings, host)
				parts := []string{fmt.Sprint(c.HostUnknown)}
				for _, s := range c.Unclaimed {
					parts = append(parts, fmt.Sprint(s.Port, s.Addresses))
				}
				got := strings.Join(parts, " ")
				if want = strings.NewReplacer("A", first, "B", second).Replace(want); got != want {
					t.Errorf("%q: got %s, want %s", form, got, want)
				}
			}
			expect(poolWith(first), nil, "false 150 [A B]")
			expect(poolWith(first, "address"), nil, "false 100 [B] 150 [A B]")
			expect(poolWith(first, "address"), []string{first}, "false 150 [A]")
			// The pool knows its hosts by other names.
			expect(poolWith("zone", "address"), nil, "true 150 [A B]")
			expect(poolWith("zone", "address"), []string{"zone"}, "false 150 [A B zone]")
			expect(poolWith("zone", "address"), []string{first, "zone"}, "false 150 [A zone]")
		}
	}
}

func TestWhatCannotShowPortsInUseIsRefused(t *testing.T) {
	const service = `{"kind": "Service", "metadata": {"name": "s"}}`
	for text, want := range map[string]string{
		"\n": "lists nothing",
		"[]": "lists nothing",
		service + `{"kind": "List", "items": []}`:                                 "lists nothing",
		"apiVersion: v1\nitems: []\nkind: List":                                   "lists nothing",
		`{"apps": [], "groups": [{"apps": []}]}`:                                  "lists nothing",
		"Netid State Recv-Q\ntcp ESTAB 0 0 10.0.0.5:40000 10.0.0.6:443":           "no listening socket",
		"a\nb\nLISTEN 0 1 *:1 *:*":                                                `no listening socket for the host "a"`,
		"LISTEN 0 1 *:1 *:*\nb | FAILED | rc=127 >>":                              `line 2: "b | FAILED`,
		"LISTEN 0 1 *:1 *:*\nb: ssh: connect to host b port 22: No route to host": "line 2",
		"LISTEN 0 1 *:1 *:*\ntcp LISTEN 0 1 *:22":                                 "line 2",
		`a | CHANGED | rc=0 | (stdout) LISTEN 0 1 *:1 *:*\nLISTEN 0 1 *:2 *:*`:    "line 1",
		"kind: List\nitems: [":                                                    "cut short",
		`{"kind": "Status", "status": "Failure", "message": "forbidden"}`:         `an error in place of a reply: "forbidden"`,
		"tcp LISTEN 0 1 0.0.0.0:ssh 0.0.0.0:*":                                    "with -n",
		`{"kind": "List", "items": [`:                                             "cut short",
		`{"kind": "Deployment"}`:                                                  `has a Kubernetes "Deployment"`,
		`{"version": 4, "resources": []}`:                                         "something other than",
		`[{"ID": "job", "Status": "running"}]`:                                    "something other than",
		`[{"ClientStatus": "running"}]`:                                           "resources=true",
		`{"apps": [{"id": "/a", "ports": [-1]}]}`:                                 "has Marathon app /a, which cannot be read",
	} {
		if _, err := inuse.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %q", text, err, want)
		}
	}
}

func TestCompareGoesByThePoolsRule(t *testing.T) {
	const a, b = "10.0.0.1", "10.0.0.2"
	seen := func(port int, protocols ports.Protocols, addresses ...string) inuse.Sighting {
		return inuse.Sighting{Port: port, Use: allocator.Use{Protocols: protocols, Addresses: addresses}}
	}
	both := []string{"address", "protocol"}
	for name, c := range map[string]struct {
		uniquePer, host []string
		sighting        inuse.Sighting
		unclaimed       bool
		unused          int
	}{
		"claimed":                 {both, nil, seen(101, ports.TCP, a), false, 0},
		"free":                    {nil, nil, seen(150, ports.TCP), true, 1},
		"static":                  {nil, nil, seen(190, ports.TCP), true, 1},
		"excluded":                {nil, nil, seen(199, ports.TCP), false, 1},
		"outside":                 {nil, nil, seen(22, ports.TCP), false, 1},
		"flat pool":               {nil, nil, seen(100, ports.UDP, b), false, 0},
		"another address":         {both, nil, seen(100, ports.TCP, b), true, 1},
		"one of a host's names":   {both, nil, seen(100, ports.TCP, a, "node-1"), false, 0},
		"another protocol":        {both, nil, seen(100, ports.UDP, a), true, 1},
		"one protocol too many":   {both, nil, seen(100, ports.TCP|ports.UDP, a), true, 0},
		"unknown use":             {both, nil, seen(100, 0), false, 0},
		"sockets of another host": {both, []string{b}, seen(100, ports.TCP), true, 0},
		"not on the host":         {both, []string{a}, seen(150, ports.TCP, b), false, 1},
	} {
		got := inuse.Compare(poolWith(a, c.uniquePer...), []inuse.Sighting{c.sighting}, c.host)
		if got.Numbers().Has(c.sighting.Port) != c.unclaimed || len(got.Unused) != c.unused {
			t.Errorf("%s: %d unclaimed and %d unused, want %v and %d", name, len(got.Unclaimed), len(got.Unused), c.unclaimed, c.unused)
		}
	}
}
