package cli

import (
	"slices"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
)

// This file explains the ledger's choice of claims to release. It decides nothing.

type sparedClaim struct {
	*ledger.Claim
	why string
}

// spared returns the claims that were asked for, by name or by --workspace, and are not freed.
func (r releaseRequest) spared(s *ledger.Snapshot, choice ledger.Choice) []sparedClaim {
	freed, found := tokensOf(choice.Freed), tokensOf(choice.Found)
	var spared []sparedClaim
	for _, claim := range s.Claims {
		switch {
		case freed[claim.Token], !r.asksFor(claim):
		case found[claim.Token]:
			spared = append(spared, sparedClaim{claim, "the rebuild has found it in a state"})
		default:
			spared = append(spared, sparedClaim{claim, r.whyClaimStays(claim)})
		}
	}
	return spared
}

func (r releaseRequest) asksFor(claim *ledger.Claim) bool {
	return (len(r.Owners) == 0 || slices.Contains(r.Owners, claim.Owner)) &&
		(len(r.Workspaces) == 0 || slices.ContainsFunc(claim.Workspaces(), r.matches))
}

// matches goes by --workspace alone.
func (r releaseRequest) matches(workspace string) bool {
	return ledger.Selection{Workspaces: r.Workspaces}.Names(workspace)
}

func (r releaseRequest) whyClaimStays(claim *ledger.Claim) string {
	if claim.Kind == ledger.Pool && len(r.Owners) == 0 {
		return "a pool is freed only by name"
	}
	for _, workspace := range claim.Workspaces() {
		if why := r.whyWorkspaceStays(workspace); why != "" {
			return workspace + " " + why
		}
	}
	return "it has changed while this ran"
}

// whyWorkspaceStays returns "" for one that is to be released.
func (r releaseRequest) whyWorkspaceStays(workspace string) string {
	switch last := r.LastChanges[workspace]; {
	case !r.matches(workspace):
		return "is outside --workspace"
	case !r.Names(workspace):
		return "matches --except"
	case r.unknownAges[workspace] != "":
		return r.unknownAges[workspace]
	case !r.Before.IsZero() && !last.Before(r.Before):
		return "changed at " + timeText(last)
	}
	return ""
}

// abandoned returns the workspaces that a closed pool waits for, and of which the release leaves it nothing to find.
func (r releaseRequest) abandoned(s *ledger.Snapshot, choice ledger.Choice) []string {
	freed, stillAwaited := tokensOf(choice.Freed), map[string]bool{}
	for _, claim := range s.Unconfirmed {
		if !freed[claim.Token] {
			stillAwaited[claim.Workspace] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Awaited), func(workspace string) bool {
		return len(r.Owners) > 0 || stillAwaited[workspace] || r.whyWorkspaceStays(workspace) != ""
	})
}

func tokensOf(claims []*ledger.Claim) map[string]bool {
	tokens := make(map[string]bool, len(claims))
	for _, claim := range claims {
		tokens[claim.Token] = true
	}
	return tokens
}
