package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/portplan/terraform-provider-portplan/internal/provider"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// These tests check what each schema gives, with the provider in the test's
// own process. Package acceptance covers what happens between processes.

//nolint:unparam // The test library sets the signature.
var factories = map[string]func() (tfprotov6.ProviderServer, error){
	"portplan": func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test"), nil },
}

func runOn(t *testing.T, cli testbed.CLI, steps ...resource.TestStep) {
	t.Helper()
	t.Setenv("TF_ACC_TERRAFORM_PATH", testbed.Program(t, string(cli)))
	t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")
	t.Setenv("TF_ACC_PROVIDER_HOST", cli.Registry())
	t.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	t.Setenv("CHECKPOINT_DISABLE", "1")
	t.Setenv("PORTPLAN_STORE", filepath.Join(t.TempDir(), "portplan.db"))
	t.Setenv("PORTPLAN_REPAIR", "")
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: factories,
		Steps:                    steps,
	})
}

func runOnBoth(t *testing.T, steps ...resource.TestStep) {
	t.Helper()
	for _, cli := range []testbed.CLI{testbed.Terraform, testbed.OpenTofu} {
		t.Run(string(cli), func(t *testing.T) { runOn(t, cli, steps...) })
	}
}

type object = map[string]knownvalue.Check

func text(value string) knownvalue.Check { return knownvalue.StringExact(value) }

func number(value int64) knownvalue.Check { return knownvalue.Int64Exact(value) }

func numbers(values map[string]int64) knownvalue.Check {
	checks := object{}
	for name, value := range values {
		checks[name] = number(value)
	}
	return knownvalue.MapExact(checks)
}

func list(elements ...knownvalue.Check) knownvalue.Check { return knownvalue.ListExact(elements) }

// planned checks attributes of each resource before the apply.
func planned(resources map[string]object, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	for address, attributes := range resources {
		for name, check := range attributes {
			more = append(more, plancheck.ExpectKnownValue(address, tfjsonpath.New(name), check))
		}
	}
	return resource.ConfigPlanChecks{PreApply: more}
}
