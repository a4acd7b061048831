package acceptance_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// TestOlderCLIs runs the oldest supported CLIs, and the Terraform on PATH if there is one.
func TestOlderCLIs(t *testing.T) {
	t.Parallel()
	oldest := filepath.Join(testbed.Root(), ".tools", "oldest", "bin")
	programs := map[string]string{"oldest terraform": filepath.Join(oldest, "terraform"), "oldest tofu": filepath.Join(oldest, "tofu")}
	if path, err := exec.LookPath("terraform"); err == nil {
		programs["terraform on PATH"] = path
	}
	for name, program := range programs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := testbed.StartStore(t, "sqlite")
			known.run(t, testbed.CLI(program), store)
			stable.run(t, testbed.CLI(program), store)
			scenarios{
				"import":     imports["an import may replace its old address in one apply"],
				"look-alike": namesakes["a saved creation gets nothing from another state's abandoned replacement"],
				"resume":     killedRunners["so does a saved plan, whose apply needs no variable"],
			}.run(t, testbed.CLI(program), store)
		})
	}
}

// TestReleasedFormats opens the state and the ledger that each release wrote.
func TestReleasedFormats(t *testing.T) {
	t.Parallel()
	releases, _ := filepath.Glob(filepath.Join("testdata", "v*"))
	if len(releases) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, release := range releases {
		testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
			s := site{testbed.NewWorkspace(t, cli, "PORTPLAN_STORE=ledger.db"), t}
			if err := os.CopyFS(s.Dir, os.DirFS(release)); err != nil {
				t.Fatal(err)
			}
			s.Write(stateFile, string(s.read("state.json")))
			s.Must("init")
			released := s.read("ledger.db")

			// The outputs read every claim, and compare data sources with resources.
			s.expectQuiet()
			if !bytes.Equal(s.read("ledger.db"), released) {
				t.Error("an empty plan wrote to the ledger")
			}
			want := s.applied()
			want["next.http"] = 1002 // 1000 is claimed, and 1001 is static.
			s.Write("next.tf", appBlock("next", "http = {}", sharedPool))
			s.lacks(s.Apply(), "Warning")
			s.expect(s.applied(), want)
		})
	}
}
