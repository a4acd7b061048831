package claims

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/ledger/recovery"
)

// patience is far longer than Terraform takes to reach a resource that waits for nothing.
const patience = 2 * time.Second

// Stage is how far a run has come with a resource in its state.
type Stage int

// The stages, in order.
const (
	unseen Stage = iota
	// Seen resources have been decoded, which Terraform has done even under -refresh=false.
	Seen
	// Read resources have been refreshed. A tainted one stays so.
	Read
	// Continued resources have been planned as an update, or as no change.
	Continued
	// Destroyed resources have been planned for destruction, or destroyed.
	Destroyed
)

// Run is what Terraform has shown of one plan or apply, in any pool. It is safe for concurrent use.
type Run struct {
	repair recovery.Repair

	mutex  sync.Mutex
	stages map[string]Stage
	// missedHeirs has the pools in which this run's state has missed the creation of an owner.
	missedHeirs map[record.Owner][]string
	// No apply reads a resource, and no plan writes one.
	isPlan, isApply bool
	// progress is closed, and replaced, whenever any of those changes.
	progress chan struct{}
	// outOfPatience makes a thousand names that are really taken wait once between them.
	outOfPatience bool
}

// NewRun returns a Run that has seen nothing.
func NewRun(repair recovery.Repair) *Run {
	return &Run{repair: repair, stages: map[string]Stage{}, missedHeirs: map[record.Owner][]string{}, progress: make(chan struct{})}
}

// Reach notes that the resource with a token has come to a stage.
func (r *Run) Reach(token string, stage Stage) {
	r.change(func() {
		r.stages[token] = max(r.stages[token], stage)
		r.isPlan = r.isPlan || stage == Read
	})
}

// NoteApply notes that the run has begun to write resources.
func (r *Run) NoteApply() { r.change(func() { r.isApply = true }) }

func (r *Run) change(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
	close(r.progress)
	r.progress = make(chan struct{})
}

func (r *Run) stageOf(claim *record.Claim) Stage {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.stages[claim.Token]
}

func (r *Run) mayBeApply() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return !r.isPlan
}

// Wait is what a creation needs to know of other resources before it can be planned.
type Wait struct {
	stages map[string]Stage
	// unlessApply says that an apply can go by a note, and need not wait.
	unlessApply bool
}

// pending returns nil if there is nothing to wait for, and else a channel that closes when that may have changed.
func (r *Run) pending(w Wait) <-chan struct{} {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.outOfPatience || w.unlessApply && r.isApply {
		return nil
	}
	for token, stage := range w.stages {
		if r.stages[token] < stage {
			return r.progress
		}
	}
	return nil
}

// Await returns once the run has come far enough, or has stood still for a while.
func (r *Run) Await(ctx context.Context, w Wait) {
	tflog.Debug(ctx, "Waiting for this run to reach a resource whose ports a new one may inherit")
	for progress := r.pending(w); progress != nil; progress = r.pending(w) {
		select {
		case <-progress:
			continue
		case <-ctx.Done():
		case <-time.After(patience):
		}
		r.change(func() { r.outOfPatience = true })
	}
}
