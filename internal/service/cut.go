package service

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
)

// findCuts finds how far each input may be read before the next change, and reports whether all have been.
func (r *run) findCuts() (due bool, err error) {
	due = r.change != nil
	for _, in := range r.inputs {
		place := r.progress.Inputs[in.name]
		switch {
		case r.change == nil:
		case in.source == nil || r.change.Seq <= place.Since:
			in.cut = 0
		case in.cut == undecided:
			if in.cut, err = in.source.cut(r.ctx, r.change.Label); err != nil {
				return false, err
			}
		}
		due = due && place.Seq >= in.cut
	}
	return due, nil
}

func (r *run) takeChange() error {
	if err := r.commitIf(r.untold); err != nil { // so that whoever comes to read the outputs knows what came before the change
		return err
	}
	if !r.change.Head.Snapshot {
		if err := tell(r.net, r.change.Body); err != nil {
			return err
		}
	}
	r.progress.Static, r.change = r.change.Seq, nil
	for _, in := range r.inputs {
		in.cut = undecided
	}
	return nil
}

// blocked returns why the next change cannot be taken, if that is so until somebody acts.
func (r *run) blocked() error {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range r.inputs {
		if maker := s.makers[in.name]; r.change != nil && in.cut == undecided && maker != nil && maker.standing().State == Paused {
			return &diag.Error{
				Cause:  fmt.Sprintf("the static data has changed, and the query %s, which makes stream %s, was paused before that", diag.Quote(maker.name), diag.Quote(in.name)),
				Remedy: "resume that query",
			}
		}
	}
	return nil
}
