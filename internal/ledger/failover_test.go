package ledger_test

import (
	"context"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// cluster is a database that may fail over.
type cluster struct {
	id string
	// failedOver lasts until the next write.
	failedOver bool
}

// member is a store in a cluster, as one client's address has it.
type member struct {
	store.Store
	*cluster
	said    store.Failover
	standby bool
}

func (m member) Failover() store.Failover { return m.said }
func (m member) Server() store.Server     { return store.Server{Cluster: m.id, Standby: m.standby} }

func (m member) Restored(store.Version) store.Loss {
	if !m.failedOver {
		return store.Loss{}
	}
	return store.Loss{Evidence: "the database has failed over", Failover: true}
}

func (m member) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	if m.standby {
		return "", store.ErrReadOnly
	}
	m.failedOver = false
	return m.Store.Put(ctx, key, value, expected)
}

func TestFailovers(t *testing.T) {
	client := func(w *world, c *cluster, said store.Failover) *workspace {
		return w.platform.copy().using(member{w.file, c, said, false})
	}
	reopen := func(ws *workspace) { ws.outcome(ws.run(flags{}).Reopen(ws.context(), poolName, true)).quiet() }
	rules{
		"one closes the pool, and the advice is the one command": func(w *world) {
			c := &cluster{"1", true}
			client(w, c, "").plan().warns("portplan reopen --all --force", "failover=lossless")
			reopen(client(w, c, ""))
			client(w, c, "").plan().quiet()
		},
		"a loss that it turns out to have caused changes the advice, for good": func(w *world) {
			c, a := &cluster{"1", true}, w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			client(w, c, "").plan().ok()
			for _, show := range []func(){func() { a.plan().ok() }, func() { w.rebuild(a) }} {
				w.goBack(func() {
					show()
					for range 2 {
						plan := client(w, c, "").plan()
						w.expect("advice to rebuild", plan.says("portplan rebuild") && !plan.says("--all"), true)
						c.failedOver = true
					}
				})
				c.failedOver = false
			}
		},
		"lossless is said once, for that cluster, until lossy takes it back": func(w *world) {
			c := &cluster{"1", true}
			client(w, c, store.FailoverLossless).plan().quiet()
			reopen(client(w, c, store.FailoverLossless))
			c.failedOver = true
			client(w, c, "").plan().quiet()
			w.goBack(func() { client(w, &cluster{"2", true}, "").plan().warns("Pool is closed") })
			client(w, c, store.FailoverLossy).plan().warns("Pool is closed")
			reopen(client(w, c, ""))
			c.failedOver = true
			client(w, c, "").plan().warns("Pool is closed")
		},
		"a change says it too, and it excuses no restore": func(w *world) {
			c := &cluster{id: "1"}
			w.workspace("a").using(member{w.file, c, store.FailoverLossless, false}).deliver(web)
			c.failedOver = true
			client(w, c, "").plan().quiet()
			w.platform.using(member{failedOver{w.file, new(false)}, c, "", false}.showingRestores()).plan().warns("Pool is closed")
		},
		"a standby that goes back during a run is said to lag, and one that has failed over is not": func(w *world) {
			c := &cluster{id: "1"}
			run := w.platform.using(member{w.file, c, "", true}).run(flags{})
			w.goBack(func() {
				w.workspace("a").deliver(web)
				_, _ = run.Plan(w.context(), app("api", "http").proposal(nil, nil))
			})
			_, problems := run.List(w.context(), poolName, ledger.App)
			w.outcome(problems).fails("just behind its primary")
			c.failedOver = true
			w.platform.plan().warns("reopen --all --force")
		},
		"a standby that lacks a claim is said to lag": func(w *world) {
			a := w.workspace("a")
			w.goBack(func() { a.deliver(web) })
			plan := a.using(member{w.file, &cluster{id: "1"}, "", true}).plan()
			plan.warns("just behind its primary")
			w.expect("advice to rebuild", plan.says("rebuild"), false)
		},
	}.run(t)
}

// restoredMember has the evidence of the store that it wraps.
type restoredMember struct{ member }

func (m member) showingRestores() restoredMember { return restoredMember{m} }

func (m restoredMember) Restored(v store.Version) store.Loss { return m.Store.Restored(v) }

func (m restoredMember) Put(ctx context.Context, key string, value []byte, expected store.Version) (store.Version, error) {
	return m.Store.Put(ctx, key, value, expected)
}
