package policy

import (
	"fmt"
	"unicode/utf8"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// TeamOf returns the team with the longest pattern that matches a workspace. It
// returns "" if there is none, if two teams tie, or if the workspace is "".
func (p *Policy) TeamOf(workspace string) string {
	if p == nil {
		return ""
	}
	return p.memberNamed(workspace).team
}

// member is a workspace, with its team or else the two listings that tie for it.
type member struct {
	workspace, team string
	tie             []listing
}

func (p *Policy) memberNamed(workspace string) member {
	if workspace == "" {
		return member{}
	}
	var best, rival listing
	longest := 0
	for l := range p.workspaces.matching(workspace) {
		switch length := utf8.RuneCountInString(l.pattern); {
		case length > longest:
			best, rival, longest = l, listing{}, length
		case length == longest && l.team != best.team:
			rival = l
		}
	}
	if rival.team != "" {
		return member{workspace: workspace, tie: []listing{best, rival}}
	}
	return member{workspace: workspace, team: best.team}
}

// standing says which team the workspace is in.
func (m member) standing() string {
	if m.team == "" {
		return fmt.Sprintf("workspace %q is in no team", m.workspace)
	}
	return fmt.Sprintf("workspace %q is in team %q", m.workspace, m.team)
}

func (m member) tieBreach() breach {
	x, y := m.tie[0], m.tie[1]
	return breach{
		rule: TeamRule, summary: "Workspace in two teams",
		fact: fmt.Sprintf("Workspace %q matches %q of team %q and %q of team %q, which are equally long.",
			m.workspace, x.pattern, x.team, y.pattern, y.team),
		wayOut: "Ask the pool's owner to give one team a longer pattern for it, or choose another name for the provider's workspace.",
	}
}

// describeTeams writes `team "a"` or `teams "a" and "b"`.
func describeTeams(teams []string) string {
	if len(teams) == 1 {
		return fmt.Sprintf("team %q", teams[0])
	}
	return "teams " + problem.JoinQuoted(teams)
}
