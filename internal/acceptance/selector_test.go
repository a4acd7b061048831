package acceptance_test

import (
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestSelectorThatMatchesNothing(t *testing.T) {
	t.Parallel()
	testbed.EachCLI(t, func(t *testing.T, cli testbed.CLI) { selectNothing(sqliteLab(t, cli)) })
}

func selectNothing(l lab) {
	l.site(poolBlock("100-109"), serviceBlock("web", "http = {}", ownPool, `labels = { balancer = "haproxy" }`)).Apply()
	list := func(plural, name string, arguments ...string) string {
		return block(fmt.Sprintf(`data "portplan_%s" %q`, plural, name), append(arguments, sharedPool)) +
			fmt.Sprintf("output %q { value = length(data.portplan_%s.%[1]s.%[2]s) }\n", name, plural)
	}
	const misspelt, emptied = `selector = { balancr = "haproxy" }`, `selector = { balancer = "nginx" }`

	s := l.site(list("services", "misspelt", misspelt))
	s.Refuses("plan", "Error: Selector matches no service", `No service has the label "balancr". The nearest labels in use: "balancer".`, "allow_empty = true")
	s.set(list("services", "emptied", emptied))
	s.Expect(s.Must("plan"), "Warning: Selector matches no service", `The nearest values in use: "haproxy".`, "emptied = 0")

	s.set(list("services", "misspelt", misspelt, "allow_empty = true"), list("services", "emptied", emptied, "allow_empty = true"),
		list("services", "matched", `selector = { balancer = "haproxy" }`), list("apps", "no_apps", misspelt))
	quiet := s.Must("plan")
	s.Expect(quiet, "emptied = 0", "matched = 1", "misspelt = 0", "no_apps = 0")
	s.lacks(quiet, "Warning")

	if l.cli != testbed.Terraform {
		return
	}
	testbed.NeedQuery(l.T)
	s.set().Write("all.tfquery.hcl", block(`list "portplan_service" "all"`, []string{"provider = portplan", block("config", []string{sharedPool, misspelt})}))
	s.Expect(s.Must("query"), "Warning: Selector matches no service", `"balancer"`)
}
