package postgres_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// database is one ledger's database.
type database struct {
	t   *testing.T
	env []string
}

func (d database) open(env ...string) store.Store {
	return storetest.Open(d.t, slices.Concat(d.env, env))
}

// urlFor spells out the database's URL with a role and its password.
func (d database) urlFor(role string) string {
	return strings.Replace(d.open().String(), "://", "://"+url.UserPassword(role, testbed.PostgresPassword).String()+"@", 1)
}

func (d database) administer(statements string) {
	d.t.Helper()
	connection, err := pgx.Connect(d.t.Context(), d.urlFor("admin"))
	d.must(err)
	defer connection.Close(d.t.Context())
	_, err = connection.Exec(d.t.Context(), statements)
	d.must(err)
}

func (d database) expectEvidence(want string, env ...string) store.Version {
	d.t.Helper()
	s := d.open(env...)
	_, version, err := s.Get(d.t.Context(), "pool/head")
	d.must(err)
	if got := s.Restored(version).Evidence; (got == "") != (want == "") || !strings.Contains(got, want) {
		d.t.Errorf("the evidence is %q, want %q", got, want)
	}
	return version
}

func (d database) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func TestSettingsAndPermissions(t *testing.T) {
	server := testbed.StartStore(t, "postgres")
	for name, test := range map[string]func(d database){
		"credentials in the URL win": func(d database) {
			d.must(storetest.Write(d.t, d.open("PORTPLAN_STORE="+d.urlFor("writer"), "PGUSER=reader", "PGPASSWORD=wrong")))
		},
		"a schema of its own is enough to set up": func(d database) {
			d.administer(`CREATE SCHEMA portplan AUTHORIZATION reader`)
			d.must(storetest.Write(d.t, d.open("PGUSER=reader")))
		},
		"rights on the table are enough afterwards": func(d database) {
			d.must(storetest.Write(d.t, d.open("PGUSER=admin")))
			d.administer(`GRANT USAGE ON SCHEMA portplan TO reader; GRANT SELECT, INSERT, UPDATE, DELETE ON portplan.entries TO reader`)
			s := d.open("PGUSER=reader")
			version, err := s.Put(d.t.Context(), "a", []byte("first"), "")
			d.must(err)
			_, err = s.Put(d.t.Context(), "a", []byte("second"), version)
			d.must(err)
			d.must(s.Delete(d.t.Context(), "a"))
		},
		"a hidden ledger is not an empty one": func(d database) {
			d.must(storetest.Write(d.t, d.open("PGUSER=admin")))
			storetest.ExpectRefusal(d.t, storetest.Read(d.t, d.open()), "USAGE on the schema")
		},
		"a read-only session can read": func(d database) {
			d.must(storetest.Write(d.t, d.open()))
			s := d.open("PGOPTIONS=-c default_transaction_read_only=on")
			d.must(storetest.Read(d.t, s))
			storetest.ExpectReadOnly(d.t, storetest.Write(d.t, s), "the database is read-only")
		},
		"a server that withholds its timeline still shows a restore": func(d database) {
			d.administer(`REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn, pg_control_system FROM PUBLIC`)
			d.must(storetest.Write(d.t, d.open()))
			d.expectEvidence("", "PGUSER=admin")
			server.BackUp(d.t, d.env).Restore(d.t)
			d.expectEvidence("made anew", "PGUSER=reader")
		},
		"a row from 0.1.0 is no evidence, and can be replaced": func(d database) {
			d.must(storetest.Write(d.t, d.open()))
			d.administer(`UPDATE portplan.entries SET version = 'RANDOM'`)
			_, err := d.open().Put(d.t.Context(), "pool/head", []byte("new"), d.expectEvidence(""))
			d.must(err)
		},
		"another program's table is refused": func(d database) {
			d.administer(`CREATE SCHEMA portplan; CREATE TABLE portplan.entries (id integer)`)
			storetest.ExpectRefusal(d.t, storetest.Read(d.t, d.open("PGUSER=admin")), "no other program owns the table")
		},
	} {
		t.Run(name, func(t *testing.T) { test(database{t, server.NewLedger(t)}) })
	}
}
