package acceptance_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func testFaultsAndKills(t *testing.T, server *testbed.Store) {
	const workspaces, services, seed = 3, 12, 1
	env := server.NewLedger(t)
	newPoolOwner(t, env, workspaces*services)
	var tenants []*testbed.Workspace
	var runs sync.WaitGroup
	seen := make([][]map[string]int, workspaces)
	var proxies []*testbed.Proxy
	for n := range workspaces {
		proxies = append(proxies, server.NewProxy(t))
		tenants = append(tenants, newTenant(t, proxies[n].Route(env), n, services).With(resume))
	}
	for n, tenant := range tenants {
		proxy := proxies[n]
		runs.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(n)))
			// Kills come later and later, until they have twice met claims in the ledger.
			for writes, met := 1+random.IntN(5), 0; met < 2 && writes < 100; writes += 1 + random.IntN(5) {
				killApply(t, tenant, proxy, testbed.RandomFaults(random.Uint64(), 8), writes)
				claims := portsInLedger(t, env)
				if seen[n] = append(seen[n], claims); !hasClaim(claims, fmt.Sprintf("tenant-%d/", n)) {
					continue
				}
				if met++; met == 1 { // A remote backend would not have saved state yet.
					os.Remove(filepath.Join(tenant.Dir, "terraform.tfstate"))
				}
			}
			proxy.Inject(testbed.RandomFaults(random.Uint64(), 8))
			result := tenant.Run("apply", "-auto-approve")
			if result.Says(nameIsTaken) || result.Says(inconsistent) { // A killed run's last write landed after this one had looked.
				result = tenant.Run("apply", "-auto-approve")
			}
			if !result.OK {
				t.Errorf("the apply could not be resumed:\n%s", result.Output)
			}
		})
	}
	runs.Wait()

	expectPoolFilled(t, env, workspaces*services, tenants...)
	final := portsInLedger(t, env)
	for _, earlier := range slices.Concat(seen...) {
		if maps.DeleteFunc(earlier, func(name string, port int) bool { return final[name] == port }); len(earlier) > 0 {
			t.Errorf("these claims were lost or moved: %v", earlier)
		}
	}
	for _, tenant := range tenants {
		tenant.With(env...).ExpectNoChanges()
	}
}

func hasClaim(claims map[string]int, prefix string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(claims)), func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// killApply runs an apply through faults, and kills the CLI and the provider
// as they make their nth write, which still reaches the store.
func killApply(t *testing.T, w *testbed.Workspace, proxy *testbed.Proxy, faults testbed.Faults, writes int) {
	due := make(chan struct{})
	proxy.Inject(func(isWrite bool) testbed.Fault {
		if isWrite {
			if writes--; writes == 0 {
				close(due)
				return testbed.Fault{Late: true}
			}
		}
		return faults(isWrite)
	})
	signalRun(t, w, due, syscall.SIGKILL, "apply", "-auto-approve", "-parallelism=3")

	// The CLI rewrites local state in place, so a kill can leave half of it.
	path := filepath.Join(w.Dir, "terraform.tfstate")
	if state, err := os.ReadFile(path); err == nil && !json.Valid(state) {
		os.Remove(path)
	}
}

// signalRun runs a command, and signals all its processes once that is due.
func signalRun(t *testing.T, w *testbed.Workspace, due <-chan struct{}, signal syscall.Signal, args ...string) testbed.Result {
	// A killed provider leaves its socket behind.
	sockets, err := os.MkdirTemp("", "sockets") //nolint:usetesting // t.TempDir is too long a path for a socket.
	if err != nil {
		t.Error(err)
		return testbed.Result{}
	}
	defer os.RemoveAll(sockets)

	var output bytes.Buffer
	command := w.With("TMPDIR=" + sockets).Command(args...)
	command.Stdout, command.Stderr, command.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Error(err)
		return testbed.Result{}
	}
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	select {
	case err = <-exited:
	case <-due:
		_ = syscall.Kill(-command.Process.Pid, signal) // It may have just ended by itself.
		err = <-exited
	}
	return testbed.Result{OK: err == nil, Output: output.String()}
}

