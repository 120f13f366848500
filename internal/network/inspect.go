package network

import (
	"cmp"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/timestamp"
)

// What this file reports is valid between inputs.

// A Wait says that the statement or pipeline at Pos has something pending, which an input holds up.
type Wait struct {
	Pos   diag.Pos
	Input *Input
	// Until is the time of the next evaluation, which the input's frontier must pass, or [timestamp.Max] if that is unknown.
	Until timestamp.Instant
}

// Waits returns them in the order of the text.
func (n *Network) Waits() []Wait {
	if n.gatherer != nil {
		return nil // it waits for parts, and they for inputs
	}
	var waits []Wait
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if s.cohort.schedule != nil {
			waits = append(waits, s.waits()...)
		}
	}
	for _, line := range n.program.Pipelines {
		var from origins
		for _, st := range n.stages {
			if st.line == line && (st.node != nil && st.node.Held > 0 || st.before == nil && n.expand(st.origins).holding()) {
				from = from.plus(n.expand(st.origins))
			}
		}
		if len(from) > 0 {
			waits = append(waits, Wait{line.Pos, from.slowest(), timestamp.Max})
		}
	}
	slices.SortStableFunc(waits, func(a, b Wait) int { return diag.Compare(a.Pos, b.Pos) })
	return waits
}

func (s *Statement) waits() (waits []Wait) {
	c, n := s.cohort, s.network
	until, pending := c.schedule.Pending()
	if !pending && !n.expand(c.origins).holding() {
		return nil
	}
	if until == timestamp.Max {
		return []Wait{{s.Pos, n.expand(c.origins).slowest(), until}}
	}
	for i, w := range c.windows {
		if wait := (Wait{s.Pos, n.expand(c.sources[i]).slowest(), until}); w.Delays(until) && !slices.Contains(waits, wait) {
			waits = append(waits, wait)
		}
	}
	return waits
}

func (o origins) holding() bool {
	return slices.ContainsFunc(o, func(o origin) bool { return slices.ContainsFunc(o.input.sequences, holds) })
}

func holds(s *order.Sequence) bool { return s.Held() > 0 }

func (o origins) slowest() *Input {
	return slices.MinFunc(o, func(a, b origin) int { return cmp.Compare(a.input.Frontier(), b.input.Frontier()) }).input
}

// Held returns the number of elements or records that are held back in case earlier ones come, once for each track.
// The stand-ins for other partitions do not count.
func (in *Input) Held() (held int) {
	for _, s := range in.sequences {
		if held += s.Held(); in.part != nil {
			held -= s.HeldAt(elsewhere)
		}
	}
	return held
}

// Oldest returns the earliest time of anything that is held back, or that a window on the
// input held at its latest evaluation or has yet to take. If there is nothing, it is [timestamp.Max].
func (in *Input) Oldest() timestamp.Instant {
	oldest := timestamp.Max
	for _, s := range in.sequences {
		oldest = min(oldest, s.Oldest())
	}
	for _, log := range in.logs {
		oldest = min(oldest, log.Oldest())
	}
	return oldest
}

// A Pattern is a triple pattern, and Where says in words what it is matched against.
type Pattern struct {
	Pos         diag.Pos
	Text, Where string
}

// Unmatched returns the patterns of queries and of MATCH that nothing has matched so far.
// An element can match only once a window has taken it.
func (n *Network) Unmatched() []Pattern {
	var patterns []Pattern
	for _, s := range n.Statements {
		for _, use := range s.unmatchedUses() {
			where, _ := s.searched(use)
			patterns = append(patterns, Pattern{use.Pos, n.pattern(use.TriplePattern), where})
		}
	}
	return patterns
}

// An ExpressionError counts how often an expression or an aggregate was evaluated and had no value.
type ExpressionError struct {
	Pos   diag.Pos
	Text  string
	Count int64
}

// ExpressionErrors returns those with a count, in the order of the text.
func (n *Network) ExpressionErrors() []ExpressionError {
	var list []ExpressionError
	add := func(pos diag.Pos, text string, count int64) {
		if at := slices.IndexFunc(list, func(e ExpressionError) bool { return e.Pos == pos && e.Text == text }); at >= 0 {
			list[at].Count += count
		} else {
			list = append(list, ExpressionError{pos, text, count})
		}
	}
	for _, s := range n.Statements {
		if s.answerer.Observed == nil {
			continue
		}
		s.answerer.Observed.Errors(func(e sparql.Expr, a *sparql.Aggregate, count int64) {
			if a != nil {
				add(a.Pos, a.Name, count)
			} else if !isVariable(e) {
				add(e.Position(), sparql.FormatExpr(e, n.Prefixes.IRI), count)
			}
		})
	}
	for _, st := range n.stages {
		if st.node != nil {
			st.node.Errors(add)
		}
	}
	slices.SortStableFunc(list, func(a, b ExpressionError) int { return diag.Compare(a.Pos, b.Pos) })
	return list
}

// A WindowState describes a window of a query.
type WindowState struct {
	// Name is an IRI, or empty if the text gives none. Spec says in words when it is evaluated and what it holds.
	Name, Stream, Spec string
	Pos                diag.Pos
	// Range and Lag say how long before an evaluation it begins and ends, and Step how often those are. Each is 0 if it does not apply.
	Range, Lag, Step time.Duration
	// Elements counts those of its latest evaluation, and Waiting those that have been released to it since.
	Elements, Waiting int
	// Oldest and Newest are the times of the first and last of Elements, if there are any.
	Oldest, Newest timestamp.Instant
}

// Windows returns those of all queries, in the order of the text. The last stage of a division has none on inputs.
func (n *Network) Windows() []WindowState {
	var states []WindowState
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if n.leavesToParts(s.Query.Query) {
			continue
		}
		for i, declared := range s.Windows {
			w := s.cohort.windows[i]
			states = append(states, WindowState{
				Name: writtenName(declared), Stream: declared.Stream, Spec: w.Spec().String(), Pos: declared.Pos,
				Range: w.Spec().Range, Lag: w.Spec().Lag, Step: w.Spec().Step,
				Elements: w.Shown().Count, Waiting: w.Waiting(), Oldest: w.Shown().Oldest, Newest: w.Shown().Newest,
			})
		}
	}
	return states
}

func writtenName(w *sparql.Window) string {
	if sparql.Hidden(w.Name) {
		return ""
	}
	return w.Name
}

// A Windowed says where in a stream to find what a window held at its latest evaluation.
type Windowed struct {
	// Name is an IRI, or empty if the text gives none. Several queries may use one name for different windows.
	Name, Stream string
	// Input is nil if the program makes the stream.
	Input *Input
	Track int
	slide.Span
}

// EachWindowed calls each for the windows that queries declare, the empty ones too.
func (n *Network) EachWindowed(each func(diag.Pos, Windowed)) {
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if n.leavesToParts(s.Query.Query) {
			continue
		}
		for i, declared := range s.Windows {
			w := Windowed{Name: writtenName(declared), Stream: declared.Stream, Span: s.cohort.windows[i].Shown()}
			if from := s.cohort.sources[i][0]; from.input != nil && from.input.Stream == declared.Stream {
				w.Input, w.Track = from.input, from.track
			}
			each(declared.Pos, w)
		}
	}
}
