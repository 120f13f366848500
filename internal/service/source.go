package service

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stored"
	streams "github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A source is a log that a task reads.
type source interface {
	followed
	// cut returns the place at which a change to the static data takes effect, or undecided.
	cut(ctx context.Context, change journal.Label[stored.Static]) (uint64, error)
	nature() nature
}

// A streamSource is a stream to those who read it: one that is posted, or a named output of a query.
type streamSource interface {
	source
	// next returns the entry after a place, which must be before the last.
	next(ctx context.Context, after uint64) (*delivery, error)
	// times returns one that nothing up to a place has passed, and the frontier after the next entry.
	times(ctx context.Context, after uint64) (passed, frontier timestamp.Instant, err error)
	// penultimate returns the place before the last entry.
	penultimate() uint64
	// followed returns the predicate of those times, if it has elements.
	followed() term.Key
}

// undecided is the cut in the results of a query that has not come to the change yet.
const undecided = math.MaxUint64

type nature struct {
	kind    stored.Kind
	stepped bool
}

// A delivery is an entry of a source.
type delivery struct {
	// before is the place of the entry before it.
	seq, before uint64
	settings    string
	kind        stored.Kind
	batches     []stored.Batch
	// disordered is set if the elements of this and earlier entries must be sorted, up to the frontier, to be a stream.
	disordered bool
	frontier   timestamp.Instant
}

// source returns the stream of a name, or nil. The caller holds mu.
func (s *Service) source(name string) streamSource {
	if st := s.streams[name]; st != nil && st.kept != nil {
		return posted{st.kept.log}
	}
	if q := s.makers[name]; q != nil {
		return made{q.results, name, q.outline.outputs[name]}
	}
	return nil
}

