package benchmark

import (
	"fmt"
	"strings"
	"testing"
)

const apps = widePool + `
resource "portplan_app" "many" {
  count     = var.n
  name      = "app-${count.index}"
  pool      = portplan_pool.all.name
  addresses = ["127.0.0.5"]
  ports     = { http = { container_port = 8080 }, metrics = {} }
  checks    = { ready = { port = "http", path = "/healthz" } }
}`

// backends copies one app, since Terraform would spend all its time on as many resources.
const backends = widePool + manyNames + `
resource "portplan_app" "model" {
  name      = "model"
  network   = "container"
  addresses = ["127.0.0.5"]
  labels    = { tier = "front" }
  ports     = { http = { container_port = 8080 } }
}
resource "portplan_service" "one" {
  name = "one"
  pool = portplan_pool.all.name
  apps = [for name in local.names : merge(portplan_app.model, { name = name })]
}`

// BenchmarkResources shows how time grows with size, and how much of it is the provider's.
func BenchmarkResources(b *testing.B) {
	for b.Loop() {
		printHeading("Seconds (provider's CPU)", "Plan", "Apply", "No change", "One more", "Peak MB")
		for _, job := range []struct {
			name, config string
			sizes        []int
		}{
			{"ports", singlePorts, []int{1, 100, 1000}},
			{"services", services("a = {}"), []int{1, 10, 100, 1000}},
			{"apps", apps, []int{10, 100, 1000}},
			{"apps and services wired by `count`", wiredByCount("portplan_app.many"), []int{125, 250, 500}},
			{"of them wired through a local value", wiredByCount("local.apps"), []int{125, 250, 500}},
			{"backends of one service", backends, []int{10, 100, 1000}},
			{"names in a table", table, []int{10, 1000, 10_000}},
		} {
			for _, size := range job.sizes {
				cycle := runLifeCycle(b, workspace(b, job.config), size)
				cells := cycle.cells()
				for phase, s := range cycle {
					cells[phase] = s.String()
				}
				printRow(fmt.Sprint(size, " ", job.name), cells...)
			}
		}
	}
}

// BenchmarkFunctions times a plan that makes one call.
func BenchmarkFunctions(b *testing.B) {
	repeat := func(size int, separator, item string) string {
		items := make([]string, size)
		for i := range items {
			items[i] = fmt.Sprintf(item, i+1)
		}
		return strings.Join(items, separator)
	}
	marathon := func(size int) string {
		return `{"apps": [` + repeat(size, ",\n", `{"id": "app-%d", "cmd": "run", "portDefinitions": [{"name": "http", "port": 0}]}`) + `]}`
	}
	kubernetes := func(size int) string {
		return repeat(size, "---\n", "apiVersion: v1\nkind: Service\nmetadata: {name: web-%d}\nspec:\n  type: NodePort\n  ports: [{name: http, port: 80}]\n")
	}
	nomad := func(size int) string {
		return "job \"job\" {\n" + repeat(size, "\n", "group \"group-%d\" {\n  network {\n    port \"http\" {}\n  }\n}") + "\n}"
	}
	numbers := func(size int) string { return repeat(size, ",", "%d") }

	for b.Loop() {
		printHeading("Seconds (provider's CPU)", "10 items", "1,000", "10,000")
		for _, call := range []struct {
			expression string
			text       func(size int) string
		}{
			{"expand_ports(local.text)", numbers},
			{`format_ports(split(",", local.text))`, numbers},
			{"from_marathon(local.text)", marathon},
			{"to_marathon(local.text, {}, {})", marathon},
			{"from_kubernetes(local.text)", kubernetes},
			{"to_kubernetes(local.text, {}, {})", kubernetes},
			{"from_nomad(local.text)", nomad},
			{"to_nomad(local.text, {}, {})", nomad},
		} {
			w := workspace(b, "locals { text = file(\"input\") }\noutput \"size\" { value = length(provider::portplan::"+call.expression+") }")
			var cells []any
			for _, size := range []int{10, 1000, 10_000} {
				w.Write("input", call.text(size))
				cells = append(cells, measure(b, w, "plan", "-var=n=0"))
			}
			name, _, _ := strings.Cut(call.expression, "(")
			printRow("`"+name+"`", cells...)
		}
	}
}
