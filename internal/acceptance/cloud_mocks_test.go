package acceptance_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// cloudProvider is a provider's source address. Tests take its schema and its
// validation, and mock the rest: once configured, it would search the network
// for credentials.
type cloudProvider string

const (
	awsProvider        cloudProvider = "hashicorp/aws"
	azureProvider      cloudProvider = "hashicorp/azurerm"
	kubernetesProvider cloudProvider = "hashicorp/kubernetes"
	googleProvider     cloudProvider = "hashicorp/google"
	openstackProvider  cloudProvider = "terraform-provider-openstack/openstack"
)

var cloudModules = map[string]cloudProvider{
	"aws-nlb":                awsProvider,
	"azure-lb":               azureProvider,
	"gateway-api":            kubernetesProvider,
	"google-forwarding-rule": googleProvider,
	"openstack-octavia":      openstackProvider,
}

func (p cloudProvider) name() string { return path.Base(string(p)) }

// cloudExample returns a workspace in an example, in which a cloud provider
// works only under mock_provider.
func cloudExample(t *testing.T, example string, provider cloudProvider) *testbed.Workspace {
	t.Helper()
	w := testbed.Example(t, testbed.Terraform, ".", cloudEnv(t, provider)...)
	w.Dir = filepath.Join(w.Dir, example)
	forbidRealProvider(w, provider)
	w.Must("init")
	return w
}

// forbidRealProvider names a provider in the root module, without which a mock
// does not bind. It also gives it a configuration that cannot be evaluated, so
// that Terraform stops before configuring it unless a mock has taken its place.
func forbidRealProvider(w *testbed.Workspace, provider cloudProvider) {
	w.Write("mocked_override.tf", fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = %q }\n  }\n}\n", provider.name(), provider))
	w.Write("mocked.tf", fmt.Sprintf("provider %q {\n  region = file(\"no mock is bound\")\n}\n", provider.name()))
}

// cloudEnv lets init find a provider, and leaves it no credentials.
func cloudEnv(t *testing.T, provider cloudProvider) []string {
	t.Helper()
	testbed.NeedProvider(t, "hashicorp/"+provider.name())
	installed, renamed := filepath.Join(testbed.Root(), ".tools", "plugins"), t.TempDir()
	if provider == openstackProvider {
		// It is packaged under an address that it has since left.
		registry := testbed.Terraform.Registry()
		packaged := os.DirFS(filepath.Join(installed, registry, "hashicorp", provider.name()))
		if err := os.CopyFS(filepath.Join(renamed, registry, string(provider)), packaged); err != nil {
			t.Fatal(err)
		}
	}
	absent := filepath.Join(renamed, "absent")
	return []string{
		fmt.Sprintf("TF_CLI_ARGS_init=-plugin-dir=%q -plugin-dir=%q -plugin-dir=%q", installed, renamed, filepath.Join(testbed.Root(), ".build", "mirror")),
		"GOOGLE_APPLICATION_CREDENTIALS=" + absent, "AWS_SHARED_CREDENTIALS_FILE=" + absent, "AWS_CONFIG_FILE=" + absent, "OS_AUTH_URL=", "OS_CLOUD=",
		"ARM_USE_MSI=false", "ARM_USE_CLI=false", "ARM_USE_OIDC=false", "ARM_CLIENT_CERTIFICATE_PATH=" + absent, "AZURE_CONFIG_DIR=" + absent,
	}
}
