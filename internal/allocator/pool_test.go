package allocator_test

import (
	"fmt"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
)

func TestPoolShowsItsParts(t *testing.T) {
	pool := mustPool(t, perBoth, allocator.Definition{Ports: "10-19", Static: "10", Exclude: "1-9,11", Roles: map[string]string{"gpu": "18-19"}})
	got := fmt.Sprint(pool.Ports(), pool.Usable(), pool.Pickable(), pool.Static(), pool.Excluded(), pool.Roles(), pool.UniquePer())
	if want := "10-19 10,12-19 12-19 10 11 map[*:10-17 gpu:18-19] [\"address\", \"protocol\"]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
