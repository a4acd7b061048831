// Package ledger records who owns which numbers, so that a plan's numbers are
// the ones applied and no number has two owners. When something fails, it
// leaks a claim rather than duplicate a port.
//
// A provider is never told which phase it is in, and apply plans each resource
// again in a new process. The ledger therefore carries three things from plan
// to apply:
//
//   - A claim is an owner's numbers, under a token that its state also has.
//   - A hold is a number that a plan picked, or that an owner gave up. It is
//     picked for someone else only after every free number.
//   - A mark lets a replacement inherit a claim.
//
// Each pool is a journal of JSON records under these keys:
//
//	claim/TOKEN        a Claim; the pool's definition is a claim too
//	detail/TOKEN       the resource's attributes, opaque to this package
//	holds/KIND/NAME    a list of holds
//	retired/TOKEN      why a claim ended
//	rebuilding         present from PORTPLAN_REPAIR=rebuild until done
//
// Rules are methods of txn. They do no I/O, and run again if the pool changed
// before their writes were committed.
package ledger
