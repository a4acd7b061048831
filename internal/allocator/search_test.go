package allocator_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

func among(rivals allocator.Rivals) allocator.Neighbours {
	return allocator.Neighbours{Against: func(allocator.Use) allocator.Rivals { return rivals }}
}

func pickOne(t testing.TB, pool *allocator.Pool, seed int, rivals allocator.Rivals) allocator.Fresh {
	t.Helper()
	result, problems := allocator.Allocate(pool, allocator.Request{Seed: fmt.Sprint(seed), Wants: parseWants("x")}, among(rivals))
	if problems.Failed() {
		t.Fatal(problems)
	}
	return result.Fresh[0]
}

func TestHashTakesSomePortsLast(t *testing.T) {
	const text = "10079-10081,32767-32768,60999-61000"
	for name, c := range map[string]struct {
		strategy string
		// rounds are the sets that are used up one after another.
		rounds []string
	}{
		"hash":   {"hash", []string{"10079,10081,32767,61000", "32768,60999", "10080"}},
		"lowest": {"lowest", []string{"10079", "10080", "10081,32767", "32768"}},
	} {
		pool := mustPool(t, flat, allocator.Definition{Ports: text, Strategy: c.strategy})
		for seed := range 20 {
			var taken ports.Set
			for _, round := range c.rounds {
				for range set(round).Len() {
					request := allocator.Request{Seed: fmt.Sprint(seed), Wants: parseWants("x")}
					result, _ := allocator.Allocate(pool, request, among(allocator.Rivals{Taken: taken}))
					if got := result.Grants["x"].Block; !set(round).Covers(got) {
						t.Fatalf("%s: got %s after %s, want one of %s", name, got, taken, round)
					}
					taken.Add(result.Grants["x"].Block)
				}
			}
		}
	}
}

func TestShapesAvoidThePortsTakenLast(t *testing.T) {
	for wants, want := range map[string]string{
		"rtp size=100":               "rtp=32668-32767",
		"rtp size=20000":             "rtp=22768-42767",
		"a; b follows=a offset=9999": "a=22768 b=32767",
	} {
		pool := mustPool(t, flat, allocator.Definition{Ports: "22768-42767"})
		result, problems := allocator.Allocate(pool, allocator.Request{Wants: parseWants(wants)}, allocator.Neighbours{})
		if got := describe(result.Holding); got != want {
			t.Errorf("%s got %s, want %s: %v", wants, got, want, problems)
		}
	}
}

// A scan from the first choice would send every displaced pick to the end of the
// run that it fell in, where they would meet.
func TestDisplacedPicksScatter(t *testing.T) {
	for text, taken := range map[string]string{"20000-29999": "20000-26999", "32000-60999": ""} {
		pool := mustPool(t, flat, allocator.Definition{Ports: text})
		var picked ports.Set
		for seed := range 50 {
			picked.Add(pickOne(t, pool, seed, allocator.Rivals{Taken: set(taken)}).Block)
		}
		if picked.Len() < 46 {
			t.Errorf("50 picks in %s got only %s", text, picked)
		}
	}
}

func TestPassedListsWhatPromisesCost(t *testing.T) {
	for _, strategy := range []string{"hash", "lowest"} {
		pool := mustPool(t, flat, allocator.Definition{Ports: "20000-20999", Strategy: strategy})
		var choices []int
		rivals := allocator.Rivals{Promised: set("20998"), Taken: set("20001")}
		for range 7 {
			fresh := pickOne(t, pool, 1, rivals)
			if want := choices[:min(len(choices), 4)]; !slices.Equal(fresh.Passed, want) {
				t.Fatalf("%s passed %v on its way to %d, want %v", strategy, fresh.Passed, fresh.Start, want)
			}
			choices = append(choices, fresh.Start)
			rivals.Promised.Add(fresh.Block)
		}
	}
}

func BenchmarkOnePick(b *testing.B) {
	pool := mustPool(b, flat, allocator.Definition{Ports: "1-65535"})
	rivals := allocator.Rivals{Taken: set("1-9000,65000"), Promised: set("9001-9100,65001")}
	b.ReportAllocs()
	for seed := 0; b.Loop(); seed++ {
		pickOne(b, pool, seed, rivals)
	}
}
