// Package view answers data sources and the portplan command from a pool's records,
// so that all of them give one answer. It has no way to write, and no state.
//
// A Snapshot is everything, whether the pool is open or closed. The other
// functions serve data sources, whose callers must first check that the pool is
// open: a partial list would take listeners off a load balancer.
//
// While both halves of a replacement exist, the new one stands for them.
package view