func testInterrupt(t *testing.T, server *testbed.Store) {
	proxy, waiting := server.NewProxy(t), make(chan struct{})
	w := newTenant(t, proxy.Route(server.NewLedger(t)), 0, 3)
	noteWaiting := sync.OnceFunc(func() { close(waiting) })
	proxy.Inject(func(bool) testbed.Fault {
		noteWaiting()
		return testbed.Fault{Delay: time.Hour}
	})

	result := signalRun(t, w, waiting, syscall.SIGINT, "plan")
	w.Expect(result, "Interrupt received")
	if result.OK || result.Says("no answer within") {
		t.Errorf("the plan outlasted the interrupt:\n%s", result.Output)
	}
}

func testCredentials(t *testing.T, server *testbed.Store) {
	env := server.NewLedger(t)
	newPoolOwner(t, env, 2)
	w := newTenant(t, env, 0, 1)
	w = w.With("TF_LOG=trace", "TF_LOG_PATH="+filepath.Join(w.Dir, "trace.log"))
	if server.Name == "postgres" {
		_, place, _ := strings.Cut(env[0], "://")
		inURL := url.UserPassword("writer", testbed.PostgresPassword).String() + "@" + place
		w.With("PORTPLAN_STORE=postgres://" + inURL).Must("plan")
		expectNoSecret(t, "the output", w.With("PORTPLAN_STORE=postgress://"+inURL).Refuses("plan", "postgres://").Output)
	}

	for _, result := range []testbed.Result{
		w.With(server.Stranger...).Refuses("plan", "Cannot use the ledger", server.Name+"://"),
		w.Must("plan", "-out=plan"),
		w.With(server.Reader...).Refuses("apply plan", "access was denied"),
		w.Apply(),
		w.With(server.Reader...).ExpectNoChanges(),
	} {
		expectNoSecret(t, "the output", result.Output)
	}

	plan, err := zip.OpenReader(filepath.Join(w.Dir, "plan"))
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	for files, names := range map[fs.FS][]string{os.DirFS(w.Dir): {"trace.log", "terraform.tfstate"}, plan: {"tfplan"}} {
		for _, name := range names {
			content, err := fs.ReadFile(files, name)
			if err != nil {
				t.Error(err)
			}
			expectNoSecret(t, name, string(content))
		}
	}
}

func expectNoSecret(t *testing.T, where, text string) {
	t.Helper()
	if at := strings.Index(text, testbed.Secret); at >= 0 {
		t.Errorf("%s shows a secret, after: %s", where, text[max(0, at-200):at])
	}
}

// The plans run at once, since each spends its time waiting.
func TestAStoreThatIsDownOrSilentIsAnError(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	// A port that was merely free could go to another test's server meanwhile.
	down := httptest.NewUnstartedServer(nil)
	down.Config.ConnState = func(connection net.Conn, _ http.ConnState) { connection.Close() }
	down.Start()
	defer down.Close()

	var plans sync.WaitGroup
	for address, want := range map[string]string{down.Listener.Addr().String(): "check that the server is up", silent.Addr().String(): "the store is unavailable"} {
		clouds := slices.Concat(testbed.S3Env(address), testbed.AzureEnv("http://"+address), testbed.GCSEnv("http://"+address))
		for _, location := range []string{
			"postgres://me:" + testbed.Secret + "@" + address + "/ports", "consul://" + address + "/ports", "s3://ports", testbed.AzureLedgers, testbed.GCSLedgers,
		} {
			w := newTenant(t, slices.Concat(clouds, []string{"PORTPLAN_STORE=" + location}), 0, 30)
			plans.Go(func() {
				result := w.Run("plan")
				w.Expect(result, "Cannot use the ledger", want)
				expectNoSecret(t, "the output", result.Output)
				if result.OK || result.Says("Pool not found") {
					t.Errorf("%s was taken for an empty ledger:\n%s", address, result.Output)
				}
			})
		}
	}
	plans.Wait()
}
