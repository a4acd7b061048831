package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
)

// watchedStore calls a function before each read and each write, which fails if that does.
type watchedStore struct {
	store.Store
	beforeGet, beforePut func(context.Context) error
}

func allow(context.Context) error { return nil }

func (s watchedStore) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if err := s.beforeGet(ctx); err != nil {
		return nil, "", err
	}
	return s.Store.Get(ctx, key)
}

func (s watchedStore) Put(ctx context.Context, key string, value []byte, version store.Version) (store.Version, error) {
	if err := s.beforePut(ctx); err != nil {
		return "", err
	}
	return s.Store.Put(ctx, key, value, version)
}

func TestCommits(t *testing.T) {
	// interrupted plans web, and is interrupted as its commit begins.
	interrupted := func(w *world, commit func(context.Context) error) *outcome {
		ctx, interrupt := context.WithCancel(w.context())
		defer interrupt()
		watched := watchedStore{w.file, allow, func(ctx context.Context) error {
			interrupt()
			return commit(ctx)
		}}
		_, problems := w.workspace("a").using(watched).run(flags{}).Plan(ctx, web.proposal(nil, nil))
		return w.outcome(problems)
	}
	rules{
		"the store's first failure ends the run": func(w *world) {
			requests := 0
			down := watchedStore{w.file, func(context.Context) error {
				requests++
				return errors.New("the disk is gone")
			}, allow}
			saved := w.workspace("a", app("api", "http"), web).using(down).plan()
			saved.fails("the disk is gone")
			w.expect("errors and requests", []int{len(saved.problems), requests}, []int{2, 1})
		},
		"one that is under way outlasts an interrupt": func(w *world) {
			interrupted(w, context.Context.Err).quiet()
		},
		"but not for long": func(w *world) {
			interrupted(w, func(ctx context.Context) error {
				select {
				case <-ctx.Done():
					return ctx.Err()
				case <-time.After(time.Minute):
					return nil
				}
			}).fails("canceled")
		},
		"a rule that runs again starts from what it had": func(w *world) {
			raced := false
			racing := watchedStore{w.file, allow, func(context.Context) error {
				if !raced {
					raced = true
					w.workspace("b").deliver(app("api", "http=100"), app("db", "sql=101")).deliver(app("db", "sql=101"))
				}
				return nil
			}}
			w.workspace("a", app("first", "x=105").nameLater(), web).using(racing).plan().shows("first:105", "web:102").quiet()
			raced = false
			w.restore(nil)
			w.platform = w.workspace("platform").deliver(pool(poolName, "100-109"))
			w.workspace("a", web).using(racing).plan().shows("web:102").quiet()
		},
		"a distant store takes one commit for ten resources": func(w *world) {
			const resources = 100
			var commits atomic.Int32
			distant := watchedStore{w.file, allow, func(context.Context) error {
				commits.Add(1)
				time.Sleep(60 * time.Millisecond)
				return nil
			}}
			run := w.workspace("a").using(distant).run(flags{})
			var calls errgroup.Group
			calls.SetLimit(parallelism)
			for n := range resources {
				calls.Go(func() error {
					time.Sleep(time.Duration(n%parallelism) * time.Millisecond) // Terraform's own work spreads the calls out.
					s := app(fmt.Sprint("app-", n))
					planned, problems := run.Plan(w.context(), s.proposal(nil, nil))
					_, more := run.Apply(w.context(), s.proposal(nil, nil), s.contents(planned.Holding))
					if problems = append(problems, more...); problems.Failed() {
						return fmt.Errorf("%v", problems)
					}
					return nil
				})
			}
			w.check(calls.Wait())
			w.expect(fmt.Sprint(commits.Load(), " commits are few enough"), commits.Load() <= resources/parallelism+3, true)
		},
		"a few resources share a distant store's first commit, and a straggler waits little": func(w *world) {
			const roundTrip = 60 * time.Millisecond
			travel := func(context.Context) error {
				time.Sleep(roundTrip)
				return nil
			}
			run := w.workspace("a").using(watchedStore{w.file, travel, travel}).run(flags{})
			timePlans := func(names ...string) time.Duration {
				began := time.Now()
				var calls sync.WaitGroup
				for n, name := range names {
					calls.Go(func() {
						time.Sleep(time.Duration(n) * time.Millisecond)
						run.Plan(w.context(), app(name, "http").proposal(nil, nil))
					})
				}
				calls.Wait()
				return time.Since(began)
			}
			w.expect("a load and a commit", timePlans("a", "b", "c"), 2*roundTrip)
			w.expect("a pause and a commit", timePlans("d"), roundTrip/2+roundTrip)
		},
		"a move goes on if the old claim is released meanwhile": func(w *world) {
			w.platform.deliver(pool(poolName, "100-109"), pool("other", "100-109"))
			a := w.workspace("a").deliver(web).set(web.in("other"))
			saved := a.plan()
			arriving := false
			a.using(watchedStore{w.file, allow, func(context.Context) error {
				if arriving {
					w.release(ledger.Selection{Workspaces: []string{"a"}})
				}
				return nil
			}})
			between(saved, func() { arriving = true }).quiet()
			w.expectClaimsIn("other", "web:100")
		},
	}.run(t)
}
