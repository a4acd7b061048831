package selector_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portplan/terraform-provider-portplan/internal/selector"
)

func TestMiss(t *testing.T) {
	type labels = map[string]string
	owners := []labels{
		nil,
		{"balancer": "haproxy", "tier": "front", "a": "", "b": "", "c": "", "d": ""},
		{"balancer": "nginx", "tier": "back", "zone": "eu"},
	}
	cases := map[string]struct {
		selector selector.Selector
		owners   []labels
		want     *selector.Miss
	}{
		"no selector":    {nil, owners, nil},
		"a match":        {labels{"balancer": "nginx", "zone": "eu"}, owners, nil},
		"an empty value": {labels{"a": ""}, owners, nil},
		"no owners":      {labels{"a": "b"}, nil, nil},
		"no labels":      {labels{"a": "b"}, owners[:1], &selector.Miss{UnusedKey: true, Cause: "No app has any label."}},
		"one unused key, beside a wrong value": {labels{"balancer": "envoy", "Zone": "eu"}, owners[2:],
			&selector.Miss{UnusedKey: true, Cause: `No app has the label "Zone". The nearest labels in use: "zone", "balancer" and "tier".`}},
		"many keys": {labels{"tiers": "front"}, owners,
			&selector.Miss{UnusedKey: true, Cause: `No app has the label "tiers". The nearest labels in use: "tier", "balancer", "a", "b" and "c".`}},
		"an unused value": {labels{"balancer": "ngnix"}, owners,
			&selector.Miss{Cause: `No app has balancer = "ngnix". The nearest values in use: "nginx" and "haproxy".`}},
		"an absent label is not an empty one": {labels{"zone": ""}, owners,
			&selector.Miss{Cause: `No app has zone = "". The nearest values in use: "eu".`}},
		"an unused combination": {labels{"balancer": "nginx", "tier": "front", "zone": "eu"}, owners,
			&selector.Miss{Cause: `Each label is in use, but no app has them all. The nearest has balancer = "nginx", tier = "back" and zone = "eu".`}},
	}
	for name, c := range cases {
		if diff := cmp.Diff(c.want, c.selector.Miss("app", c.owners)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
