package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// offline keeps every tool from calling home.
var offline = []string{"CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true"}

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 3 * time.Second
)

// Serve runs a server until the test ends, and returns once ready succeeds.
// If it never does, the test fails with the server's output.
func Serve(t testing.TB, server *exec.Cmd, ready func() error) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	server.Env = append(server.Environ(), offline...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // Readiness decides whether it works.
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(stopTimeout):
			_ = server.Process.Kill()
			<-exited
		}
	})

	deadline := time.After(startTimeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start: %v\n%s", server.Path, err, output)
	}
}
