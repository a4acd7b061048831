package plandiff_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/plandiff"
)

// change writes one of a plan's resource_changes. Its address is its type and name, without the prefix.
func change(address, before, after string, more ...string) string {
	kind, _, _ := strings.Cut(address, ".")
	address, deposed, _ := strings.Cut(address, " deposed ")
	fields := append([]string{`"before": ` + cmp.Or(before, "null"), `"after": ` + cmp.Or(after, "null")}, more...)
	return fmt.Sprintf(`{"address": %q, "deposed": %q, "mode": "managed", "type": "portplan_%s", "change": {%s}}`, address, deposed, kind, strings.Join(fields, ", "))
}

func plan(changes ...string) string {
	return `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` + strings.Join(changes, ", ") + `]}`
}

func app(pool, name string, numbers map[string]int) string {
	var mappings []string
	for _, port := range slices.Sorted(maps.Keys(numbers)) {
		mappings = append(mappings, fmt.Sprintf(`%q: {"host_port": %d, "size": 1}`, port, numbers[port]))
	}
	return fmt.Sprintf(`{"pool": %q, "name": %q, "mappings": {%s}}`, pool, name, strings.Join(mappings, ", "))
}

func block(size int, maxSize string) string {
	return fmt.Sprintf(`{"name": "s", "ports": {"b": {"max_size": %s}}, "listeners": {"b": {"port": 100, "size": %d}}}`, maxSize, size)
}

func describe(t interface{ Fatal(...any) }, text string) string {
	changes, err := plandiff.Changes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	side := func(port *plandiff.Port) string {
		switch {
		case port == nil:
			return "-"
		case !port.Known():
			return port.Name + "=?"
		}
		return port.Name + "=" + port.Block.String()
	}
	var lines []string
	for _, c := range changes {
		action := []string{"moved", "freed", "shrunk", "unknown", "grown", "added"}[c.Action]
		lines = append(lines, strings.Join([]string{action, c.Latest().Address, side(c.Before), side(c.After)}, " "))
	}
	return strings.Join(lines, "; ")
}

