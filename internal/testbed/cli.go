package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// CLI is the name of a program that runs Terraform configurations.
type CLI string

// The two CLIs that the provider supports.
const (
	Terraform CLI = "terraform"
	OpenTofu  CLI = "tofu"
)

// EachCLI runs a test on Terraform and on OpenTofu, in parallel.
func EachCLI(t *testing.T, test func(t *testing.T, cli CLI)) {
	t.Helper()
	for _, cli := range []CLI{Terraform, OpenTofu} {
		t.Run(string(cli), func(t *testing.T) {
			t.Parallel()
			test(t, cli)
		})
	}
}

// Registry returns the host that a CLI assumes in a provider's source.
func (c CLI) Registry() string {
	if c == OpenTofu {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// NeedQuery skips the test unless Terraform has resource identity and `query`.
func NeedQuery(t testing.TB) {
	t.Helper()
	if !NewWorkspace(t, Terraform).Run("query", "-help").Says("terraform [global options] query") {
		Skip(t, "Terraform is older than 1.14")
	}
}

// buildProvider builds this checkout into a filesystem mirror, and returns the
// mirror. Go leaves a binary that is up to date alone.
var buildProvider = sync.OnceValues(func() (string, error) {
	mirror := filepath.Join(Root(), ".build", "mirror")
	for _, registry := range []string{Terraform.Registry(), OpenTofu.Registry()} {
		binary := filepath.Join(mirror, registry, "portplan", "portplan", "0.3.0",
			runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-portplan_v0.3.0")
		build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", binary, ".")
		build.Dir = Root()
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building the provider: %w\n%s", err, output)
		}
	}
	return mirror, nil
})

// providerMirror holds the third-party providers that `make test` installs.
func providerMirror() string { return filepath.Join(Root(), ".tools", "plugins") }

// NeedProvider skips the test unless a provider such as "hashicorp/random" is installed.
func NeedProvider(t testing.TB, source string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(providerMirror(), Terraform.Registry(), source)); err != nil {
		Skip(t, "the %s provider is not installed; .github/CONTRIBUTING.md lists what the tests need", source)
	}
}

// cliConfig writes a CLI configuration that installs providers from local folders only.
func cliConfig(t testing.TB) string {
	t.Helper()
	mirror, err := buildProvider()
	if err != nil {
		t.Fatal(err)
	}
	config := fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n", mirror)
	if _, err := os.Stat(providerMirror()); err == nil {
		config += fmt.Sprintf("  filesystem_mirror { path = %q }\n", providerMirror())
	}
	path := filepath.Join(t.TempDir(), "cli.tfrc")
	if err := os.WriteFile(path, []byte(config+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
