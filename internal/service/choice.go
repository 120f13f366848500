package service

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/stored"
)

// choose returns the input to read next: of those that may be, the slowest.
func (r *run) choose() (chosen *input, held error) {
	open := slices.DeleteFunc(slices.Clone(r.inputs), func(in *input) bool {
		return r.progress.Inputs[in.name].Seq >= min(in.last, in.cut)
	})
	if r.replay != nil {
		if !r.behind(r.replay.Progress) {
			return r.endReplay(open)
		}
		return slowest(r.short(open, r.replay.Progress)), nil
	}
	if short := r.short(open, r.def.Handover); len(short) > 0 {
		open = short
	}
	if chosen = slowest(open); chosen == nil {
		return nil, r.blocked()
	}
	// What is read ahead of a silent input has to be kept in memory. Past half the budget it is better left in the log.
	if last := slowest(r.inputs); r.progress.Inputs[last.name].Seq >= last.last && last.frontier() < chosen.frontier() && r.net.Bytes() > r.budget/2 {
		if r.gathers() { // that part is at work, or says why not
			return nil, nil
		}
		return nil, &diag.Error{
			Cause:  fmt.Sprintf("the query has used half its budget, and reads no further ahead of %s", last),
			Remedy: `post to that stream, send it a heartbeat, or give it an "idle" time`,
		}
	}
	return chosen, nil
}

func slowest(inputs []*input) *input {
	if len(inputs) == 0 {
		return nil
	}
	return slices.MinFunc(inputs, func(a, b *input) int { return cmp.Compare(a.frontier(), b.frontier()) })
}

// short returns the inputs that have not been read as far as a goal.
func (r *run) short(inputs []*input, goal stored.Progress) []*input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in *input) bool { return !r.lacks(in, goal) })
}

func (r *run) lacks(in *input, goal stored.Progress) bool {
	return r.progress.Inputs[in.name].Seq < goal.Inputs[in.name].Seq
}

func (r *run) behind(goal stored.Progress) bool { return len(r.short(r.inputs, goal)) > 0 }

// endReplay goes on from the last commit, with the step in the middle of which that was made, if any.
func (r *run) endReplay(open []*input) (*input, error) {
	last := r.replay
	r.replay = nil
	for _, in := range open {
		if in.name == last.Next && r.progress.Inputs[in.name].Seq == last.Progress.Inputs[in.name].Seq {
			r.skip = last.Begun
			return in, nil
		}
	}
	return r.choose()
}
