package store

// RebuildAdvice is the way out of any damage to a stored ledger.
const RebuildAdvice = "set the store to an empty one, and rebuild the ledger from state with PORTPLAN_REPAIR=rebuild"
