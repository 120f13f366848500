package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/slide"
)

// A windowPlace says where in a log to find what one of a task's windows holds.
type windowPlace struct {
	Name, Stream, Log string
	slide.Span
	Track          framing.Track
	Slice          slice
	After, Through uint64
}

type window struct {
	windowPlace
	from streamSource
}

func (r *run) windows() (places []windowPlace) {
	r.net.EachWindowed(func(w network.Windowed) {
		in := r.inputs[slices.Index(r.net.Inputs, w.Input)]
		if in.Count == 0 && r.part > 0 { // every part has it whole
			return
		}
		after, _ := in.before(w.Oldest)
		place := r.progress.Inputs[in.name]
		places = append(places, windowPlace{w.Name, in.name, place.Log, w.Span, in.Tracks[w.Track], in.slice, after, place.Seq})
	})
	return places
}

func (s *Service) windows(ctx context.Context, name string) (windows []window, err error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	s.settle(ctx, q)
	for _, r := range askAll(ctx, readers(q.currentTasks()), inquiry{Windows: true}) {
		if !r.Called {
			return nil, cmp.Or(context.Cause(ctx), refuse(Conflict, "see GET /queries/{name} for why", "query %s is paused, so it has no current windows", diag.Quote(name)))
		}
		for _, place := range r.Windows {
			if err := s.SurveyStream(ctx, place.Stream); err != nil {
				return nil, err
			}
			s.mu.Lock()
			from := s.source(place.Stream)
			s.mu.Unlock()
			if place.Log != "" && (from == nil || from.ID() != place.Log) {
				return nil, noStream(place.Stream)
			}
			windows = append(windows, window{place, from})
		}
	}
	return windows, nil
}

// fill reads the window's elements again, since its query has kept only the triples that it can match.
func (w window) fill(ctx context.Context, n *network.Network) error {
	var elements []*framing.Element
	rules := defaultRules
	err := w.Slice.deliver(ctx, w.from, w.After, w.Through, func(d *delivery) (err error) {
		if d.settings != rules.Text {
			if rules, err = rulesOf(d.settings); err != nil {
				return err
			}
		}
		for _, b := range d.batches {
			graphs := b.Graphs
			if w.Slice.Count > 0 {
				own, _ := w.Slice.of(&b, rules)
				graphs, _, _ = own.Own(w.Slice.Part)
			}
			for _, g := range graphs {
				if e, _ := timed(g, w.Track, rules); e != nil && w.Oldest <= e.Time.End && e.Time.End <= w.Newest { // the query has skipped any with a fault
					elements = append(elements, e)
				}
			}
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(elements, func(a, b *framing.Element) int { return cmp.Compare(a.Time.End, b.Time.End) })
	elements = elements[min(w.Skip, len(elements)):]
	for i, e := range elements[:min(w.Count, len(elements))] {
		content := e.Element
		if i == 0 {
			content.Graph = content.Graph[min(w.Cut, len(content.Graph)):]
		}
		n.FillWindow(w.Name, &content)
	}
	return n.Err()
}
