// Package placement decides a resource's numbers among everything else in its
// pool, and holds new ones so that the apply decides the same. Package allocator
// does the arithmetic; whose claim is whose is not decided here.
//
// # How firmly a number is had
//
//	claimed    by an applied resource                 never given to another
//	reserved   between a replacement's two halves     never given to another
//	asked      pinned or brought by this run          never given to another
//	picked     chosen by this run                     given to a pin, which fails the plan once
//	held       by any plan for 7 days, or freed       picked after every free number, oldest first
//	missed     in a state that the ledger gave up on  picked last of all
//
// The ledger stores all but asked and picked, which are the Placer's own memory.
//
// # Holds
//
// Terraform plans a resource again during the apply, in a new process. A hold
// makes that plan pick what the first did. It carries a signature of the request,
// so that two open pull requests for one resource each keep their own numbers.
// A hold guarantees nothing: only Recheck, in the commit that claims, does.
//
// A run that may not write holds nothing, and its picks are a forecast.
package placement
