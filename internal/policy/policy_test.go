package policy_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

type (
	teams = map[string]policy.Team
	list  = []string
)

var pool, _ = allocator.NewPool("the pool", allocator.Definition{Ports: "1-30", Roles: map[string]string{"pay": "1-5", "both": "6-10", "open": "11-15"}})

var shared = policy.Definition{
	Protocols:      list{"TCP", "sctp"},
	RequiredLabels: list{" balancer "},
	Teams: teams{
		"payments": {Workspaces: list{"infra/pay*"}, Roles: list{"pay", "both"}, Names: list{"pay/*", "common/*"}, MaxPorts: new(5)},
		"infra":    {Workspaces: list{" infra/* "}, Roles: list{"both"}, Names: list{"common/*"}},
		"previews": {Workspaces: list{"*-pr-no"}, MaxPortsPerWorkspace: new(2)},
	},
}

type failer interface{ Fatal(args ...any) }

func mustNew(t failer, definition policy.Definition) *policy.Policy {
	p, problems := policy.New(definition, pool)
	if problems.Failed() {
		t.Fatal(problems)
	}
	return p
}

// says fails the test unless there is one problem, which has a phrase, or none if the phrase is empty.
func says(t *testing.T, name string, problems problem.List, phrase string) {
	t.Helper()
	if phrase == "" && len(problems) == 0 {
		return
	}
	if phrase == "" || len(problems) != 1 || !strings.Contains(problems[0].Path.String()+": "+problems[0].Detail, phrase) {
		t.Errorf("%s: got %+v, want %q", name, problems, phrase)
	}
}

func TestWrongDefinitions(t *testing.T) {
	team := func(team policy.Team) policy.Definition { return policy.Definition{Teams: teams{"a": team}} }
	for phrase, definition := range map[string]policy.Definition{
		"not a transport protocol":      {Protocols: list{"http"}},
		"An item is empty":              {Protocols: list{" "}},
		`"" is not a label's key`:       {RequiredLabels: list{""}},
		"List keys alone":               {RequiredLabels: list{"tier=front"}},
		"not a valid name":              {Teams: teams{"a b": {}}},
		`"a" and "b" both list`:         {Teams: teams{"a": {Workspaces: list{"x*", "x*"}}, "b": {Workspaces: list{" x*"}}}},
		`teams.a.workspaces has ""`:     team(policy.Team{Workspaces: list{""}}),
		"on one line":                   team(policy.Team{Workspaces: list{"a\nb"}}),
		"1 to 253 bytes":                team(policy.Team{Workspaces: list{strings.Repeat("a", 254)}}),
		"no name can match":             team(policy.Team{Names: list{"web-?"}}),
		`Did you mean "pay"?`:           team(policy.Team{Roles: list{"Pay"}}),
		"max_ports is -1":               team(policy.Team{MaxPorts: new(-1)}),
		"max_ports_per_workspace is -1": team(policy.Team{MaxPortsPerWorkspace: new(-1)}),
	} {
		_, problems := policy.New(definition, pool)
		says(t, phrase, problems, phrase)
	}
	_, problems := policy.New(team(policy.Team{Roles: list{"later"}}), nil)
	says(t, "a role of an unknown pool", problems, "")
}

// service has one port, "p", and the required label.
func service(name string, start, size int, protocols ports.Protocols) policy.Owner {
	return policy.Owner{
		Kind: "service", Name: maybe.Known(name), Labels: maybe.Known(map[string]string{"balancer": ""}),
		Holding: allocator.Holding{Grants: map[string]allocator.Grant{"p": {Block: ports.Block{Start: start, Size: size}, Protocols: protocols}}},
	}
}

func with(owner policy.Owner, edit func(*policy.Owner)) policy.Owner {
	edit(&owner)
	return owner
}

