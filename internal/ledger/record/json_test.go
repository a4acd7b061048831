package record

import "testing"

func TestARecordNeverSpoilsTheNext(t *testing.T) {
	for _, first := range []string{`{"name":"a"}{"name":"b"}`, `{"name":"a"} `, `{"name":`, `{"later":1}`, `7`, ``} {
		_, _ = decode[Owner]([]byte(first))
		if owner, err := decode[Owner]([]byte(`{"name":"next"}`)); err != nil || owner.Name != "next" {
			t.Errorf("after %q: got %v, %v", first, owner, err)
		}
		if _, err := decode[Owner]([]byte(`{"later":1}`)); err == nil {
			t.Errorf("after %q: an unknown field was accepted", first)
		}
	}
}
