// Package record has the ledger's stored formats, and a pool's records decoded
// and indexed. It does no I/O, and makes no decisions.
//
// # Records
//
// A pool is a journal of JSON records under these keys, with an Event in its
// history for each change of a claim:
//
//	identity          Identity: which ledger this is, and how far it has come
//	claim/TOKEN       Claim: an applied resource; the pool's definition is one too
//	detail/TOKEN      the resource's attributes, which this package does not read
//	holds/KIND/NAME   a list of Hold: numbers that a plan showed, or that were freed
//	notes/KIND/NAME   Notes: claims that a plan has given to a new resource of this name
//	vacancy/TOKEN     Vacancy: a claim that was destroyed in order to be replaced
//	retired/TOKEN     Retirement: how a claim ended
//	workspace/NAME    when the workspace last changed a claim, in Unix seconds
//	closed            Closure, while the pool is closed
//	missed/TOKEN      Missed: a claim that a state has, and the ledger lacks
//
// A key or a field that this release does not know might be a rule, so it is an
// error. That is also how earlier releases refuse a pool that a later one wrote.
//
// Terraform keeps one more thing for the ledger, beside each resource: Private.
//
// # Earlier releases
//
// migrate.go has every migration. Records are upgraded as they are loaded, so no
// other code meets an old format, and the next commit stores the result.
package record
