package ledger_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/journal"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

func TestUnreadableRecords(t *testing.T) {
	refuses := func(key, record string) func(*world) {
		return func(w *world) {
			w.edit(journal.Changes{key: []byte(record)})
			w.workspace("a", web).plan().fails("Cannot use the ledger", key, "upgrade the provider")
		}
	}
	rules{
		"a pool that cannot be parsed": refuses("claim/X", `{"kind":"pool","name":"nodes","definition":{"ports":"1-9","strategy":"best"}}`),
		"a pool with no definition":    refuses("claim/X", `{"kind":"pool","name":"nodes"}`),
		"an unknown field":             refuses("claim/X", `{"kind":"pool","name":"nodes","definition":{"ports":"1-9","quota":1}}`),
		"a number that is no port":     refuses("claim/X", `{"kind":"app","name":"x","grants":{"a":{"start":-5,"size":1}}}`),
		"an unknown record":            refuses("quota", `{}`),
	}.run(t)
}

func TestRecordsOfEarlierReleases(t *testing.T) {
	rules{
		"a claim gains its addresses from its detail, and the next commit stores that": func(w *world) {
			w.platform.deliver(pool(poolName, "100", "address"))
			token := w.workspace("a").deliver(app("web", "http=100").on("h1")).state["web"].Token
			for _, old := range []string{
				`{"kind":"app","name":"web","revision":1,"grants":{"http":{"start":100,"size":1}},"mark":{"name":"web"}}`,
				`{"kind":"app","name":"web","revision":1,"grants":{"http":{"start":100,"size":1,"keys":"{host_port=100}"}},"format":2}`,
			} {
				w.edit(journal.Changes{"claim/" + token: []byte(old), "marks/" + token: []byte(`[{"heir":{"kind":"app","name":"web"}}]`), "holds/app/api": nil})
				w.workspace("b", app("api", "http").on("h2")).plan().shows("api:100")
				stored := string(w.records("claim/")[token])
				w.expect(stored, strings.HasSuffix(stored, `"addresses":["h1"],"format":3}`) && len(w.records("marks/")) == 0, true)
			}
		},
		"a claim whose detail has other numbers keeps its own": func(w *world) {
			token := w.workspace("a").deliver(app("web", "http=100")).state["web"].Token
			w.edit(journal.Changes{"claim/" + token: []byte(`{"kind":"app","name":"web","revision":1,"grants":{"http":{"start":105,"size":1}}}`)})
			w.expectClaims("web:105")
		},
		"a vacancy is inherited": func(w *world) {
			w.edit(journal.Changes{"vacancy/X": fmt.Appendf(nil, `{"claim":{"kind":"app","name":"web","revision":4,"grants":{"http":{"start":105,"size":1,"keys":"{}"}},"format":2},
				"heir":{"kind":"app","name":"web"},"workspace":"a","at":%d}`, w.now().Unix())})
			w.workspace("a", web).plan().shows("web:105").apply().quiet()
		},
		"a closure still waits for its witnesses": func(w *world) {
			w.edit(journal.Changes{"closed": []byte(`{"id":"ID","by":"a","at":"2030-01-01T00:00:00Z","why":"so","seen":["a"],"witnesses":{"a":"X"}}`)})
			w.rebuild(w.platform)
			w.reopen(false).fails(`workspace "a"`)
		},
		"a stamp of the default file is known as one": func(w *world) {
			trial := w.newStore()
			a := w.workspace("a").using(trial).deliver(pool(poolName, "100-109"), web)
			w.defaultFile = trial.String()
			a.using(w.file).plan().warns("last used the default file")
		},
		"a rebuild under way can be finished": func(w *world) {
			w.edit(journal.Changes{"rebuilding": json.RawMessage(`"ID"`)})
			w.workspace("a", web).plan().fails("a rebuild was started")
			w.platform.plan(flags{repair: ledger.Rebuild}).warns("Pool is closed")
			w.platform.plan(flags{repair: ledger.Done}).warns("Rebuild is done")
			w.expectClosed(false)
		},
		"or ended by force": func(w *world) {
			w.edit(journal.Changes{"rebuilding": json.RawMessage(`"ID"`)})
			w.reopen(true).quiet()
			w.expectClosed(false)
		},
	}.run(t)
}
