package acceptance_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// siteNamed is a workspace with a name of its own in the ledger.
func (l lab) siteNamed(name string, blocks ...string) site {
	l.Helper()
	return l.site(blocks...).with("PORTPLAN_WORKSPACE=" + name)
}

// operator is an empty folder, from which a person runs the command.
func (l lab) operator() site {
	return site{testbed.NewWorkspace(l.T, l.cli, l.ledger...).With("PORTPLAN_WORKSPACE=ann"), l.T}
}

// runs expects a portplan command to end with a status, and to print each phrase.
func (s site) runs(status int, line string, phrases ...string) testbed.Result {
	s.t.Helper()
	command := s.PortplanCommand(strings.Fields(line)...)
	output, _ := command.CombinedOutput()
	result := testbed.Result{Output: string(output)}
	if got := command.ProcessState.ExitCode(); got != status || result.Says(testbed.Secret) || strings.Contains(result.Output, "\x1b") {
		s.t.Fatalf("portplan %s ended with %d, want %d, no secret and no escape code:\n%s", line, got, status, output)
	}
	s.Expect(result, phrases...)
	return result
}

// reads decodes the --json of a portplan command.
func (s site) reads(into any, status int, line string) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.runs(status, line+" --json").Output), into); err != nil {
		s.t.Fatal(err)
	}
}

func sqliteLab(t *testing.T, cli testbed.CLI) lab {
	store := testbed.StartStore(t, "sqlite")
	return lab{T: t, cli: cli, store: store, ledger: store.NewLedger(t)}
}
