package acceptance_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestPipelineExample(t *testing.T) {
	t.Parallel()
	testbed.Program(t, "git")
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) {
		line := []string{"sh", filepath.Join(testbed.Root(), "examples", "pipeline", "run.sh")}
		if os.Geteuid() == 0 { // Root ignores permissions, unless it gives up this capability.
			line = append([]string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, line...)
		}
		result := testbed.NewWorkspace(t, testbed.CLI(line[0]), "CLI="+testbed.Program(t, string(cli))).Must(line[1:]...)

		review, merge, _ := strings.Cut(result.Output, "== The merge")
		added := regexp.MustCompile(`\+ added +(\d+)/tcp +portplan_app.web`).FindStringSubmatch(review)
		_, applied, _ := strings.Cut(merge, "Apply complete")
		if !strings.Contains(review, notHeld) || added == nil || !strings.Contains(applied, "http_port = "+added[1]) || strings.Contains(merge, "Warning") {
			t.Errorf("want a port that is not held, and then held and applied quietly:\n%s", result.Output)
		}
	})
}
