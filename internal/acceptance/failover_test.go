package acceptance_test

import (
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// saying returns a PostgreSQL lab's store with the option failover=word.
func (l lab) saying(word string) string { return l.ledger[0] + "?failover=" + word }

func TestPostgresFailover(t *testing.T) {
	t.Parallel()
	server := testbed.StartPostgres(t)
	newLab := func(cli testbed.CLI) lab {
		return lab{T: t, cli: cli, store: server.Store, ledger: server.NewLedger(t)}
	}
	lagging, whole := newCompany(newLab(testbed.Terraform)), newCompany(newLab(testbed.OpenTofu))
	ann := whole.operator()

	server.Administer(t, lagging.ledger, "VACUUM FULL")
	server.Restart(t)
	replica, standby := server.NewReplica(t), server.NewReplica(t).StartStandby(t, lagging.ledger)
	lagging.shop.lacks(lagging.shop.Apply(), "Warning")

	// A standby that lags is no reason for a rebuild.
	result := lagging.shop.with(standby...).ExpectNoChanges()
	lagging.shop.Expect(result, behind, "plan again in a moment, or use the primary")
	lagging.shop.lacks(result, "rebuild")
	lagging.expectOwners("nodes", map[int]string{100: "web"})

	// No state that knows better has run, and a reader cannot record what it finds.
	replica.FailOver(t)
	const evidence = "PostgreSQL has moved from timeline 1 to 2"
	lagging.readOnly(lagging.newcomer).Refuses("plan", "Error: Pool is closed", evidence)
	lagging.expectNewcomerRefused(evidence)

	// Once a state has shown the loss, the cure for a switchover is neither offered nor taken.
	lagging.shop.lacks(lagging.shop.ExpectNoChanges(), "--all --force")
	lagging.shop.runs(2, "reopen --all --force", `service "web"`)
	lagging.rebuildInPlace()

	// The other ledger lost nothing. Its operator says lossless once, for every client.
	whole.expectNewcomerRefused(evidence, "portplan reopen --all --force", "?failover=lossless")
	ann.with(whole.saying("lossless")).runs(0, "reopen --all --force", `Pool "nodes" is open`)
	server.NewReplica(t).FailOver(t)
	whole.shop.lacks(whole.shop.Apply(), "Warning")
	whole.expectOwners("nodes", map[int]string{100: "web"})

	// lossless does not hide a loss from a state that knows better.
	replica = server.NewReplica(t)
	whole.newcomer.Apply()
	replica.FailOver(t)
	whole.newcomer.Refuses("plan", behind)
	for _, s := range []site{whole.platform, whole.shop, whole.newcomer} {
		s.rebuildFromState()
	}
	ann.runs(0, "reopen nodes")

	// lossy takes it back, also in a pool that is open.
	ann.with(whole.saying("lossy")).runs(0, "reopen --all", "is open already")
	whole.expectOwners("nodes", map[int]string{100: "web", 101: "api"})
	server.NewReplica(t).FailOver(t)
	ann.runs(1, "check nodes", "is CLOSED", "timeline 4 to 5")
}
