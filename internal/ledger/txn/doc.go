// Package txn loads a pool, runs rules on it, and commits what they write. It
// knows nothing of what the rules decide.
//
// # Rules
//
// A rule is a function that reads and writes a Txn, and does no I/O. A commit
// succeeds only if the pool is still as the rules saw it. Otherwise their work
// is undone, and they run again on the pool as it is then. So a rule must change
// records only through the Txn, and its own package's memory only through
// Assign, Remember and OnUndo.
//
// Once the store has refused a write for lack of rights, the run is read-only:
// the rules run again, and their writes are dropped.
//
// # Sharing a commit
//
// A Session runs one pool's rules one at a time. Terraform makes ten calls at
// once, and the Session gathers them into one commit, so that a distant store
// costs one round trip for ten resources. A call that writes nothing is answered
// at once. No call is answered from changes that are not committed yet.
//
// # What every commit keeps true
//
//   - A commit that changes a claim advances the pool's Identity once.
//   - History is committed with the change that it describes.
//   - A run's first commit also drops expired records, and stores upgraded ones.
package txn
