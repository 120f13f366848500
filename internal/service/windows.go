package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/stored"
)

// A windowPlace says where in a log to find what one of a task's windows holds.
type windowPlace struct {
	Pos               diag.Pos
	Name, Stream, Log string
	slide.Span
	Track          framing.Track
	Slice          slice
	After, Through uint64
	// Own is set if the program makes the stream, and Repeated if an earlier window has the same name and content.
	Own, Repeated bool
}

type window struct {
	windowPlace
	from streamSource
}

func (r *run) windows() (places []windowPlace) {
	seen := map[network.Windowed]bool{}
	r.net.EachWindowed(func(pos diag.Pos, w network.Windowed) {
		found := windowPlace{Pos: pos, Name: w.Name, Stream: w.Stream, Span: w.Span, Own: w.Input == nil, Repeated: seen[w]}
		if seen[w] = true; !found.Own {
			in := r.inputs[slices.Index(r.net.Inputs, w.Input)]
			if in.Count == 0 && r.part > 0 { // every part has it whole
				return
			}
			place := r.progress.Inputs[in.name]
			found.Log, found.Track, found.Slice, found.Through = place.Log, in.Tracks[w.Track], in.slice, place.Seq
			found.After, _ = in.before(w.Oldest)
		}
		places = append(places, found)
	})
	return places
}

// windows returns those of a query that are wanted.
func (s *Service) windows(ctx context.Context, q *query, wanted func(windowPlace) bool) (windows []window, err error) {
	for _, r := range askAll(ctx, q.currentTasks(), inquiry{Commit: true, Windows: true}) {
		if !r.Called {
			return nil, cmp.Or(context.Cause(ctx), refuse(Conflict, "see GET /queries/{name} for why", "query %s is paused, so it has no current windows", diag.Quote(q.name)))
		}
		for _, place := range r.Windows {
			if !wanted(place) {
				continue
			}
			w := window{windowPlace: place}
			if err := s.locate(ctx, q, &w); err != nil {
				return nil, err
			}
			windows = append(windows, w)
		}
	}
	return windows, nil
}

// locate finds a window's stream.
func (s *Service) locate(ctx context.Context, q *query, w *window) (err error) {
	if w.Own {
		if err := q.results.Refresh(ctx); err != nil {
			return err
		}
		w.from, w.Through = made{resultLog: q.results, name: w.Stream}, q.results.Last()
		w.After, err = q.results.Search(ctx, func(l journal.Label[stored.Commit]) bool { return l.Head.Marks[w.Stream].Latest < w.Oldest })
		return err
	}
	if err := s.SurveyStream(ctx, w.Stream); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.from = s.source(w.Stream); w.Log != "" && (w.from == nil || w.from.ID() != w.Log) {
		return noStream(w.Stream)
	}
	return nil
}

// Window returns the newest elements of the window that a query declares at a place, as it was last evaluated, as lines of JSON.
func (s *Service) Window(ctx context.Context, name string, at diag.Pos, limit int) (lines [][]byte, err error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	parts, err := s.windows(ctx, q, func(w windowPlace) bool { return w.Pos == at })
	if err == nil && len(parts) == 0 {
		err = refuse(NotFound, `take a line and a column from its "windows"`, "query %s declares no window at %d:%d", diag.Quote(name), at.Line, at.Column)
	}
	var all []*framing.Element
	for i := 0; i < len(parts) && err == nil; i++ {
		var elements []*framing.Element
		elements, err = parts[i].elements(ctx)
		all = append(all, last(elements, limit)...)
	}
	slices.SortStableFunc(all, byEnd)
	r := newRenderer()
	for _, e := range last(all, limit) {
		lines = append(lines, r.line(&stored.Result{Time: e.Time.End, Unit: e.Unit, Element: &e.Element}))
	}
	return lines, err
}

func last[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

func byEnd(a, b *framing.Element) int { return cmp.Compare(a.Time.End, b.Time.End) }

// elements reads them again, since the query has kept only the triples that it can match.
func (w window) elements(ctx context.Context) (elements []*framing.Element, err error) {
	if w.Count == 0 {
		return nil, nil
	}
	rules := defaultRules
	err = w.Slice.deliver(ctx, w.from, w.After, w.Through, func(d *delivery) (err error) {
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
	slices.SortStableFunc(elements, byEnd)
	elements = elements[min(w.Skip, len(elements)):]
	if elements = elements[:min(w.Count, len(elements))]; len(elements) > 0 {
		first := *elements[0]
		first.Graph, elements[0] = first.Graph[min(w.Cut, len(first.Graph)):], &first
	}
	return elements, err
}
