// Package ledger records who owns which numbers, so that a plan's numbers are
// the ones applied and no number has two owners.
//
// This package is what the provider and the command call. It opens each pool,
// and sends a call to one pool or two. The rules are in packages below it, whose
// imports point only down this list:
//
//	claims      whose a claim is: plan, apply, destroy, replacement, teams
//	placement   which numbers it gets among its neighbours, and holds
//	recovery    evidence of a loss, closure, rebuild and reopening
//	view        answers for data sources and the command; cannot write
//	txn         loads a pool, runs rules, commits them together, and retries
//	advice      wording that several messages share
//	record      the stored formats, their indexes, and every migration
//
// Start with the comment of package claims.
package ledger
