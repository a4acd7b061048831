package acceptance_test

import (
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func parallelLab(t *testing.T, cli testbed.CLI) lab {
	t.Helper()
	t.Parallel()
	return newLab(t, cli)
}

func TestRedisClusterGetsItsPortAndThatPortPlus10000(t *testing.T) {
	l := parallelLab(t, testbed.Terraform)
	l.site(poolBlock("7000-7002,17000-17002", `static = "17000-17002"`, lowest),
		appBlock("others", "a = { host_port = 7000 }, b = { host_port = 17001 }", ownPool)).Apply()

	const cluster = `client = {}, bus = { follows = "client", offset = 10000 }`
	s := l.site(appBlock("redis", cluster, sharedPool))
	s.expect(s.deliver(), numbers{"redis.client": 7002, "redis.bus": 17002})
	s.set(appBlock("redis", cluster, sharedPool), serviceBlock("second", cluster, sharedPool)).
		Refuses("plan", `"bus" needs a free port of its role at offset 10000 from "client"`)
}

func TestRTPStartsOnAnEvenPort(t *testing.T) {
	s := parallelLab(t, testbed.Terraform).site(examples(t, "resources/portplan_app/resource.tf")[0],
		serviceBlock("voice", `sip = {}, rtp = { size = 8, align = 8, protocol = "udp" }`, ownPool, "contiguous = true", "depends_on = [portplan_app.web]"))
	if got := s.deliver(); got["web.rtp"] != 31900 || got["voice.rtp"]%8 != 0 || got["voice.sip"] != got["voice.rtp"]+8 {
		t.Errorf("the ports are %v", got)
	}
}

func TestBlocksGrowAsFarAsMaxSize(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		clusters := func(keys string) []string {
			return []string{
				poolBlock("9000-9999"), serviceBlock("red", "brokers = { "+keys+" }", ownPool),
				appBlock("blue", "brokers = { "+keys+" }", ownPool, "depends_on = [portplan_service.red]"),
				`data "portplan_pool" "nodes" {
				   name       = "nodes"
				   depends_on = [portplan_app.blue]
				 }
				 output "sizes" { value = "${data.portplan_pool.nodes.used} owned, ${portplan_service.red.listeners.brokers.size} used" }`,
			}
		}
		placed := numbers{"red.brokers": 9980, "blue.brokers": 9960}
		s := newLab(t, cli).site()
		for _, step := range []struct{ keys, sizes string }{
			{"size = 6, max_size = 20", "40 owned, 6 used"},
			{"size = 9, max_size = 20", "40 owned, 9 used"},
			{"size = 9", "18 owned, 9 used"},
			{"size = 9, max_size = 12", "24 owned, 9 used"},
		} {
			s.Expect(s.set(clusters(step.keys)...).Apply(), step.sizes)
			s.expect(s.applied(), placed)
		}
		s.expectQuiet()

		const hint = "A block that is placed with max_size can always grow that far"
		s.set(clusters("size = 21")...).Refuses("plan", "10000 for ports.brokers: outside its ports", hint)
		s.set(append(clusters("size = 9")[:2], appBlock("blue", "brokers = { max_size = 21 }", ownPool))...).
			Refuses("plan", "Block cannot grow", `port 9980 belongs to service "red"`, hint)
	})
}

func TestGameServerTakesPlayAndConsolePortsFromDifferentRanges(t *testing.T) {
	s := parallelLab(t, testbed.OpenTofu).site(
		poolBlock("25565-25574,25600-25609", `roles = { play = "25565-25574", admin = "25600-25609" }`, lowest),
		appBlock("game", `play = {}, console = { role = "admin" }`, ownPool, `roles = ["play"]`))
	s.expect(s.deliver(), numbers{"game.play": 25565, "game.console": 25600})
}

func TestPicksAvoidEphemeralPortsAndThoseThatBrowsersRefuse(t *testing.T) {
	pool := poolBlock("10079-10081,32767-32768")
	s := parallelLab(t, testbed.Terraform).site(pool, serviceBlock("web", "a = {}, b = {}, c = {}", ownPool))
	for name, number := range s.apply() {
		if number == 10080 || number == 32768 {
			t.Errorf("%s got %d", name, number)
		}
	}
	// They are still given out, last.
	got := s.set(pool, serviceBlock("web", "a = {}, b = {}, c = {}, d = {}, e = {}", ownPool)).plan()
	if got["web.d"] != 32768 || got["web.e"] != 10080 {
		t.Errorf("the ports are %v", got)
	}
}

