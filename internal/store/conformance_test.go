package store_test

import (
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/storetest"
	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

func TestConformance(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, server *testbed.Store) {
		storetest.Run(t, func(t *testing.T) storetest.Connect {
			env := server.NewLedger(t)
			return func() store.Store { return storetest.Open(t, env) }
		})
	})
}
