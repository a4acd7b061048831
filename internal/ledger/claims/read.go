package claims

import (
	"github.com/portplan/terraform-provider-portplan/internal/ledger/record"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Reading is what a refresh must do to a resource's state.
type Reading struct {
	// Gone says that the claim has ended.
	Gone bool
	// Later is the claim, if the state differs from it.
	Later   *record.Claim
	Private []byte
}

// Read compares a resource's state with the ledger. If the claim has moved to
// another pool, it returns what to look for there.
func (r *Rules) Read(state record.State) (Reading, *record.State, problem.List) {
	var problems problem.List
	r.guard.Repair(&problems, state)
	if problems.Failed() {
		return Reading{Private: state.Private}, nil, problems
	}
	claim, status := r.guard.Examine(&problems, state)
	switch status {
	case record.Gone:
		return r.readEnded(state)
	case record.Taken:
		return Reading{Private: state.Private}, nil, append(problems, r.disowned(state, status).Softened()...)
	case record.Missing:
		return Reading{Private: state.Private}, nil, problems
	}
	if state.Token != "" {
		r.recordToken(&problems, state.Token)
	}
	r.warnOfRename(&problems, state.Owner)
	r.guard.WarnOfClash(&problems, claim)
	r.guard.WarnOfClosure(&problems)
	earlier := r.txn.Private(state.Private)
	reading := Reading{Private: r.guard.StampRead(state.Kind, earlier).Encode()}
	if status == record.Outdated || earlier.Unrecorded {
		reading.Later = r.txn.WithDetail(claim)
	}
	return reading, nil, problems
}

// ReadMoved is Read in the pool that a claim has moved to since its state was written.
func (r *Rules) ReadMoved(state record.State) (Reading, *record.State, problem.List) {
	var problems problem.List
	claim, status := r.txn.Compare(state)
	switch status {
	case record.Current, record.Outdated:
		r.recordToken(&problems, state.Token)
		private := r.guard.StampRead(state.Kind, record.Private{})
		return Reading{Later: r.txn.WithDetail(claim), Private: private.Encode()}, nil, problems
	case record.Missing:
		reading := Reading{Private: state.Private}
		state.Private = nil // Its stamp is of the other pool.
		r.guard.MissMove(&problems, state)
		return reading, nil, problems
	}
	return r.readEnded(state)
}

func (r *Rules) readEnded(state record.State) (Reading, *record.State, problem.List) {
	var problems problem.List
	switch ended := r.txn.Retired()[state.Token]; ended.Ending {
	case record.Moved:
		// Each move raises the revision, so following them ends even if the pools point at each other.
		state.Pool, state.Revision = ended.To, ended.Revision+1
		return Reading{}, &state, nil
	case record.EndedByRelease:
		problems.Warnf(nil, "Claim was released",
			"%q freed the ports of %s with portplan release, so this plan creates it again. If that was a mistake, check that the plan shows the same numbers.",
			ended.By, state.In(r.txn.Name))
	default:
		r.warnOfMissedHeir(&problems, record.Owner{Kind: state.Kind, Name: ended.Heir})
	}
	return Reading{Gone: true}, nil, problems
}
