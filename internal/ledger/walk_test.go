package ledger_test

import (
	"context"
	"sync"
	"testing/synctest"
)

// parallelism is how many calls Terraform makes at once.
const parallelism = 10

// shared guards what calls write, since those that have waited may go on together.
var shared sync.Mutex

// call is one call to the provider. It returns false to end its resource's calls.
type call func() bool

// queue is the calls still to be made for one resource.
type queue struct {
	calls []call
	// reply is set while a call is under way.
	reply chan bool
}

// walk makes calls in the order that a test chooses. It starts one only when the
// others have returned or are waiting, so that a test always goes the same way.
type walk struct {
	// stages come one after another, as a pool comes before its apps.
	stages [][]*queue
	ctx    context.Context
	cancel context.CancelFunc
	// returned is signalled by each call that ends.
	returned chan struct{}
}

func newWalk() *walk {
	ctx, cancel := context.WithCancel(context.Background())
	return &walk{ctx: ctx, cancel: cancel, returned: make(chan struct{}, 1)}
}

func (w *walk) add(stage int, calls []call) {
	for len(w.stages) <= stage {
		w.stages = append(w.stages, nil)
	}
	w.stages[stage] = append(w.stages[stage], &queue{calls: calls})
}

// collect takes the replies that have come, and returns the present stage's queues.
func (w *walk) collect() (idle []*queue, busy int) {
	synctest.Wait()
	for ; len(w.stages) > 0; w.stages = w.stages[1:] {
		for _, q := range w.stages[0] {
			select {
			case goesOn := <-q.reply:
				q.reply = nil
				if !goesOn {
					q.calls = nil
				}
			default:
			}
			if q.reply != nil {
				busy++
			} else if len(q.calls) > 0 {
				idle = append(idle, q)
			}
		}
		if len(idle)+busy > 0 {
			break
		}
	}
	return idle, busy
}

// step starts one call of the resource that choose picks, and reports whether any was left.
func (w *walk) step(choose func(count int) int) bool {
	idle, busy := w.collect()
	for busy == parallelism || busy > 0 && len(idle) == 0 {
		<-w.returned
		idle, busy = w.collect()
	}
	if len(idle) == 0 {
		return false
	}
	q := idle[choose(len(idle))]
	next, reply := q.calls[0], make(chan bool, 1)
	q.calls, q.reply = q.calls[1:], reply
	go func() {
		reply <- next()
		select {
		case w.returned <- struct{}{}:
		default:
		}
	}()
	synctest.Wait()
	return true
}

// settle waits for the calls that are under way.
func (w *walk) settle() {
	for _, busy := w.collect(); busy > 0; _, busy = w.collect() {
		<-w.returned
	}
}

func (w *walk) finish(choose func(count int) int) {
	for w.step(choose) {
		continue
	}
}

// kill ends the process. A call that was waiting writes nothing more.
func (w *walk) kill() {
	w.cancel()
	w.settle()
	w.stages = nil
}
