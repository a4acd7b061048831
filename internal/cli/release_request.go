package cli

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file reads the arguments of release. An empty one, as a script's unset
// variable gives, is refused: passing over it would free more than was meant.

type releaseFlags struct {
	workspaces, except []string
	// olderThan is nil without --older-than.
	olderThan *string
	confirmed bool
}

type releaseRequest struct {
	ledger.Selection
	// pool is nil for all pools.
	pool      *string
	confirmed bool
	// unknownAges says, for each workspace whose age cannot be told, why not.
	unknownAges map[string]string
}

func parseRelease(flags releaseFlags, args []string, now time.Time) (releaseRequest, error) {
	r := releaseRequest{confirmed: flags.confirmed}
	r.Workspaces, r.Except = each(flags.workspaces, strings.TrimSpace), each(flags.except, strings.TrimSpace)
	if len(args) > 0 {
		r.pool = &args[0]
		if _, isOwner := parseOwner(args[0]); isOwner {
			return r, errors.New("claims are named after their POOL, as in release nodes app/web")
		}
		for _, text := range args[1:] {
			owner, isOwner := parseOwner(text)
			if !isOwner {
				return r, fmt.Errorf("%s names no claim: write app/NAME, service/NAME, port/NAME or pool/NAME, and put a pattern in quotes", problem.Quote(text))
			}
			r.Owners = append(r.Owners, owner)
		}
	}
	var err error
	switch {
	case slices.Contains(r.Workspaces, ""), slices.Contains(r.Except, ""):
		err = errors.New("--workspace and --except each need a name or a pattern, and one is empty")
	case len(r.Workspaces) == 0 && (len(r.Except) > 0 || flags.olderThan != nil):
		err = errors.New("--except and --older-than narrow --workspace, so give that too")
	case len(r.Workspaces) == 0 && len(r.Owners) == 0:
		err = errors.New("release needs --workspace, or a POOL and the claims to free, as in app/web")
	case flags.olderThan != nil:
		r.Before, err = parseOlderThan(*flags.olderThan, now)
	}
	return r, err
}

func parseOwner(text string) (ledger.Owner, bool) {
	kind, name, _ := strings.Cut(strings.TrimSpace(text), "/")
	owner := ledger.Owner{Kind: ledger.Kind(strings.ToLower(kind)), Name: name}
	return owner, name != "" && slices.Contains([]ledger.Kind{ledger.App, ledger.Service, ledger.PortKind, ledger.Pool}, owner.Kind)
}

var minutesOrMonths = regexp.MustCompile(`^\s*\d+m\s*$`)

func parseOlderThan(text string, now time.Time) (time.Time, error) {
	before, err := parseTime("--older-than", text, now)
	switch {
	case err != nil:
		return before, err
	case minutesOrMonths.MatchString(text):
		return before, fmt.Errorf("--older-than is %s, which could be minutes or months: write 0h30m or 90d", problem.Quote(text))
	case before.After(now), before.IsZero():
		return before, fmt.Errorf("--older-than is %s, which would spare nothing: give an age, or a date that has passed", problem.Quote(text))
	}
	return before, nil
}

// listsAndWildcards are what people write for several names, and a pattern takes literally.
const listsAndWildcards = ", \t\n?[{^$|\\"

// checkPatterns looks at the patterns that match no workspace. That is usual for
// a nightly clean-up, so it refuses only what is probably a slip of the keyboard.
func (r releaseRequest) checkPatterns(pools []*ledger.Snapshot) problem.List {
	var problems problem.List
	known := knownWorkspaces(pools)
	for _, pattern := range slices.Concat(r.Workspaces, r.Except) {
		if slices.ContainsFunc(known, func(name string) bool { return policy.Match(pattern, name) }) {
			continue
		}
		switch quoted := problem.Quote(pattern); {
		case strings.ContainsAny(pattern, listsAndWildcards):
			problems.Errorf(nil, "Workspace not found",
				"Nothing was freed, because no workspace matches %s. In a pattern only * is special: repeat the flag for each name.", quoted)
		case slices.Contains(r.Except, pattern):
			problems.Warnf(nil, "Exception spares nothing", "No workspace%s matches --except %s.", r.inPool(), quoted)
		case !strings.Contains(pattern, "*"):
			problems.Errorf(nil, "Workspace not found",
				"Nothing was freed, because workspace %s has no claim%s.%s To list those that have one, run portplan workspaces. What plans hold needs no release: it expires.",
				quoted, r.inPool(), problem.Suggest(pattern, known))
		}
	}
	return problems
}

func (r releaseRequest) inPool() string {
	if r.pool == nil {
		return ""
	}
	return fmt.Sprintf(" in pool %q", *r.pool)
}

// knownWorkspaces lists those that have a claim, have had one lately, or are awaited.
func knownWorkspaces(pools []*ledger.Snapshot) []string {
	var names []string
	for _, s := range pools {
		names = slices.AppendSeq(slices.Concat(names, s.Workspaces, s.Awaited), maps.Keys(s.LastChanges))
		for _, claim := range s.Claims {
			names = append(names, claim.AlsoIn...)
		}
	}
	return sortedSet(names)
}

// learnAges takes each workspace's age from every pool. It is unknown if one of them
// has no date for it, or is closed and so may have lost its latest changes.
func (r *releaseRequest) learnAges(all []*ledger.Snapshot) {
	r.LastChanges, r.unknownAges = lastChanges(all), map[string]string{}
	for _, s := range all {
		for _, name := range s.Workspaces {
			if _, dated := s.LastChanges[name]; !dated {
				r.unknownAges[name] = fmt.Sprintf("was not dated in pool %s: its age counts from a first write there", s.Name)
			}
		}
		if s.Closure != nil {
			for _, name := range knownWorkspaces([]*ledger.Snapshot{s}) {
				r.unknownAges[name] = fmt.Sprintf("has no sure age while pool %s is closed", s.Name)
			}
		}
	}
	for name := range r.unknownAges {
		r.LastChanges[name] = r.Before // That is not old enough.
	}
}
