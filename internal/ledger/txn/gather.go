package txn

import "time"

const (
	// longestLinger is how long a write waits for others to join it, while calls keep coming.
	longestLinger = 100 * time.Millisecond
	// longestGap is how long Terraform may take between two calls when it has more to ask.
	longestGap = 10 * time.Millisecond
)

// pace is how many calls were in progress at the last commit, and how long it took.
type pace struct {
	concurrency int
	latency     time.Duration
}

// gather answers the queued calls that need nothing from the store, and returns
// the others. prepared says that their rules have run on the pool as it was last
// loaded, and need no fresh load. A run that makes one call at a time never waits here.
func (s *Session) gather() (calls []*call, prepared bool) {
	prepared = s.loaded && s.failure.first.Load() == nil
	// Writers run last. Otherwise the plan that precedes each apply would see their
	// changes, and wait for one commit before its own.
	var writers []*call
	linger := time.After(longestLinger)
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
		lingering = count > 0 && count < s.concurrency && s.awaitCall(linger)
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
	case <-time.After(max(s.latency/2, longestGap)):
		return false // Most likely Terraform has no more to ask. If it has, they join the next commit.
	case <-timeout:
		return false
	}
}
