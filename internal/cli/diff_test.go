package cli

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func markdownOf(t *testing.T, changes ...string) string {
	t.Helper()
	var output strings.Builder
	out := &printer{to: bufio.NewWriter(&output)}
	p := &program{stdin: strings.NewReader(`{"planned_values": {}, "resource_changes": [` + strings.Join(changes, ",") + "]}"), out: out, err: out}
	if status := p.run(t.Context(), "test", []string{"diff", "--markdown"}); status != exitWell {
		t.Fatalf("diff ended with %d:\n%s", status, &output)
	}
	return output.String()
}

func TestDiffKeepsTextInsideItsCodeBlockAndHidesWhatIsSensitive(t *testing.T) {
	got := markdownOf(t, `{"address": "a\n`+"```"+`\n<b>@all", "mode": "managed", "type": "portplan_port",
		"change": {"after": {"pool": "secret", "port": 2207}, "after_sensitive": {"pool": true, "port": true}}}`)
	if strings.Count(got, "\n```") != 2 || !strings.HasSuffix(got, "\n```\n") || !strings.Contains(got, "<b>@all") ||
		strings.Contains(got, "secret") || strings.Contains(got, "2207") {
		t.Errorf("the Markdown is:\n%s", got)
	}
}

func TestDiffOfALargePlanFitsACommentAndKeepsTheMove(t *testing.T) {
	const change = `{"address": "portplan_port.p[%d]", "mode": "managed", "type": "portplan_port", "change": {"before": %s, "after": {"port": %[1]d}}}`
	var changes []string
	for number := 1; number < 5000; number++ {
		changes = append(changes, fmt.Sprintf(change, number, "null"))
	}
	got := markdownOf(t, append(changes, fmt.Sprintf(change, 9000, `{"port": 8000}`))...)
	for _, want := range []string{"**Ports: 1 moved, 4999 added.**", "! MOVED   8000 -> 9000", "the first 300 of 5000"} {
		if !strings.Contains(got, want) || len(got) > 65_536 {
			t.Fatalf("the Markdown has %d bytes, and should hold %q:\n%.600s", len(got), want, got)
		}
	}
}