func TestCheck(t *testing.T) {
	const tcp, udp, tied = ports.TCP, ports.UDP, "infra/x-pr-no"
	plain := service("web", 20, 1, tcp)
	unlabelled := with(plain, func(o *policy.Owner) { o.Labels.Value = nil })
	unnamed := with(plain, func(o *policy.Owner) { o.Name, o.Holding = maybe.Unknown[string](), allocator.Holding{} })
	wants := func(want allocator.Want, roles ...string) allocator.Request {
		want.Name, want.At = "p", problem.Path{"ports", "p"}
		return allocator.Request{Wants: []allocator.Want{want}, Roles: roles}
	}
	role := func(role maybe.String) allocator.Want { return allocator.Want{Shape: allocator.Shape{Role: role}} }
	cases := map[string]struct {
		change policy.Change
		phrase string
	}{
		"nothing reserved":        {policy.Change{Workspace: "x", After: service("web", 11, 9, tcp)}, ""},
		"its own name and role":   {policy.Change{Workspace: "infra/pay-eu", After: service("pay/api", 1, 10, tcp)}, ""},
		"what two teams list":     {policy.Change{Workspace: "infra/dns", After: service("common/x", 6, 1, tcp)}, ""},
		"another team's name":     {policy.Change{Workspace: "infra/dns", After: service("pay/api", 20, 1, tcp)}, `name: The name "pay/api" matches "pay/*", so it is only for team "payments", and workspace "infra/dns" is in team "infra"`},
		"a rename to such a name": {policy.Change{Workspace: "x", Before: &plain, After: service("common/x", 20, 1, tcp)}, `teams "infra" and "payments", and workspace "x" is in no team`},
		"another team's role":     {policy.Change{Workspace: "infra/dns", After: service("web", 4, 4, tcp), Request: wants(allocator.Want{})}, `ports.p: Role "pay", with ports 4-5, is only for team "payments"`},
		"growth inside that role": {policy.Change{Workspace: "x", Before: new(service("web", 1, 2, tcp)), After: service("web", 1, 3, tcp)}, "with port 3,"},
		"a spare number there":    {policy.Change{Workspace: "x", After: with(plain, func(o *policy.Owner) { o.Spare = []ports.Block{ports.One(5)} })}, "with port 5,"},

		"a refused protocol":           {policy.Change{After: service("web", 20, 1, tcp|udp)}, "allows only tcp,sctp, not udp on port 20"},
		"added to an old number":       {policy.Change{Before: &plain, After: service("web", 20, 1, udp)}, "not udp on port 20"},
		"on a number that was spare":   {policy.Change{Before: &policy.Owner{Holding: allocator.Holding{Spare: []ports.Block{ports.One(20)}}}, After: service("web", 20, 1, udp)}, "not udp on port 20"},
		"on a number that had any":     {policy.Change{Before: new(service("web", 20, 1, 0)), After: service("web", 20, 1, udp)}, ""},
		"an unknown protocol":          {policy.Change{After: service("web", 20, 1, 0)}, ""},
		"a missing label":              {policy.Change{After: unlabelled}, `labels: The pool requires the label "balancer"`},
		"a dropped label":              {policy.Change{Before: &plain, After: unlabelled}, "requires the label"},
		"unknown labels":               {policy.Change{After: with(unlabelled, func(o *policy.Owner) { o.Labels.Unknown = true })}, ""},
		"a bare port has neither rule": {policy.Change{After: with(service("web", 20, 1, ports.AllProtocols), func(o *policy.Owner) { o.Kind, o.Labels.Value = "port", nil })}, ""},

		"no number yet, from a reserved role": {policy.Change{After: unnamed, Request: wants(allocator.Want{}, "pay")}, `Role "pay", with port "p"`},
		"no number yet, with its own role":    {policy.Change{After: unnamed, Request: wants(role(maybe.Known("both")), "open")}, `Role "both"`},
		"no number yet, with an open role":    {policy.Change{After: unnamed, Request: wants(allocator.Want{}, "pay", "open")}, ""},
		"no number yet, in the role's team":   {policy.Change{Workspace: "infra/pay", After: unnamed, Request: wants(allocator.Want{}, "pay")}, ""},
		"no number yet, and no known role":    {policy.Change{After: unnamed, Request: wants(role(maybe.Unknown[string]()), "pay")}, ""},
		"no number yet, for udp":              {policy.Change{After: unnamed, Request: wants(allocator.Want{Protocols: udp})}, `not udp on port "p"`},
		"no number yet, but perhaps its old":  {policy.Change{Before: &plain, After: unnamed, Request: wants(allocator.Want{Protocols: udp}, "pay")}, ""},

		"a tie":                    {policy.Change{Workspace: tied, After: plain}, "equally long"},
		"a tie, and a new port":    {policy.Change{Workspace: tied, Before: &plain, After: service("web", 20, 2, tcp)}, "equally long"},
		"a tie, and a new name":    {policy.Change{Workspace: tied, Before: &plain, After: service("www", 20, 1, tcp)}, "equally long"},
		"a tie under a longer one": {policy.Change{Workspace: "infra/pay-pr-no", After: plain}, ""},
	}
	p := mustNew(t, shared)
	for name, c := range cases {
		says(t, name, p.Check(c.change), c.phrase)
		says(t, name+", with no policy", mustNew(t, policy.Definition{}).Check(c.change), "")
	}
}

