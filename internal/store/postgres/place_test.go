package postgres_test

import (
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
)

const nowhere = "PORTPLAN_STORE=postgres://127.0.0.1:1/ports" // Nothing connects.

func TestEvidenceOfARestore(t *testing.T) {
	s := storetest.Open(t, []string{nowhere + "?failover=lossless"}) // The option hides nothing.
	for version, want := range map[store.Version]string{
		"a@-7/2/3/4 -7/2/3/4": "",
		"from-0.1.0 7/2/3/4":  "",
		"a@7/2/3/4 7/3/3/4":   "timeline 2 to 3",
		"a@7/2/3/4 7/1/3/4":   "",
		"a@7/2/3/4 8/3/3/4":   "another PostgreSQL cluster",
		"a@7/2/3/4 7/2/5/4":   "made anew",
		"a@7/2/3/4 7/3/3/5":   "made anew",
		"a@0/0/3/4 7/2/3/4":   "",
		"a@7/2/3/4 0/0/3/4":   "",
		"a@0/0/3/4 0/0/3/5":   "made anew",
	} {
		got := s.Restored(version)
		if (got.Evidence == "") != (want == "") || !strings.Contains(got.Evidence, want) || got.Failover != strings.HasPrefix(want, "timeline") {
			t.Errorf("%q gave %+v, want %q", version, got, want)
		}
	}
}

func TestTheFailoverOption(t *testing.T) {
	for option, want := range map[string]store.Failover{
		"": store.FailoverUnset, "?failover=Lossless": store.FailoverLossless, "?failover=lossy": store.FailoverLossy,
	} {
		if got := store.FailoverOf(storetest.Open(t, []string{nowhere + option})); got != want {
			t.Errorf("%q gave %q, want %q", option, got, want)
		}
	}
}
