package topology_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// largeServices returns each shape of service that can grow, at size n.
func largeServices(n int) map[string]service {
	lines := func(format string) string {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, format+";", 1000+2*i)
		}
		return all.String()
	}
	apps := func(ports func(i int) string) (all []app) {
		for i := range n {
			all = append(all, app{name: fmt.Sprint("app", i), network: "container", ports: ports(i), checks: "up", labels: "x=1", addresses: "::1"})
		}
		return all
	}
	large := []app{{ports: lines("p%d container_port=%[1]d size=2"), checks: lines("c%d port=%[1]d")}}
	return map[string]service{
		"apps with one port":      {selector: "x=1", apps: apps(func(int) string { return http80 })},
		"apps with a port each":   {apps: apps(func(i int) string { return fmt.Sprintf("p%d container_port=80", i) })},
		"ports and checks":        {apps: large},
		"ports reached by number": {ports: lines("s%d target=%[1]d"), apps: large},
		"ports that are misspelt": {ports: lines("q%d"), allowNoBackends: true, apps: large},
	}
}

func planLarge(t testing.TB, s service) {
	t.Helper()
	if planned := planService(s.config(t), nil); planned.problems.Failed() {
		t.Fatal(planned.problems.Errors()[0])
	}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(s service) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		planLarge(t, s)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	large := largeServices(10_000)
	for name, small := range largeServices(1_000) {
		if few, many := allocated(small), allocated(large[name]); many > 15*few {
			t.Errorf("%s: 1,000 took %d bytes, and 10,000 took %d", name, few, many)
		}
	}
}

func BenchmarkLargeServices(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		for name, s := range largeServices(n) {
			b.Run(fmt.Sprint(n, " ", name), func(b *testing.B) {
				for b.Loop() {
					planLarge(b, s)
				}
			})
		}
	}
}
