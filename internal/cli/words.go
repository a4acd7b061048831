package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// This file words what several commands print.

func orDash(text string) string { return cmp.Or(text, "-") }

// ownerText writes an owner as release takes it.
func ownerText(owner ledger.Owner) string { return string(owner.Kind) + "/" + owner.Name }

// workspaceText covers claims of release 0.1.0, which recorded none.
func workspaceText(name string) string { return cmp.Or(name, "(unknown)") }

// workspacesText adds the other names under which a claim's state has been seen.
func workspacesText(name string, alsoIn []string) string {
	if len(alsoIn) == 0 {
		return workspaceText(name)
	}
	return fmt.Sprintf("%s (also %s)", workspaceText(name), strings.Join(alsoIn, ", "))
}

// labelTexts writes each label as "key=value", by key.
func labelTexts(labels map[string]string) []string {
	return each(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] })
}

// freeingText says who had a number before the event that freed it.
func freeingText(e *ledger.Event) string {
	from := ""
	if e.FormerWorkspace != "" {
		from = ", of workspace " + e.FormerWorkspace + ","
	}
	return fmt.Sprintf("Before, %s%s had it until %s, when %s freed it.", ownerText(e.Owner), from, timeText(e.At), e.Workspace)
}

const timeLayout = "2006-01-02 15:04Z"

func timeText(at time.Time) string {
	if at.IsZero() {
		return "(unknown)"
	}
	return at.UTC().Format(timeLayout)
}

// portText writes "8080/tcp", or "8080" for every protocol.
func portText(port ledger.Port) string {
	if port.Protocols == 0 || port.Protocols == ports.AllProtocols {
		return port.String()
	}
	return port.String() + "/" + port.Protocols.String()
}

// portNameText covers the numbers between the ports of a contiguous range.
func portNameText(port ledger.Port) string { return cmp.Or(port.Name, "(spare)") }

func addressesText(addresses []string) string {
	if len(addresses) == 0 {
		return "all"
	}
	return abridge(addresses, 2)
}

func rangesText(ranges string) string { return abridge(strings.Split(ranges, ","), 2) }

// abridge lists the first items, and counts the rest if that is shorter.
func abridge(items []string, most int) string {
	if len(items) <= most+1 {
		return strings.Join(items, ",")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ","), len(items)-most)
}

// closureText says why a pool is closed, and what it waits for.
func closureText(s *ledger.Snapshot) string {
	text := fmt.Sprintf("Pool %q is CLOSED: it gives no new ports, and may lack some claims. It %s.", s.Name, s.Closure)
	if len(s.Awaited) > 0 {
		text += " It waits for the state of " + problem.JoinQuoted(s.Awaited) + "."
	}
	return text
}

// closure tells of a pool that is closed, and prints nothing for an open one.
func (p *printer) closure(s *ledger.Snapshot) {
	if s.Closure == nil {
		return
	}
	p.newline()
	p.paragraph(red, "%s", closureText(s))
	if len(s.Closure.Seen) == 0 {
		p.paragraph(plain, "%s", s.NextStep())
		return
	}
	p.paragraph(plain, "A rebuild is under way. Once it has had the state of every workspace that uses the pool, run portplan reopen %s.", s.Name)
}
