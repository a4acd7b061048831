// Package recovery notices that a ledger has lost something, closes the pool,
// and puts the claims back. State is the record: nothing here changes a port in state.
//
// # Evidence
//
// Each resource's private state has a stamp of the ledger that it last saw. A
// pool is closed when:
//
//   - the store shows a restore or a failover, or the ledger goes back during a run;
//   - a stamp of this ledger has seen changes that the ledger no longer has;
//   - a state has a claim that the ledger lacks, and may belong to this ledger.
//
// A closure is an outage for every team. So a state that provably says nothing
// about this ledger is refused alone: one from another ledger, one from the
// default file in a configured store or the reverse, and one whose claims a
// forced reopening has overridden.
//
// # Closed pools
//
//	       evidence, or a rebuild
//	open -------------------------> closed <-. a rebuild adds
//	  ^                              |   |   | each state's claims
//	  '------------------------------'   '---'
//	   reopen: when nothing is awaited, or by force
//
// A closed pool gives no new numbers and answers no data source. It waits for
// each claim that it has or that was missed to be found in a state, and for the
// state of each workspace that is known to use it. A rebuild only adds: a claim
// that no state shows stays until someone releases it.
//
// Reopening starts a new epoch, in which earlier stamps are no evidence. A forced
// one overrides only the missed claims that the closure recorded, and stamps no
// newer than the newest that it met. Those cannot close the pool again, and picks
// take the claims' numbers last.
package recovery
