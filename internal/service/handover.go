package service

import (
	"context"

	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// seize fences off every other run of the task, and then finds what it is to run and how far its inputs go.
// The order matters: a worker that seizes late learns of any newer definition, and so writes nothing.
func (r *run) seize() (err error) {
	s := r.service
	if r.pen, err = r.ledger.results.Seize(r.ctx); err == nil {
		r.checkpointPen, err = r.checkpoints.Seize(r.ctx)
	}
	if err == nil {
		err = s.sync(r.ctx, nil)
	}
	if err == nil {
		err = r.takeOver()
	}
	if err != nil {
		return err
	}
	return s.sync(r.ctx, func() []followed {
		s.mu.Lock()
		defer s.mu.Unlock()
		return append(r.sources(), s.static.log)
	})
}

func (q *query) definition() (stored.Query, *outline) {
	q.service.mu.Lock()
	defer q.service.mu.Unlock()
	return q.def, q.outline
}

// takeOver gives the run its definition, once that says where the generation before has stopped. The task that makes the results finds that out.
func (r *run) takeOver() error {
	for {
		if r.def, _ = r.definition(); r.life.Err() != nil {
			return context.Cause(r.life)
		}
		if !r.def.Pending {
			return nil
		}
		if r.ledger.results == r.query.results {
			if err := r.service.amend(r.ctx, r.handOver); err != nil {
				return err
			}
			continue
		}
		select {
		case <-r.wake:
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
	}
}

func (r *run) handOver() (string, record, error) {
	s, last := r.service, r.pen.Before
	if err := context.Cause(r.life); err != nil {
		return "", nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	def, anew := r.query.def, last.Seq == 0
	if !def.Pending {
		return "", nil, nil
	}
	read, earlier := taken(last.Head), def.Handover
	def.Pending, def.Marks, def.Handover = false, s.spoken(r.query, last.Head), stored.Progress{Inputs: map[string]stored.Place{}}
	for name, end := range def.Ends {
		// It is how far the generations so far have emitted the results of an input. If they did not read it, that is its end.
		place, known := read[name]
		if !known {
			place = end
		} else if before := earlier.Inputs[name]; before.Log == end.Log {
			place.Seq = max(place.Seq, before.Seq)
		}
		def.Handover.Inputs[name] = place
		anew = anew || s.lost(name, place) // the times of a stream that has been deleted say nothing of the new one
	}
	if anew {
		def.Marks, def.Handover = nil, stored.Progress{}
	}
	return queryWord + "." + r.query.results.ID(), &def, nil
}

// spoken returns the time through which each output of a query has had its say. The caller holds mu.
func (s *Service) spoken(q *query, last stored.Commit) map[string]stored.Mark {
	marks := map[string]stored.Mark{anyOutput: {Latest: last.Latest, Frontier: timestamp.Min}}
	for key, mark := range last.Marks {
		through := max(mark.Latest, mark.Frontier.Add(-1))
		if s.makers[key] != q || len(s.readers[key]) == 0 { // or else the frontier has been promised to a reader
			through = min(through, last.Latest)
		}
		marks[key] = stored.Mark{Latest: through, Frontier: timestamp.Min}
	}
	return marks
}

// anyOutput has the mark for the outputs that the generation before did not have.
const anyOutput = "."
