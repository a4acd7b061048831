package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresPassword is that of the roles admin, writer and reader. It has the
// characters that a URL would have to escape.
const PostgresPassword = "p@ss/w:rd?#% " + Secret

// startPostgres runs a server that asks for passwords. Each ledger is a database.
func startPostgres(t testing.TB) *Store {
	t.Helper()
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	home, account := postgresHome(t)
	command := func(program string, args ...string) *exec.Cmd {
		command := exec.Command(program, append([]string{"-D", filepath.Join(home, "data")}, args...)...)
		command.Dir, command.Env, command.SysProcAttr = home, []string{"LC_ALL=C"}, account
		return command
	}
	setUp := command(initdb, "--username=admin", "--auth-local=trust", "--auth-host=scram-sha-256", "--encoding=UTF8", "--no-sync")
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}

	port := FreePort(t)
	admin := func(t testing.TB, database string, statements ...string) error {
		connection, err := pgx.Connect(t.Context(), fmt.Sprintf("host=%s port=%d user=admin dbname=%s", home, port, database))
		if err != nil {
			return err
		}
		defer connection.Close(t.Context())
		for _, statement := range statements {
			if _, err := connection.Exec(t.Context(), statement); err != nil {
				return err
			}
		}
		return nil
	}
	Serve(t, command(postgres, "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", home), func() error {
		return admin(t, "template1", fmt.Sprintf(`
			ALTER ROLE admin PASSWORD '%[1]s';
			CREATE ROLE writer LOGIN PASSWORD '%[1]s';
			CREATE ROLE reader LOGIN PASSWORD '%[1]s';
			ALTER DEFAULT PRIVILEGES FOR ROLE writer GRANT USAGE ON SCHEMAS TO reader;
			ALTER DEFAULT PRIVILEGES FOR ROLE writer GRANT SELECT ON TABLES TO reader`, PostgresPassword))
	})

	return &Store{
		Address:  loopback(port),
		Reader:   []string{"PGUSER=reader"},
		Stranger: []string{"PGPASSWORD=wrong" + PostgresPassword},
		newLedger: func(t testing.TB) []string {
			name := newLedgerName()
			if err := admin(t, "postgres", "CREATE DATABASE "+name, "GRANT CREATE ON DATABASE "+name+" TO writer"); err != nil {
				t.Fatal(err)
			}
			return []string{
				"PORTPLAN_STORE=postgres://" + loopback(port) + "/" + name,
				"PGUSER=writer", "PGPASSWORD=" + PostgresPassword, "PGSSLMODE=disable",
			}
		},
	}
}

// postgresHome returns a scratch folder, and the account to run as, which
// owns it. PostgreSQL refuses to run as root.
func postgresHome(t testing.TB) (string, *syscall.SysProcAttr) {
	t.Helper()
	home, err := os.MkdirTemp("", "postgres") //nolint:usetesting // No other account can enter t.TempDir.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	if os.Geteuid() != 0 {
		return home, nil
	}

	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	var account syscall.Credential
	if _, err := fmt.Sscan(nobody.Uid+" "+nobody.Gid, &account.Uid, &account.Gid); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(home, int(account.Uid), int(account.Gid)); err != nil {
		t.Fatal(err)
	}
	return home, &syscall.SysProcAttr{Credential: &account}
}