func TestQuota(t *testing.T) {
	p := mustNew(t, shared)
	for name, c := range map[string]struct {
		workspace     string
		before, after policy.Tally
		phrase        string
	}{
		"up to a team's":        {"infra/pay", policy.Tally{Team: 4}, policy.Tally{Team: 5, Workspace: 5}, ""},
		"past a team's":         {"infra/pay", policy.Tally{Team: 4}, policy.Tally{Team: 6}, `may have 5 ports in this pool, and workspace "infra/pay" would bring it to 6`},
		"level above a team's":  {"infra/pay", policy.Tally{Team: 9}, policy.Tally{Team: 9}, ""},
		"up to a workspace's":   {"a-pr-no", policy.Tally{}, policy.Tally{Team: 99, Workspace: 2}, ""},
		"past a workspace's":    {"a-pr-no", policy.Tally{}, policy.Tally{Workspace: 3}, "raise max_ports_per_workspace"},
		"down to above its own": {"a-pr-no", policy.Tally{Workspace: 9}, policy.Tally{Workspace: 8}, ""},
		"in no team":            {"x", policy.Tally{}, policy.Tally{Team: 99, Workspace: 99}, ""},
	} {
		says(t, name, p.CheckQuota(c.workspace, c.before, c.after), c.phrase)
		if got := p.HasQuota(c.workspace); got != (c.workspace != "x") {
			t.Errorf("%s: HasQuota is %v", name, got)
		}
	}
}

func TestOutside(t *testing.T) {
	violations := mustNew(t, shared).Outside([]policy.Claim{
		{Owner: service("pay/a", 1, 3, ports.TCP), Workspace: "infra/pay-eu"},
		{Owner: service("pay/b", 1, 3, ports.TCP), Workspace: "infra/pay-us"},
		{Owner: service("pay/c", 20, 3, ports.TCP), Workspace: "a-pr-no"},
		{Owner: service("pay/old", 4, 1, ports.UDP)},
		{Owner: service("pay/d", 5, 1, ports.TCP), Workspace: "infra/x-pr-no"},
		{Owner: service("e", 25, 1, ports.TCP), Workspace: "infra/x-pr-no"},
	})
	for i := range violations {
		violations[i].Detail = ""
	}
	want := []policy.Violation{
		{Rule: policy.NameRule, Kind: "service", Name: "pay/c", Team: "previews", Workspace: "a-pr-no"},
		{Rule: policy.ProtocolRule, Kind: "service", Name: "pay/old"},
		{Rule: policy.TeamRule, Workspace: "infra/x-pr-no"},
		{Rule: policy.TeamQuotaRule, Team: "payments"},
		{Rule: policy.WorkspaceQuotaRule, Team: "previews", Workspace: "a-pr-no"},
	}
	if diff := cmp.Diff(want, violations); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
