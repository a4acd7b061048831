package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// takes requires one argument for each name. The last may end in "...", for any
// number more. It repeats no argument, since a stray one may hold a password.
func takes(names ...string) cobra.PositionalArgs {
	required := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "..." })
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < len(required):
			return fmt.Errorf("%s needs %s", command.Name(), required[len(args)])
		case len(args) > len(required) && len(required) == len(names):
			return fmt.Errorf("%s takes %s, and was given %d", command.Name(), problem.Count(len(required), "argument"), len(args))
		}
		return nil
	}
}

var urlPattern = regexp.MustCompile(`(?s)://.*`)

// hideAddresses puts a stand-in for the part of each address that may hold a
// password. Only connect sees through it, so no message can quote one, wherever it was given.
func (p *program) hideAddresses(args []string) []string {
	p.hidden = map[string]string{}
	safe := slices.Clone(args)
	for i, arg := range args {
		if part := urlPattern.FindString(arg); store.MayHoldSecret(part) {
			standIn := fmt.Sprintf("://(argument %d)", i+1)
			p.hidden[standIn] = part
			safe[i] = strings.TrimSuffix(arg, part) + standIn
		}
	}
	return safe
}

// revealedLocation returns the value of --store as it was given.
func (p *program) revealedLocation() string {
	return urlPattern.ReplaceAllStringFunc(p.location, func(part string) string { return cmp.Or(p.hidden[part], part) })
}

func parsePort(text string) (int, error) {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || !ports.One(number).Valid() {
		return 0, fmt.Errorf("%s is not a port: give a number from 1 to %d", problem.Quote(text), ports.Max)
	}
	return number, nil
}

// daysOrWeeks matches the units that time.ParseDuration lacks.
var daysOrWeeks = regexp.MustCompile(`^(\d{1,5})([dw])$`)

// parseTime reads the value of a flag that takes an age or a date.
func parseTime(flag, text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if match := daysOrWeeks.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1])
		return now.UTC().AddDate(0, 0, -count*map[string]int{"d": 1, "w": 7}[match[2]]), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, timeLayout} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %s: give an age such as 12h, 7d or 2w, or a date such as 2026-03-01", flag, problem.Quote(text))
}

// checkAddresses checks the values of --address, of which "" is the default.
func checkAddresses(addresses ...string) error {
	var problems problem.List
	for _, address := range addresses {
		if address != "" {
			topology.CheckAddress(&problems, nil, address)
		}
	}
	return asError(problems)
}

// completePool offers the store's pools. Completion has no way to show an error.
func (p *program) completePool(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	c, err := p.connect(command.Context(), readOnly)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer c.close()
	names, _ := c.run.Pools(command.Context())
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completePoolArgument is completePool for a command whose first argument is a pool.
func (p *program) completePoolArgument(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return p.completePool(command, args, typed)
}
