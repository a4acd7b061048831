package benchmark

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// installPeer makes a peer's provider available, and reports whether it could.
func installPeer(b *testing.B, peer entry) (entry, bool) {
	b.Helper()
	if peer.name == randomInteger {
		testbed.NeedProvider(b, "hashicorp/random")
		return peer, true
	}
	binary := os.Getenv("PERSISTENT_PROVIDER")
	if binary == "" {
		fmt.Println("\nSet PERSISTENT_PROVIDER to the path of a rosmo/persistent binary to compare with it.")
		return peer, false
	}
	return peer.servedBy(b, binary, "rosmo", "persistent"), true
}

// recordAnswers goes through an entry's life cycle, and returns the entry with
// a provider that only repeats what portplan answered.
func recordAnswers(b *testing.B, ours entry, state backend, size int) entry {
	b.Helper()
	recording := filepath.Join(b.TempDir(), "answers")
	replayed := ours.servedBy(b, build(b, "replay"), "portplan", "portplan")
	replayed.name = "the floor"
	runLifeCycle(b, replayed.workspace(b, state, "REPLAY_RECORD="+recording), size)
	replayed.env = []string{"REPLAY_FROM=" + recording}
	return replayed
}

// withoutDirect returns the entry with a provider whose calls all pass through the framework.
func withoutDirect(b *testing.B, ours entry) entry {
	b.Helper()
	ours.name = "portplan without `direct`"
	return ours.servedBy(b, build(b, "framework"), "portplan", "portplan")
}

// build returns the binary of a command in this folder. Go leaves one that is up to date alone.
func build(b *testing.B, command string) string {
	b.Helper()
	binary := filepath.Join(testbed.Root(), ".build", "benchmark", command)
	if output, err := exec.Command("go", "build", "-ldflags", "-s -w", "-o", binary, "./"+command).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// servedBy returns the entry with a binary as its only provider.
func (e entry) servedBy(b *testing.B, binary, namespace, provider string) entry {
	b.Helper()
	mirror := b.TempDir()
	folder := filepath.Join(mirror, testbed.Terraform.Registry(), namespace, provider, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		b.Fatal(err)
	}
	if err := os.Symlink(binary, filepath.Join(folder, "terraform-provider-"+provider)); err != nil {
		b.Fatal(err)
	}
	e.initArgs = []string{"-plugin-dir=" + mirror}
	return e
}