// Kubernetes lets a Service's only port go unnamed, and needs names once there are two.
func TestKubernetesServiceKeepsItsNodePortWhenItGainsASecond(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  type: NodePort\n  ports: %s\n"
	s := parallelLab(t, testbed.Terraform).site(poolBlock("30000-30999"), `
resource "portplan_service" "web" {
  name  = "web"
  pool  = portplan_pool.nodes.name
  ports = provider::portplan::from_kubernetes(file("web.yaml")).services["default/web/nodeport"].ports
}`)
	s.Write("web.yaml", fmt.Sprintf(manifest, "[{port: 80, targetPort: 8080}]"))
	live := s.apply()["web.tcp-80"]

	s.Write("web.yaml", fmt.Sprintf(manifest, "[{name: admin, port: 81}, {name: http, port: 80, targetPort: 8080}]"))
	if got := s.deliver(); live == 0 || got["web.http"] != live || len(got) != 2 {
		t.Errorf("the node port was %d, and the ports are %v", live, got)
	}
}

func TestAnUnclearRenameGivesThePinThatKeepsTheNumber(t *testing.T) {
	pool := poolBlock("100-109", lowest)
	wired := func(ports string) string {
		return pool + appBlock("web", ports, ownPool) +
			block(`resource "portplan_service" "front"`, []string{`name = "front"`, ownPool, "apps = [portplan_app.web]"})
	}
	s := parallelLab(t, testbed.Terraform).site(wired("old = {}"))
	s.expect(s.apply(), numbers{"web.old": 100, "front.old": 101})

	for _, ports := range []string{"admin = {}, http = {}", "http = { container_port = 80 }"} {
		s.Expect(s.set(wired(ports)).Must("plan"), "Renamed port may change its number", `host_port = 100 for the former "old"`)
	}
	if got := s.set(wired("admin = {}, http = { host_port = 100 }")).deliver(); got["web.http"] != 100 || got["front.http"] != 101 {
		t.Errorf("the ports are %v", got)
	}
}

func TestAPinnedPortIsRenamedWhileItsPoolIsMissing(t *testing.T) {
	l := parallelLab(t, testbed.Terraform)
	platform := l.platform("100-109")
	s := l.site(appBlock("web", "old = { host_port = 105 }", sharedPool))
	s.Apply()
	platform.Must("destroy", "-auto-approve")
	s.expect(s.set(appBlock("web", "new = { host_port = 105 }", sharedPool)).apply(), numbers{"web.new": 105})
}

func TestBadShapesAndHandWrittenAppsFailInThePlan(t *testing.T) {
	handWritten := func(name, port string) string {
		return serviceBlock(name, "m = {}", ownPool, fmt.Sprintf(`apps = [{ name = %q, mappings = { m = {
			container_port = 80, host_port = %s, size = 1, protocol = "tcp", role = null, bind = "all", sidecar = false } } }]`, name, port))
	}
	s := parallelLab(t, testbed.Terraform).site(
		poolBlock("100-199", `roles = { admin = "190-199" }`),
		block(`resource "portplan_pool" "typo"`, []string{`name = "typo"`, `ports = "1"`, `unique_per = ["addresses"]`}),
		appBlock("cycle", `a = { follows = "b", offset = 1 }, b = { follows = "a", offset = 1 }`, ownPool),
		appBlock("far", `a = { host_port = 100 }, b = { follows = "a", offset = 65500 }`, ownPool),
		serviceBlock("odd", "rtp = { port = 101, align = 2 }", ownPool),
	)
	s.Refuses("plan", `Did you mean "address"?`,
		"Ports follow each other", "ports.b follows \"a\" with offset 65500, which gives 65600", "ports.rtp (101) does not start at a multiple of 2")
	s.set(poolBlock("100-199", `roles = { admin = "190-199" }`), appBlock("typo", `console = { role = "admn" }`, ownPool),
		handWritten("negative", "-5"), handWritten("fraction", "80.5"), handWritten("large", "70000"),
	).Refuses("plan", `Role "admn" is not in pool "nodes"`, `Did you mean "admin"?`,
		"mappings.m.host_port is -5", "mappings.m.host_port is 80.5", "mappings.m.host_port is 70000")
}
