package txn

import "time"

const (
	// A write waits for others to join it for a few times as long as a commit takes.
	lingerFactor, longestLinger = 4, 100 * time.Millisecond
	// distant is the latency above which a commit costs more than Terraform's work on its calls.
	distant = 10 * time.Millisecond
)

// pace is how many calls were in progress at the last commit, and how long it took.
type pace struct {
	concurrency int
	latency     time.Duration
}

// enough reports whether a commit should go ahead with a number of calls. With a
// near store it leaves some out, so that Terraform has work while it is made.
func (p pace) enough(calls int) bool {
	if p.latency >= distant {
		return calls >= p.concurrency
	}
	return 3*calls >= 2*p.concurrency
}

// gather answers the queued calls that need nothing from the store, and returns
// the others. prepared says that their rules have run on the pool as it was last
// loaded, and need no fresh load. A run that makes one call at a time never waits here.
func (s *Session) gather() (calls []*call, prepared bool) {
	prepared = s.loaded && s.failure.first.Load() == nil
	// Writers run last. Otherwise the plan that precedes each apply would see their
	// changes, and wait for one commit before its own.
	var writers []*call
	linger := time.After(min(lingerFactor*s.latency, longestLinger))
	for lingering := true; lingering; {
		for _, c := range s.take() {
			if c.access == MustWrite {
				writers = append(writers, c)
				continue
			}
			prepared = prepared && c.access != MustReload && !c.rule()
			if !prepared || s.txn.hasChanges() {
				calls = append(calls, c)
				continue
			}
			s.txn.markCommitted()
			c.done <- nil
		}
		count := len(calls) + len(writers)
		lingering = count > 0 && !s.enough(count) && s.awaitCall(linger)
	}
	for _, c := range writers {
		prepared = prepared && !c.rule() && s.txn.hasChanges()
	}
	return append(calls, writers...), prepared
}

// awaitCall reports whether another call came in time.
func (s *Session) awaitCall(timeout <-chan time.Time) bool {
	select {
	case <-s.arrived:
		return true
	case <-time.After(max(s.latency/2, distant)):
		return false // Most likely Terraform has no more to ask. If it has, they join the next commit.
	case <-timeout:
		return false
	}
}
