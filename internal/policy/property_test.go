package policy_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

var (
	patterns = rapid.StringOfN(rapid.SampledFrom([]rune("aé/**")), 1, 5, -1)
	texts    = rapid.StringOfN(rapid.SampledFrom([]rune("aaé/*")), 1, 6, -1)
)

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := patterns.Draw(t, "pattern")
		expression := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$")
		for _, text := range append(rapid.SliceOfN(texts, 20, 20).Draw(t, "texts"), "") {
			if got := policy.Match(pattern, text); got != expression.MatchString(text) {
				t.Fatalf("Match(%q, %q) is %v", pattern, text, got)
			}
		}
	})
}

func TestTeamOfAgreesWithTryingEveryPattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		definition := policy.Definition{Teams: teams{}}
		teamOf := rapid.MapOfN(patterns, rapid.SampledFrom(list{"x", "y", "z"}), 0, 12).Draw(t, "teams")
		for pattern, name := range teamOf {
			definition.Teams[name] = policy.Team{Workspaces: append(definition.Teams[name].Workspaces, pattern)}
		}
		p := mustNew(t, definition)
		for _, workspace := range rapid.SliceOfN(texts, 20, 20).Draw(t, "workspaces") {
			byLength, longest := map[int]list{0: {""}}, 0
			for pattern, name := range teamOf {
				if length := utf8.RuneCountInString(pattern); policy.Match(pattern, workspace) {
					byLength[length], longest = append(byLength[length], name), max(longest, length)
				}
			}
			want := slices.Min(byLength[longest])
			if want != slices.Max(byLength[longest]) {
				want = ""
			}
			if got := p.TeamOf(workspace); got != want {
				t.Fatalf("%q is in team %q, want %q", workspace, got, want)
			}
		}
	})
}

var (
	workspaces = rapid.SampledFrom(list{"x", "infra/pay", "infra/dns", "a-pr-no", "infra/x-pr-no"})
	blocks     = rapid.Custom(func(t *rapid.T) ports.Block {
		return ports.Block{Start: rapid.IntRange(1, 27).Draw(t, "start"), Size: rapid.IntRange(1, 4).Draw(t, "size")}
	})
	grants = rapid.Custom(func(t *rapid.T) allocator.Grant {
		return allocator.Grant{Block: blocks.Draw(t, "block"), Protocols: rapid.SampledFrom([]ports.Protocols{ports.TCP, ports.TCP, ports.UDP, ports.AllProtocols}).Draw(t, "protocols")}
	})
	owners = rapid.Custom(func(t *rapid.T) policy.Owner {
		return policy.Owner{
			Kind:   "app",
			Name:   maybe.Known(rapid.SampledFrom(list{"web", "pay/a", "common/a"}).Draw(t, "name")),
			Labels: maybe.Known(map[string]string{rapid.SampledFrom(list{"balancer", "tier"}).Draw(t, "label"): "x"}),
			Holding: allocator.Holding{
				Grants: rapid.MapOfN(rapid.SampledFrom(list{"a", "b", "c"}), grants, 0, 3).Draw(t, "grants"),
				Spare:  rapid.SliceOfN(blocks, 0, 1).Draw(t, "spare"),
			},
		}
	})
)

func TestCountIsTheDistinctNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		holding := owners.Draw(t, "owner").Holding
		if got, want := policy.Count(holding), holding.Numbers().Len(); got != want {
			t.Fatalf("the count is %d, want %d", got, want)
		}
	})
}

func TestRulesTakeNothingAway(t *testing.T) {
	p := mustNew(t, shared)
	rapid.Check(t, func(t *rapid.T) {
		before := owners.Draw(t, "owner")
		// It keeps some of its ports, under other names.
		after := with(before, func(o *policy.Owner) { o.Grants = map[string]allocator.Grant{} })
		for _, name := range rapid.SliceOf(rapid.SampledFrom(list{"a", "b", "c"})).Draw(t, "kept") {
			if grant, had := before.Grants[name]; had {
				after.Grants["new-"+name] = grant
			}
		}
		if problems := p.Check(policy.Change{Workspace: workspaces.Draw(t, "workspace"), Before: &before, After: after}); len(problems) > 0 {
			t.Fatal(problems)
		}
	})
}

func TestWhatIsAllowedStaysInsideTheRules(t *testing.T) {
	p := mustNew(t, shared)
	rapid.Check(t, func(t *rapid.T) {
		change := policy.Change{Workspace: workspaces.Draw(t, "workspace")}
		for _, change.After = range rapid.SliceOfN(owners, 30, 30).Draw(t, "changes") {
			count := policy.Count(change.After.Holding)
			problems := append(p.Check(change), p.CheckQuota(change.Workspace, policy.Tally{}, policy.Tally{Team: count, Workspace: count})...)
			violations := p.Outside([]policy.Claim{{Owner: change.After, Workspace: change.Workspace}})
			if problems.Failed() != (len(violations) > 0) {
				t.Fatalf("the change has the problems %v, but its outcome the violations %v", problems, violations)
			}
			if !problems.Failed() {
				change.Before = new(change.After)
			}
		}
	})
}

func BenchmarkTeamOf(b *testing.B) {
	for _, count := range []int{2, 200} {
		definition := policy.Definition{Teams: teams{"others": {Workspaces: list{"*"}}}}
		for i := range count - 1 {
			definition.Teams[fmt.Sprint("team-", i)] = policy.Team{Workspaces: list{fmt.Sprintf("infra/team-%d/*", i)}}
		}
		p := mustNew(b, definition)
		b.Run(fmt.Sprint(count, " teams"), func(b *testing.B) {
			for b.Loop() {
				p.TeamOf("infra/team-0/production")
			}
		})
	}
}