func TestChanges(t *testing.T) {
	type n = map[string]int
	web, moved := app("p", "web", n{"a": 1}), app("p", "web", n{"a": 2})
	const table = `{"ports": "1-9", "assigned": {"a": 1}}`
	for name, c := range map[string]struct{ plan, want string }{
		"no resources": {`{"format_version": "1.2", "planned_values": {}}`, ""},
		"gravest first": {
			plan(change("app.x", app("p", "web", n{"b": 2, "c": 3}), app("p", "web", n{"a": 1, "c": 4}))),
			"moved app.x c=3 c=4; freed app.x b=2 -; added app.x - a=1",
		},
		"two ports trade numbers": {
			plan(change("app.x", app("p", "web", n{"a": 1, "b": 2}), app("p", "web", n{"a": 2, "b": 1}))),
			"moved app.x b=2 b=1; moved app.x a=1 a=2",
		},
		"a move with a new address": {plan(change("app.x", web, ""), change("app.y", "", moved)), "moved app.y a=1 a=2"},
		"a move with a new name":    {plan(change("app.x", web, app("q", "site", n{"a": 2}))), "moved app.x a=1 a=2"},
		"a new address and pool":    {plan(change("app.x", web, ""), change("app.y", "", app("q", "web", n{"a": 1}))), ""},
		"another owner gets it":     {plan(change("app.x", web, ""), change("app.y", "", app("p", "site", n{"a": 1}))), "freed app.x a=1 -; added app.y - a=1"},
		"a list loses its first": {
			plan(change("app.x[0]", app("", "old", n{"a": 5}), app("", "web", n{"a": 1})), change("app.x[1]", app("", "web", n{"a": 1}), "")),
			"freed app.x[0] a=5 -",
		},
		"namesakes with no pool": {
			plan(change("app.x", app("", "web", n{"a": 1}), ""), change("app.y", app("", "web", n{"a": 2}), app("", "web", n{"a": 2}))),
			"freed app.x a=1 -",
		},
		"a private port":   {plan(change("app.x", web, `{"name": "web", "mappings": {"a": {"host_port": null, "size": 1}}}`)), "freed app.x a=1 -"},
		"forgotten":        {plan(change("app.x", web, "", `"actions": ["forget"]`)), ""},
		"a deposed object": {plan(change("app.x", web, web), change("app.x deposed 1", app("p", "web", n{"a": 1, "b": 2}), "")), "freed app.x b=2 -"},
		"released, and made again": {
			strings.Replace(plan(change("app.x", "", moved)), "{", `{"resource_drift": [`+change("app.x", web, "")+"], ", 1), "moved app.x a=1 a=2",
		},

		"an unknown number": {
			plan(change("app.x", web, `{"name": "web", "mappings": {"a": {"size": 1}, "b": {"size": 1}}}`, `"after_unknown": {"mappings": {"a": {"host_port": true}, "b": {"host_port": true}}}`)),
			"unknown app.x a=1 a=?; added app.x - b=?",
		},
		"unknown names":    {plan(change("app.x", web, `{"name": "web"}`, `"after_unknown": {"mappings": true}`)), "unknown app.x - =?; unknown app.x a=1 -"},
		"unknown max_size": {plan(change("service.x", block(2, `"9"`), block(2, "null"), `"after_unknown": {"ports": {"b": {"max_size": true}}}`)), "unknown service.x b=100-101 b=?"},

		"a block grows":          {plan(change("service.x", block(2, `"9"`), block(3, `"9"`))), "grown service.x b=100-101 b=100-102"},
		"a block shrinks":        {plan(change("service.x", block(3, "null"), block(2, `"9"`))), "shrunk service.x b=100-102 b=100-101"},
		"a block gains max_size": {plan(change("service.x", block(2, "null"), block(2, `"9"`))), "grown service.x b=100-101 b=100-101"},
		"a block loses max_size": {plan(change("service.x", block(2, `"9"`), block(2, "null"))), "shrunk service.x b=100-101 b=100-101"},

		"a table's number changes hands": {plan(change("table.x", table, `{"assigned": {"b": 1}}`)), "freed table.x a=1 -; added table.x - b=1"},
		"a table's new address":          {plan(change("table.x", table, ""), change("table.y", "", table)), ""},
		"two tables":                     {plan(change("table.x", table, ""), change("table.y", "", `{"assigned": {"a": 2}}`)), "freed table.x a=1 -; added table.y - a=2"},

		"a port moves":        {plan(change("port.x", `{"name": "ssh", "port": 1}`, `{"name": "ssh", "port": 2}`)), "moved port.x =1 =2"},
		"an unknown port":     {plan(change("port.x", "", `{"name": "ssh"}`, `"after_unknown": {"port": true}`)), "added port.x - =?"},
		"from random_integer": {plan(change("port.x", `{"name": null, "pool": null, "port": 1}`, `{"name": "ssh", "pool": "p", "port": 1}`)), ""},
		"not ours":            {plan(change("pool.x", "", `{"ports": "1-9"}`), strings.Replace(change("app.x", "", web), "managed", "data", 1)), ""},
	} {
		if got := describe(t, c.plan); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestKeptNumbersAreNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var changes []string
		for i := range rapid.IntRange(1, 5).Draw(t, "apps") {
			either := func(what, old, changed string) string {
				return rapid.SampledFrom([]string{old, changed}).Draw(t, what)
			}
			address, name := fmt.Sprint("app.x", i), fmt.Sprint("web", i)
			before := app("p", name, map[string]int{"a": 2*i + 1, "b": 2*i + 2})
			numbers := map[string]int{either("port", "a", "c"): 2*i + 1, "b": 2*i + 2}
			if rapid.Bool().Draw(t, "new address") {
				changes = append(changes, change(address, before, ""), change(address+"[0]", "", app("p", name, numbers)))
			} else {
				changes = append(changes, change(address, before, app(either("pool", "p", "q"), either("name", name, name+"-new"), numbers)))
			}
		}
		if got := describe(t, plan(rapid.Permutation(changes).Draw(t, "order")...)); got != "" {
			t.Fatal(got)
		}
	})
}

func TestWhatIsNoWholePlanIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		" \n":           "is empty",
		"PK\x03\x04":    "is a saved plan",
		"Plan: 1 to ad": "terraform show -json plan",
		plan() + plan(): "one whole plan",

		`{"format_version": "1.0", "values": {}}`:         "no plan",
		`{"format_version": "2.0", "planned_values": {}}`: "upgrade portplan",
		`{"planned_values": {}, "errored": true}`:         "a plan that failed",

		plan(change("app.x", "", `{"name": "web"}`)):  "app.x: it has no mappings",
		plan(change("port.x", "", `{"port": "ssh"}`)): "cannot be read, port.x",
		plan(change("port.x", `{}`, `{"port": 1}`)):   "port.x: it has no port",
		plan(change("range.x", "", `{}`)):             "does not know its type",
	} {
		if _, err := plandiff.Changes([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %q", text, err, want)
		}
	}
}
