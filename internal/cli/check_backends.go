package cli

import (
	"context"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// lostBackends reads the other pools only if this one lacks some backend's app.
func lostBackends(ctx context.Context, c *connection, s *ledger.Snapshot) ([]topology.Loss, error) {
	dependencies, err := topology.DependenciesIn(s)
	if err != nil {
		return nil, damaged(err)
	}
	lost, err := topology.LostBackends(dependencies, []*ledger.Snapshot{s})
	if err != nil || len(lost) == 0 {
		return nil, damaged(err)
	}
	pools, err := c.pools(ctx)
	if err != nil {
		return nil, err
	}
	lost, err = topology.LostBackends(dependencies, pools)
	return lost, damaged(err)
}

// lostBackendsByPool looks among all pools at once, and files each loss under the pool of its service.
func lostBackendsByPool(pools []*ledger.Snapshot) (map[string][]topology.Loss, error) {
	var dependencies []topology.Dependency
	for _, s := range pools {
		more, err := topology.DependenciesIn(s)
		if err != nil {
			return nil, damaged(err)
		}
		dependencies = append(dependencies, more...)
	}
	lost, err := topology.LostBackends(dependencies, pools)
	byPool := map[string][]topology.Loss{}
	for _, loss := range lost {
		byPool[loss.Pool] = append(byPool[loss.Pool], loss)
	}
	return byPool, damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return failuref("Damaged record", "In the ledger, %v. If it is damaged, %s.", err, store.RebuildAdvice)
}
