package testbed

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// Serve runs a server, and returns once ready succeeds. If it never does, the test
// fails with the server's output. The server and all that it starts end with the test.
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
	t.Cleanup(func() { stop(t, server.Process, exited) })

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

// accepts is ready once something listens at an address.
func accepts(address string) (ready func() error) {
	return func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

// stop ends a server, and then whatever it leaves behind. A process group would
// not do: Nomad's log collectors and tasks each start a session of their own.
func stop(t testing.TB, server *os.Process, exited <-chan struct{}) {
	select {
	case <-exited: // Its id may be another process's by now.
		return
	default:
	}
	started := descendants(t, server.Pid)
	_ = server.Signal(syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(stopTimeout):
		_ = server.Kill()
		<-exited
	}
	for _, process := range started {
		_ = process.Kill() // Most have ended with the server.
		_ = process.Release()
	}
}

// descendants returns the processes that one has started, at any depth.
func descendants(t testing.TB, pid int) []*os.Process {
	table, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	if err != nil {
		t.Errorf("listing the server's processes: %v", err)
	}
	children := map[int][]int{}
	for line := range strings.Lines(string(table)) {
		var child, parent int
		_, _ = fmt.Sscan(line, &child, &parent) // ps prints two numbers.
		children[parent] = append(children[parent], child)
	}
	var found []*os.Process
	for pending := children[pid]; len(pending) > 0; pending = append(pending[1:], children[pending[0]]...) {
		if process, err := os.FindProcess(pending[0]); err == nil {
			found = append(found, process)
		}
	}
	return found
}
