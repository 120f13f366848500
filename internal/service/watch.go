package service

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
)

const watchEvery = 250 * time.Millisecond

// Watch passes on a sample of what leaves by a port of a query from now on, as lines of JSON, until ctx ends or the
// query is replaced. It first calls yield with none, once that has begun.
func (s *Service) Watch(ctx context.Context, name string, port network.Port, yield func([][]byte) error) error {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return err
	}
	tasks := q.currentTasks()
	watches := slices.Repeat([]watch{{Port: port}}, len(tasks))
	for begun := false; ctx.Err() == nil && tasks[0].life.Err() == nil; begun = true {
		replies := make([]reply, len(tasks))
		var asking sync.WaitGroup
		for i, t := range tasks {
			asking.Go(func() { replies[i] = t.ask(ctx, inquiry{Watch: &watches[i]}) })
		}
		asking.Wait()
		var lines [][]byte
		for i, r := range replies {
			if r.Called {
				lines, watches[i] = append(lines, r.Sample.Lines...), r.Sample.Next
			}
		}
		if !begun && !slices.ContainsFunc(replies, func(r reply) bool { return r.Sample.Found || !r.Called }) {
			return noPort(name, port)
		}
		if err := yield(lines); err != nil {
			return err
		}
		select {
		case <-time.After(watchEvery):
		case <-ctx.Done():
		}
	}
	return nil
}

func noPort(name string, port network.Port) error {
	return refuse(NotFound, `take a line, a column and an output from its "arrows"`, "query %s has no output %d at %d:%d", diag.Quote(name), port.Output, port.Line, port.Column)
}

// Recall returns the last rows that have left by a port of a query. It finds them by running the query again, apart, on all that is retained.
func (s *Service) Recall(ctx context.Context, name string, port network.Port, limit int) ([][]byte, error) {
	r, err := s.shadow(ctx, name)
	if err != nil {
		return nil, err
	}
	var kept []stored.Result
	var counts []int
	rows := 0
	stop := r.net.Tap(port, func() bool { return true }, func(result *network.Result) {
		short, count := keepSome(result, limit)
		for kept, counts, rows = append(kept, short), append(counts, count), rows+count; rows > limit; {
			kept, counts, rows = kept[1:], counts[1:], rows-counts[0]
		}
	})
	if stop == nil {
		return nil, noPort(name, port)
	}
	for stepped := true; stepped && err == nil; {
		stepped, _, err = r.step()
	}
	if reason, ok := errors.AsType[*diag.Error](err); ok { // at which the query itself has paused
		return nil, refuseAs(Conflict, reason)
	} else if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return renderAll(kept, math.MaxInt), err
}

// shadow returns an undivided run of a query from its start, which has no outputs and so writes nothing.
func (s *Service) shadow(ctx context.Context, name string) (*run, error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	registered, o := q.definition()
	def := stored.Query{Name: name, Text: registered.Text, Budget: registered.Budget, Start: registered.Start}
	if !s.retains(def.Start) {
		if err := s.nextGeneration(&def, Registration{Name: name, Text: def.Text}, o); err != nil {
			return nil, err
		}
	}
	r := &run{task: &task{query: q, def: def, part: network.Last, moved: make(chan struct{})}, ctx: ctx, def: def, budget: s.budgetOf(def)}
	if err := r.open(stored.Checkpoint{Progress: def.Start}); err != nil {
		return nil, refuseAs(Conflict, err)
	}
	return r, r.restore(&checkpoint{})
}
