package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// StartHAProxy checks a configuration file, which must raise no warning, and
// runs it until the test ends.
func StartHAProxy(t testing.TB, config string) {
	t.Helper()
	program, dir := Program(t, "haproxy"), t.TempDir()
	serveBalancer(t, dir, config,
		exec.Command(program, "-c", "-dW", "-f", balancerConfig),
		exec.Command(program, "-W", "-db", "-f", balancerConfig, "-p", balancerPID))
}

// The files of a load balancer, in its own folder.
const (
	balancerConfig = "balancer.conf"
	balancerPID    = "balancer.pid"
)

// serveBalancer waits for the process ID, which HAProxy and nginx both write
// once every port is bound.
func serveBalancer(t testing.TB, dir, config string, check, server *exec.Cmd) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, balancerConfig), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	check.Dir, server.Dir = dir, dir
	if output, err := check.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s\n%s", check, err, output, config)
	}
	pid := filepath.Join(dir, balancerPID)
	if err := os.RemoveAll(pid); err != nil { // nginx's check leaves one.
		t.Fatal(err)
	}
	Serve(t, server, func() error {
		_, err := os.Stat(pid)
		return err
	})
}
