// Package claims decides whose a claim is, through plan, apply and destroy. It
// goes by proofs: a token in state, or a value that Terraform checks against
// the saved plan. When something fails, it leaks a claim rather than share a port.
//
// # The life of a number
//
//	         plan              apply
//	free ----------> held -------------> claimed <--------------.
//	 ^                |                   |   |                 |
//	 |   7 days       |          destroy  |   | a replacement's | its create
//	 |<---------------'                   |   | destroy         |
//	 |                                    v   v                 |
//	 '-------------------------------- freed  vacant -----------'
//	     7 days                           ^      |
//	                                      '------' 15 minutes
//
// # New resources
//
// An update or a destroy brings its token. A creation brings nothing, and a
// provider is never told whether it is in a plan or an apply. But Terraform
// plans each resource again in the apply, and refuses a value that was known and
// has changed. So a creation plans token and revision to say what it relied on:
//
//	   It finds                                      Numbers    Token       Revision
//	1  no live claim of its name                     picked,    unknown     1
//	                                                 or vacant
//	2  a claim whose token this run has seen,        inherited  unknown     its note's
//	   and does not keep; it leaves a note
//	3  a note from this workspace, in a run that     inherited  known, and  the note's
//	   has read no resource, as an apply has not                new each time
//	4  any other claim of its name                   "Name is taken"
//
// If the run turns out to keep the claim of rule 2, the plan fails.
//
// A replacement that creates first goes from 2 to 3, and passes. A state that
// only has the same workspace name goes from 3 to 3, and Terraform refuses the
// second token. A plan that is out of date meets another revision, since no two
// notes for a name share one. So a note grants nothing: it only lets most
// strangers fail in the plan. A run that may not write leaves none, and plans revision 1.
// A restore takes the count of notes back, so plans saved before one must be made again.
//
// A replacement that destroys first has its heir and revision in the private state
// of the plan. PORTPLAN_REPAIR=resume puts a creation under rule 2 without the
// token, and its note says to retire that.
//
// Terraform may send the old resource of a changed address after the new one, so
// a creation waits a moment before rule 3 or 4.
//
// # Changing pool
//
// A resource arrives in the new pool, and then leaves the old. It keeps its
// token, so a move that stops halfway is finished by the next apply.
package claims
