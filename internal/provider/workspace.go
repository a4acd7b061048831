package provider

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// workspaceName returns this workspace's name in the ledger.
func workspaceName(ctx context.Context, problems *problem.List, given maybe.String) string {
	at := problem.Path{"workspace"}
	if given.Unknown {
		problems.Errorf(at, "Workspace is not known yet",
			"The provider's workspace depends on something that is not applied yet, but a plan and its apply need one name. Build it from variables or terraform.workspace.")
		return ""
	}
	name := cmp.Or(strings.TrimSpace(given.Value), environment("PORTPLAN_WORKSPACE"), hostedWorkspace())
	if name == "" {
		return defaultWorkspace(ctx)
	}
	if len(name) > input.MaxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		problems.Errorf(at, "Invalid workspace", "The provider's workspace, or PORTPLAN_WORKSPACE, is %s. Give one line of at most %d bytes.", problem.Quote(name), input.MaxNameLength)
	}
	return name
}

// hostedWorkspace returns the name that HCP Terraform, Spacelift or Scalr has for the workspace, or "".
func hostedWorkspace() string {
	scalr := environment("SCALR_WORKSPACE_NAME")
	if scalr != "" {
		scalr = path.Join(environment("SCALR_ENVIRONMENT_NAME"), scalr) // A name is unique only in its environment.
	}
	return cmp.Or(environment("TFC_WORKSPACE_SLUG"), environment("TF_VAR_spacelift_stack_id"), scalr)
}

// unitFolder returns the folder that users would call this workspace's. Terragrunt
// runs Terraform in a copy of the module below it, which all units may share.
func unitFolder() string {
	folder, _ := os.Getwd()
	separator := string(filepath.Separator)
	unit, _, _ := strings.Cut(folder+separator, separator+".terragrunt-cache"+separator)
	return filepath.Clean(unit)
}

// defaultWorkspace is the same in every clone of a repository. Outside one, it is the folder's name.
func defaultWorkspace(ctx context.Context) string {
	folder := unitFolder()
	top, inside, isRepository := strings.Cut(git(ctx, folder, "rev-parse", "--show-toplevel", "--show-prefix"), "\n")
	repository := ""
	if isRepository {
		repository = repositoryName(git(ctx, folder, "ls-remote", "--get-url"))
	} else {
		top = folder
	}
	name := path.Join(cmp.Or(repository, filepath.Base(top)), strings.TrimSpace(inside))
	if selected := terraformWorkspace(); selected != "" && selected != "default" {
		name += ":" + selected
	}
	return name
}

// git returns "" if the command fails. Runners often check out as another user,
// which git refuses by default, and neither command that we use runs a hook.
func git(ctx context.Context, folder string, args ...string) string {
	output, err := exec.CommandContext(ctx, "git", append([]string{"-C", folder, "-c", "safe.directory=*"}, args...)...).Output()
	if err != nil {
		return ""
	}
	return string(output)
}

// repositoryName returns the last part of a remote's path, or "". It leaves out
// the user and the query, where a credential may be.
func repositoryName(remote string) string {
	location := strings.TrimSpace(remote)
	if strings.Contains(location, "://") {
		parsed, err := url.Parse(location)
		if err != nil {
			return ""
		}
		location = parsed.Path
	}
	location = strings.TrimRight(location, `/\`)
	return strings.TrimSuffix(location[strings.LastIndexAny(location, `/\:@`)+1:], ".git")
}

// terraformWorkspace returns the one that terraform workspace select chose, or "".
func terraformWorkspace() string {
	selected, _ := os.ReadFile(filepath.Join(cmp.Or(environment("TF_DATA_DIR"), ".terraform"), "environment"))
	return cmp.Or(environment("TF_WORKSPACE"), strings.TrimSpace(string(selected)))
}
