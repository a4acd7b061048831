package acceptance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func newLab(t *testing.T, cli testbed.CLI) lab {
	t.Helper()
	store := testbed.StartStore(t, "sqlite")
	return lab{T: t, cli: cli, store: store, ledger: store.NewLedger(t)}
}

// examples returns the text of the example files that match a pattern.
func examples(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testbed.Root(), "examples", pattern))
	if len(paths) == 0 {
		t.Fatalf("no example matches %s", pattern)
	}
	texts := make([]string, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = string(text)
	}
	return texts
}

func TestDemo(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		demo := exec.Command("make", "demo", "CLI="+testbed.Program(t, string(cli)))
		demo.Dir = testbed.Root()
		output, err := demo.CombinedOutput()
		for _, want := range []string{`terraform_data.firewall_rule["31379"] will be created`, ":80 -> 127.0.0.5:31379"} {
			if err != nil || !strings.Contains(string(output), want) {
				t.Fatalf("the demo (%v) does not show %s:\n%s", err, want, output)
			}
		}
	})
}

func TestGettingStarted(t *testing.T) {
	t.Parallel()
	w := testbed.Example(t, testbed.Terraform, "provider")
	w.Expect(w.Must("plan"), "+ http_port = 31379")

	s := site{testbed.Example(t, testbed.Terraform, "getting-started"), t}
	s.Expect(s.Must("plan"), `+ name = "vm-7/ssh" + pool = "edge" + port = 2240`)
}

func TestResourceExamples(t *testing.T) {
	t.Parallel()
	testbed.NeedQuery(t)
	for kind, poolImport := range map[string]string{"pool": "", "app": importBlock("portplan_pool.nodes", "nodes"), "service": importBlock("portplan_pool.edge", "edge")} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			l, folder := newLab(t, testbed.Terraform), "resources/portplan_"+kind
			config := examples(t, folder+"/resource.tf")[0]
			ports := l.site(config).apply()

			for _, importer := range examples(t, folder+"/import-by-*.tf") {
				s := l.site(config, poolImport, importer)
				s.expect(s.apply(), ports)
			}
			s := l.site(config, poolImport)
			s.Must(strings.Fields(examples(t, folder+"/import.sh")[0])[1:]...)
			s.expect(s.apply(), ports)
		})
	}
	t.Run("port", func(t *testing.T) {
		t.Parallel()
		l, folder := newLab(t, testbed.Terraform), "resources/portplan_port"
		config := examples(t, folder+"/resource.tf")[0]
		l.site(config).Apply()

		// Under "lowest", a port that was not imported would get 2200.
		config = strings.Replace(config, `static = "22"`, `static = "22"`+"\n"+lowest, 1) +
			importBlock("portplan_pool.edge", "edge") + importBlock("portplan_port.bastion", "edge/bastion/ssh")
		for _, importer := range examples(t, folder+"/import-by-*.tf") {
			s := l.site(config, importer)
			s.Expect(s.Apply(), "3 imported", "ssh_port = 2240")
		}
		s := l.site(config)
		s.Must(strings.Fields(examples(t, folder+"/import.sh")[0])[1:]...)
		s.Expect(s.Apply(), "ssh_port = 2240")
	})
	t.Run("table", func(t *testing.T) {
		t.Parallel()
		if ports := newLab(t, testbed.Terraform).site(examples(t, "resources/portplan_table/resource.tf")...).deliver(); len(ports) != 4 || ports["exporters.node"] != 9100 {
			t.Errorf("the table has %v", ports)
		}
	})
}

func TestLookUpExamples(t *testing.T) {
	t.Parallel()
	testbed.NeedQuery(t)
	l := newLab(t, testbed.Terraform)
	testbed.Example(t, l.cli, "demo/team", l.ledger...).Apply()
	l.site(portBlock("ssh", `pool = "edge"`, `name = "vm-7/ssh"`, "port = 10022")).Apply()
	before := l.claimed()

	s := l.site(append(examples(t, "data-sources/*/data-source.tf"), examples(t, "functions/*_ports/function.tf")...)...)
	s.Expect(s.Must("plan"), "free = 999", `"31379,app,web"`, "http_port = 31379", `"127.0.0.6:31522"`, "metrics_port = 18193", "ssh_port = 10022",
		"+ 8001, + 8002", `text = "80,8000-8002"`)

	// A query finds claims that this workspace has never had, and its output adopts them.
	s = l.site()
	s.Write("all.tfquery.hcl", strings.Join(examples(t, "list-resources/*/*.hcl"), "\n"))
	s.Expect(s.Must("query", "-generate-config-out=found.tf"), "nodes/web", "edge/web", "edge/vm-7/ssh")
	s.Expect(s.Apply(), "5 imported")
	s.ExpectNoChanges()
	l.expectClaimed(before)
}

func TestModuleTestingExample(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		w := testbed.Example(t, cli, "module-testing", newLab(t, cli).ledger...)
		w.Expect(w.Must("test"), "2 passed, 0 failed")
	})
}

func TestMigrationExamples(t *testing.T) {
	t.Parallel()
	t.Run("random_integer", func(t *testing.T) {
		t.Parallel()
		testbed.NeedProvider(t, "hashicorp/random")
		l := newLab(t, testbed.Terraform)
		l.needMoves()
		steps := examples(t, "from-random-integer/*/main.tf")
		s := l.site(steps[0])
		s.Apply()
		var port int
		s.Output("port", &port)
		s.set(steps[1]).Apply()
		l.expectClaimed(map[int]string{port: "web"})
	})
	t.Run("spreadsheet", func(t *testing.T) {
		t.Parallel()
		s := site{testbed.Example(t, testbed.Terraform, "from-spreadsheet"), t}
		ports := s.apply()
		if ports["all[billing].metrics"] != 10011 || ports["all[search].admin"] == 0 {
			t.Errorf("the ports are %v", ports)
		}
		asExcelSavesIt := "\uFEFF" + strings.ReplaceAll(string(s.read("ports.csv"))+",,\n", "\n", "\r\n")
		s.Write("ports.csv", asExcelSavesIt)
		s.expect(s.apply(), ports)
	})
}