// freshSource returns the stream of a name, with all that other workers have added to it.
func (s *Service) freshSource(ctx context.Context, name string) (streamSource, error) {
	if err := s.SurveyStream(ctx, name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if from := s.source(name); from != nil {
		return from, nil
	}
	return nil, noStream(name)
}

type posted struct{ *streamLog }

func (p posted) nature() nature { return nature{kind: p.Latest().Head.Kind} }

func (p posted) penultimate() uint64 { return p.Latest().After }

func (p posted) followed() term.Key { return intake.Followed(new(p.Latest().Head)) }

func (p posted) next(ctx context.Context, after uint64) (*delivery, error) {
	return deliveryOf(p.Next(ctx, after))
}

func deliveryOf(e *journal.Entry[stored.Stream, []stored.Batch], err error) (*delivery, error) {
	if err != nil {
		return nil, err
	}
	_, frontier := intake.Reach(&e.Head)
	return &delivery{e.Seq, e.After, e.Head.Settings, e.Head.Kind, e.Body, len(e.Head.Lanes) == 1 && frontier > e.Head.Promised, frontier}, nil
}

func (p posted) cut(_ context.Context, change journal.Label[stored.Static]) (uint64, error) {
	return change.Head.Cut[p.ID()], nil
}

func (p posted) times(ctx context.Context, after uint64) (passed, frontier timestamp.Instant, err error) {
	next, err := p.NextLabel(ctx, after)
	_, frontier = intake.Reach(&next.Head)
	return next.Head.Before, frontier, err
}

type made struct {
	*resultLog
	name string
	is   nature
}

// madeSettings stands for madeRules, under which rows may come in any order, and only heartbeats move the frontier.
const madeSettings = "results"

var madeRules = &intake.Rules{Text: madeSettings, Policy: order.Policy{Lateness: math.MaxInt64}, MaxFuture: math.MaxInt64}

func rulesOf(settings string) (*intake.Rules, error) {
	if settings == madeSettings {
		return madeRules, nil
	}
	return intake.ReadRules("", settings)
}

func (m made) nature() nature { return m.is }

func (m made) penultimate() uint64 { return m.Latest().After }

func (made) followed() term.Key { return term.GeneratedAtTime }

func (m made) times(ctx context.Context, after uint64) (passed, frontier timestamp.Instant, err error) {
	next, err := m.NextLabel(ctx, after)
	if mark, ok := next.Head.Marks[m.name]; ok {
		return mark.Latest, mark.Frontier, err
	}
	return next.Head.Latest, timestamp.Min, err
}

// The readers of a query's results take a change where that query took it, however far behind it was.
func (m made) cut(ctx context.Context, change journal.Label[stored.Static]) (uint64, error) {
	if m.Latest().Head.Static < change.Seq {
		return undecided, nil
	}
	return m.Search(ctx, func(l journal.Label[stored.Commit]) bool { return l.Head.Static < change.Seq })
}

func (m made) next(ctx context.Context, after uint64) (*delivery, error) {
	e, err := m.Next(ctx, after)
	if err != nil {
		return nil, err
	}
	b := stored.Batch{Arrival: timestamp.Instant(e.Written), Heartbeat: timestamp.Min}
	if mark, ok := e.Head.Marks[m.name]; ok {
		b.Heartbeat = mark.Frontier
	}
	// Every query makes the same labels, so those must be told apart. The nodes that were posted stay themselves.
	scope := "y" + strings.ToLower(m.ID()) + strconv.FormatInt(e.Head.Generation, 10) + "_"
	rename := func(label string) string {
		if strings.HasPrefix(label, intake.ScopeMark) || strings.HasPrefix(label, "y") {
			return label
		}
		return scope + label
	}
	d := &delivery{seq: e.Seq, before: e.After, settings: madeSettings, disordered: true, frontier: b.Heartbeat}
	for _, r := range e.Body.results {
		switch {
		case r.Stream != m.name:
		case r.Element != nil:
			element := framing.Element{Element: *r.Element, Predicate: term.GeneratedAtTime, Time: timestamp.At(r.Time), Unit: r.Unit}
			d.kind, b.Graphs = stored.Elements, append(b.Graphs, []framing.Element{streams.Relabel(element, rename)})
		default:
			d.kind, b.Records = stored.Records, appendRows(b.Records, r, rename)
		}
	}
	d.batches = []stored.Batch{b}
	return d, nil
}

func appendRows(rows []row.Row, r stored.Result, rename func(string) string) []row.Row {
	shape, width := row.NewShape(r.Table.Vars...), len(r.Table.Vars)
	if last := len(rows) - 1; last >= 0 && strings.Join(rows[last].Shape.Names(), " ") == strings.Join(r.Table.Vars, " ") {
		shape = rows[last].Shape
	}
	for i := range r.Table.Rows {
		cells := make([]xsd.Value, width)
		for column, key := range r.Table.Cells[i*width:][:width] {
			if key.Tag() == term.Blank {
				key = term.Make(term.Blank, rename(key.Value()))
			}
			cells[column] = xsd.Parse(term.Key(strings.Clone(string(key))))
		}
		rows = append(rows, row.Row{Shape: shape, Cells: cells, Stamp: row.Stamp{Time: r.Time, Unit: r.Unit}})
	}
	return rows
}

// deliver passes on a stream's entries between two places.
func deliver(ctx context.Context, from streamSource, after, through uint64, yield func(*delivery) error) error {
	return slice{}.deliver(ctx, from, after, through, yield)
}

func (s slice) deliver(ctx context.Context, from streamSource, after, through uint64, yield func(*delivery) error) error {
	var ahead journal.Ahead
	for after < through {
		d, err := s.next(ctx, from, after, &ahead)
		if err == nil {
			after, err = d.seq, yield(d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// each is [deliver] for a log.
func each[H, B any](ctx context.Context, log *journal.Log[H, B], after, through uint64, yield func(*journal.Entry[H, B]) error) error {
	for after < through {
		e, err := log.Next(ctx, after)
		if err == nil {
			after, err = e.Seq, yield(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
