package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/crew"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/stored"
)

// A division says whether a program can run in parts over its streams as they now are.
type division struct {
	network.Division
	// layouts is nil unless it can.
	layouts map[string]stored.Layout
}

func (s *Service) divide(name, text string, o *outline) division {
	layouts, unfit := s.layouts(o)
	if unfit != nil {
		return division{Division: network.Division{Reason: unfit}}
	}
	return divideBy(name, text, layouts)
}

func divideBy(name, text string, layouts map[string]stored.Layout) division {
	program, err := sparql.Parse(name, text, "")
	if err != nil {
		return division{Division: network.Division{Reason: reasonOf(err)}}
	}
	d := division{Division: network.Divide(program, inNetwork(layouts))}
	if d.Count > 0 {
		d.layouts = layouts
	}
	return d
}

// layouts returns those of a program's inputs, or why it cannot be divided whatever they are.
func (s *Service) layouts(o *outline) (map[string]stored.Layout, *diag.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	layouts := map[string]stored.Layout{}
	for _, name := range slices.Sorted(maps.Keys(o.inputs)) {
		switch s.source(name).(type) {
		case made:
			return nil, &diag.Error{Cause: fmt.Sprintf("stream %s is made by a query, and so has no partitions", diag.Quote(name)), Remedy: "put both in one program"}
		case nil:
			return nil, &diag.Error{Cause: fmt.Sprintf("there is no stream %s yet", diag.Quote(name)), Remedy: `PUT it with "partitions"`}
		}
		state, rules := s.streams[name].current()
		layout := stored.Layout{Scheme: rules.Partitions}
		if timing := rules.Timing(state); len(timing) > 0 {
			layout.Timestamp = timing[0]
		}
		layouts[name] = layout
	}
	return layouts, nil
}

func inNetwork(layouts map[string]stored.Layout) map[string]network.Layout {
	converted := map[string]network.Layout{}
	for name, l := range layouts {
		converted[name] = network.Layout(l)
	}
	return converted
}

// fits reports whether a definition is divided in this way.
func (d division) fits(def *stored.Query) bool {
	return d.Count == def.Parts && maps.EqualFunc(d.layouts, def.Layouts, func(now, then stored.Layout) bool {
		return now.Scheme == then.Scheme && (then.Timestamp == "" || now.Timestamp == then.Timestamp)
	})
}

// place gives a generation of the query with an ID its division, its seats and its logs.
func (s *Service) place(ctx context.Context, id string, def *stored.Query, d division) error {
	if def.Parts != d.Count || def.Generation == 1 {
		def.Seat = s.freeSeats(def.Name, d.Count+1)
	}
	def.Parts, def.Layouts, def.Shares = d.Count, d.layouts, make([]uint64, max(len(def.Shares), d.Count))
	ledgers, err := s.openLedgers(ctx, id, 0, d.Count+1, true)
	for i := 1; i < len(ledgers); i++ {
		def.Shares[i-1] = ledgers[i].results.Last()
	}
	closeLedgers(ledgers)
	return err
}

// freeSeats returns the first of so many in a row that the other queries use least.
func (s *Service) freeSeats(name string, count int) (first int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var users [crew.Seats]int
	for _, q := range s.queries {
		for i := 0; i <= q.def.Parts && q.name != name; i++ {
			users[(q.def.Seat+i)%crew.Seats]++
		}
	}
	load := func(from int) (sum int) {
		for _, n := range users[from : from+count] {
			sum += n
		}
		return sum
	}
	for from := range crew.Seats - count + 1 {
		if load(from) < load(first) {
			first = from
		}
	}
	return first
}

// replanReaders divides anew the queries that read a stream, where that can lose nothing: they have no results, and all that they have read is still there.
func (s *Service) replanReaders(ctx context.Context, stream string) error {
	if err := s.sync(ctx, nil); err != nil {
		return err
	}
	s.mu.Lock()
	readers := s.readers[stream]
	s.mu.Unlock()
	for _, q := range readers {
		if err := s.replan(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) replan(ctx context.Context, q *query) error {
	if err := s.admin.Take(ctx); err != nil {
		return err
	}
	defer s.admin.Give()
	return s.amend(ctx, func() (string, record, error) {
		def, o := q.definition()
		if current, _ := s.query(q.name); current != q {
			return "", nil, nil
		}
		if err := s.refreshFor(ctx, o, q); err != nil {
			return "", nil, err
		}
		d := s.divide(def.Name, def.Text, o)
		if d.fits(&def) || q.results.Latest().Head.Count > 0 || !s.retains(def.Start) {
			return "", nil, nil
		}
		def.Generation, def.Pending = def.Generation+1, true
		return queryWord + "." + q.results.ID(), &def, s.place(ctx, q.results.ID(), &def, d)
	})
}

// retains reports whether all that follows a progress is still there.
func (s *Service) retains(start stored.Progress) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, place := range start.Inputs {
		if from := s.source(name); from != nil && (from.Floor() > place.Seq || place.Log != "" && place.Log != from.ID()) {
			return false
		}
	}
	return s.static.log.Floor() == 0
}
