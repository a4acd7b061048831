package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// StartPgBouncer runs PgBouncer before the server, in transaction mode, until
// the test ends. It returns the server as clients of PgBouncer see it. Each
// setting is a line of pgbouncer.ini.
func (p *Postgres) StartPgBouncer(t testing.TB, settings ...string) *Store {
	t.Helper()
	port := FreePort(t)
	config, users := filepath.Join(p.home, fmt.Sprint("pgbouncer-", port, ".ini")), filepath.Join(p.home, "users.txt")
	must(t, os.WriteFile(users, fmt.Appendf(nil, "\"writer\" %[1]q\n\"reader\" %[1]q\n", PostgresPassword), 0o644))
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
pool_mode = transaction
auth_type = scram-sha-256
auth_file = %s
server_login_retry = 1
%s
`, p.port, port, users, strings.Join(settings, "\n")), 0o644))

	Serve(t, p.command(t, "pgbouncer", config), accepts(loopback(port)))
	pooled := *p.Store
	pooled.Address = loopback(port)
	pooled.newLedger = func(t testing.TB) []string { return reroute(p.NewLedger(t), p.Address, pooled.Address) }
	return &pooled
}
