package testbed

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Header is the block that every configuration needs to use the provider.
const Header = `terraform {
  required_providers {
    portplan = { source = "portplan/portplan" }
  }
}
`

// Workspace is a scratch folder in which a real CLI runs this checkout's
// provider, each command in a process of its own.
type Workspace struct {
	Dir string
	// Env is added to each command's environment.
	Env []string

	t       testing.TB
	program string
	// launcher, if set, is a command that runs the program.
	launcher []string
}

// NewWorkspace returns an empty workspace. env holds KEY=VALUE pairs.
func NewWorkspace(t testing.TB, cli CLI, env ...string) *Workspace {
	t.Helper()
	return &Workspace{
		t:       t,
		program: Program(t, string(cli)),
		Dir:     t.TempDir(),
		Env:     slices.Concat(offline, []string{"TF_CLI_CONFIG_FILE=" + cliConfig(t), "TF_INPUT=0"}, env),
	}
}

// Example copies the examples, and returns an initialised workspace in the
// copy of one of them, such as "modules/haproxy".
func Example(t testing.TB, cli CLI, path string, env ...string) *Workspace {
	t.Helper()
	w := NewWorkspace(t, cli, env...)
	if err := os.CopyFS(w.Dir, os.DirFS(filepath.Join(Root(), "examples"))); err != nil {
		t.Fatal(err)
	}
	w.Dir = filepath.Join(w.Dir, path)
	w.Must("init")
	return w
}

// With returns the same workspace with more environment variables.
func (w *Workspace) With(env ...string) *Workspace {
	changed := *w
	changed.Env = slices.Concat(w.Env, env)
	return &changed
}

// Write writes a file in the workspace.
func (w *Workspace) Write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		w.t.Fatal(err)
	}
}

// Configure replaces main.tf with Header and config, and runs init the first time.
func (w *Workspace) Configure(config string) *Workspace {
	w.t.Helper()
	w.Write("main.tf", Header+config)
	if _, err := os.Stat(filepath.Join(w.Dir, ".terraform")); err != nil {
		w.Must("init")
	}
	return w
}

// steering has the prefixes of the variables that Command keeps from a CLI.
var steering = []string{
	"TF_", "TFC_", "TG_", "PORTPLAN_", "GIT_", "CI=", "JENKINS_", "ATLANTIS_", "SCALR_",
	"PG", "CONSUL_", "AWS_", "KUBE", "ARM_", "AZURE", "GOOGLE_", "STORAGE_EMULATOR_",
}

// Command returns a CLI command that has not been started. Nothing that
// steers Terraform, the provider or a store is inherited from the test.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	line := slices.Concat(w.launcher, []string{w.program}, args)
	command := exec.Command(line[0], line[1:]...)
	command.Dir = w.Dir
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc(steering, func(prefix string) bool {
			return strings.HasPrefix(pair, prefix)
		})
	})
	command.Env = slices.Concat(inherited, []string{"TF_CLI_ARGS=-no-color"}, w.Env)
	return command
}

// Result is what a command printed, and whether it succeeded.
type Result struct {
	OK     bool
	Output string
}

// Says reports whether the output holds a phrase, however the CLI wrapped its lines.
func (r Result) Says(phrase string) bool {
	return strings.Contains(strings.Join(strings.Fields(r.Output), " "), phrase)
}

// Run runs a CLI command. It may be called from any goroutine.
func (w *Workspace) Run(args ...string) Result {
	output, err := w.Command(args...).CombinedOutput()
	return Result{OK: err == nil, Output: string(output)}
}

// Must runs a command that has to succeed.
func (w *Workspace) Must(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	if !result.OK {
		w.t.Fatalf("%s failed:\n%s", strings.Join(args, " "), result.Output)
	}
	return result
}

// Apply plans and applies.
func (w *Workspace) Apply(args ...string) Result {
	w.t.Helper()
	return w.Must(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Expect fails the test unless the output holds each phrase.
func (w *Workspace) Expect(result Result, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !result.Says(phrase) {
			w.t.Errorf("the output lacks %q:\n%s", phrase, result.Output)
		}
	}
}

// Refuses runs a command that has to fail with each phrase, and without
// Terraform blaming the provider.
func (w *Workspace) Refuses(command string, phrases ...string) Result {
	w.t.Helper()
	result := w.Run(strings.Fields(command)...)
	if result.OK || result.Says("bug in the provider") || result.Says("panic:") {
		w.t.Fatalf("%s should fail cleanly:\n%s", command, result.Output)
	}
	w.Expect(result, phrases...)
	return result
}

// ExpectNoChanges fails the test unless a plan is empty.
func (w *Workspace) ExpectNoChanges(args ...string) Result {
	w.t.Helper()
	return w.Must(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// Decode runs a command that prints JSON, and decodes it.
func (w *Workspace) Decode(into any, args ...string) {
	w.t.Helper()
	output, err := w.Command(args...).Output()
	if err == nil {
		err = json.Unmarshal(output, into)
	}
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

// Output decodes a root module output.
func (w *Workspace) Output(name string, into any) {
	w.t.Helper()
	w.Decode(into, "output", "-json", name)
}
