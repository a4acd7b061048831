package policy

import (
	"fmt"
	"maps"
	"slices"
)

// Share is some numbers that a workspace has, as Count gives them. A workspace may have many shares.
type Share struct {
	Workspace string
	Numbers   int
}

// TeamUse is how many numbers a team has.
type TeamUse struct {
	Name string
	Team
	Used int
	// ByWorkspace divides Used among the workspaces that have a share.
	ByWorkspace map[string]int
}

// Use returns every team, by name, with the shares of its workspaces.
func (p *Policy) Use(shares []Share) []TeamUse {
	if p == nil {
		return nil
	}
	names := slices.Sorted(maps.Keys(p.teams))
	uses := make([]TeamUse, len(names))
	for i, name := range names {
		uses[i] = TeamUse{Name: name, Team: p.teams[name], ByWorkspace: map[string]int{}}
	}
	for _, share := range shares {
		if i, found := slices.BinarySearch(names, p.TeamOf(share.Workspace)); found {
			uses[i].Used += share.Numbers
			uses[i].ByWorkspace[share.Workspace] += share.Numbers
		}
	}
	return uses
}

// Claim is an applied owner. Workspace is "" if it is unknown, and then no rule of teams applies.
type Claim struct {
	Owner
	Workspace string
}

// Violation is something that a pool has, and that its rules would refuse if it were new.
type Violation struct {
	Rule Rule
	// Kind and Name are the owner's, and empty for a rule about a whole team or workspace.
	Kind, Name      string
	Team, Workspace string
	// Detail is a sentence.
	Detail string
}

// Outside lists what is outside the rules: of each claim in turn, and then of the quotas.
func (p *Policy) Outside(claims []Claim) []Violation {
	if p == nil {
		return nil
	}
	var violations []Violation
	shares := make([]Share, len(claims))
	tied := map[string]bool{}
	for i, claim := range claims {
		shares[i] = Share{claim.Workspace, Count(claim.Holding)}
		m, change := p.memberNamed(claim.Workspace), Change{After: claim.Owner}
		breaches := p.ownerBreaches(change)
		switch {
		case m.tie != nil && !tied[m.workspace]:
			tied[m.workspace] = true
			violations = append(violations, Violation{Rule: TeamRule, Workspace: m.workspace, Detail: m.tieBreach().fact})
		case m.tie == nil && m.workspace != "":
			breaches = append(p.teamBreaches(m, change), breaches...)
		}
		for _, b := range breaches {
			violations = append(violations, Violation{b.rule, claim.Kind, claim.Name.Value, m.team, m.workspace, b.fact})
		}
	}
	for _, use := range p.Use(shares) {
		violations = append(violations, use.violations()...)
	}
	return violations
}

func (u TeamUse) violations() []Violation {
	var violations []Violation
	if exceeds(u.Used, u.MaxPorts) {
		detail := describeExcess(fmt.Sprintf("Team %q", u.Name), u.Used, *u.MaxPorts)
		violations = append(violations, Violation{Rule: TeamQuotaRule, Team: u.Name, Detail: detail})
	}
	for _, workspace := range slices.Sorted(maps.Keys(u.ByWorkspace)) {
		if used := u.ByWorkspace[workspace]; exceeds(used, u.MaxPortsPerWorkspace) {
			detail := describeExcess(fmt.Sprintf("Workspace %q of team %q", workspace, u.Name), used, *u.MaxPortsPerWorkspace)
			violations = append(violations, Violation{Rule: WorkspaceQuotaRule, Team: u.Name, Workspace: workspace, Detail: detail})
		}
	}
	return violations
}
