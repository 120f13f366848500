package box_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
)

type cutting int

const (
	byValue cutting = iota
	byCount
	byCondition
)

// An aggregation defines Aggregate. It forgets nothing, and looks at every window after every step.
type aggregation struct {
	scale
	order
	cutting                cutting
	size, advance, timeout int
	fixedSteps             bool

	seen, conforming []*datum
	windows          []*span
	call, clock      int
	out              []emission
	discarded        int
}

type span struct {
	group string
	// start is the ordered value at which it starts, and first counts the conforming rows of its group before it.
	start, first int
	rows         []*datum
	emitted      bool
}

func startsWindow(vars map[string]string) bool { return vars["k"] == "a" }

func (a aggregation) define(calls []step) ([]emission, int) {
	a.clock = never
	for _, s := range stepsOf(calls, 0, a.order) {
		if a.call = s.call; s.frontier == ended {
			a.emit(true, func(*span) (int, bool) { return 0, a.cutting != byCount })
			break
		}
		if a.clock = max(a.clock, s.frontier); s.datum != nil && !a.timed {
			a.clock = max(a.clock, s.time)
		}
		due := func(w *span) (int, bool) {
			at, ok := a.due(w)
			if a.fixedSteps || s.datum != nil {
				return 0, ok
			}
			return at, ok
		}
		if a.emit(false, due); s.datum != nil {
			a.take(s.datum)
			a.emit(false, due)
		}
	}
	return a.out, a.discarded
}

// due returns when time releases a window, and whether that has come.
func (a *aggregation) due(w *span) (int, bool) {
	at := ended
	if a.timed && a.cutting == byValue {
		at = w.start + a.size
	}
	if a.timeout > 0 {
		at = min(at, w.rows[0].time+a.timeout)
	}
	return at, at <= a.clock
}

func (a *aggregation) emit(partial bool, ready func(*span) (at int, ok bool)) {
	windows := slices.DeleteFunc(slices.Clone(a.windows), func(w *span) bool {
		_, ok := ready(w)
		return w.emitted || !ok
	})
	key := func(w *span) []int {
		at, _ := ready(w)
		return []int{at, w.start, a.rank(a.seen, w.group), w.first}
	}
	slices.SortFunc(windows, func(x, y *span) int { return slices.Compare(key(x), key(y)) })
	for _, w := range windows {
		e := listed(map[string]string{"vL": show(a.value(w.start))}, w.group, w.rows)
		e.call, e.partial, w.emitted = a.call, partial, true
		a.out = append(a.out, e)
	}
}

func (a *aggregation) take(d *datum) {
	violates := a.violates(a.seen, d)
	if a.seen = append(a.seen, d); violates {
		a.discarded++
		return
	}
	group := a.groupOf(d)
	a.conforming = append(a.conforming, d)
	rows := slices.DeleteFunc(slices.Clone(a.conforming), func(other *datum) bool { return a.groupOf(other) != group })
	spans := a.spansOfLast(rows)
	missed := false
	for _, wanted := range spans {
		wanted.group = group
		at := slices.IndexFunc(a.windows, func(w *span) bool { return w.group == group && w.start == wanted.start && w.first == wanted.first })
		if at < 0 {
			at, a.windows = len(a.windows), append(a.windows, &wanted)
		}
		if w := a.windows[at]; !w.emitted {
			w.rows = append(w.rows, d)
		} else {
			missed = true
		}
	}
	if missed {
		a.discarded++
	}
	a.emit(false, func(w *span) (int, bool) {
		switch {
		case w.group != group:
			return 0, false
		case a.cutting == byValue:
			return 0, a.excludes(a.seen, group, w.start+a.size)
		case a.cutting == byCount:
			return 0, len(rows) == w.first+a.size
		default:
			return 0, w.first < spans[0].first
		}
	})
}

// spansOfLast returns the windows in which the last of a group's conforming rows lies.
func (a *aggregation) spansOfLast(rows []*datum) (spans []span) {
	last := len(rows) - 1
	if a.cutting == byValue {
		for start := a.of(rows[last]) - a.size + 1; start <= a.of(rows[last]); start++ {
			if start%a.advance == 0 {
				spans = append(spans, span{start: start})
			}
		}
		return spans
	}
	for i, d := range rows {
		if a.cutting == byCondition && (i == 0 || startsWindow(d.vars)) {
			spans = []span{{start: a.of(d), first: i}}
		} else if a.cutting == byCount && i%a.advance == 0 && last < i+a.size {
			spans = append(spans, span{start: a.of(d), first: i})
		}
	}
	return spans
}

func (a aggregation) build(b *box.Box) []box.Sink {
	b.FixedSteps = a.fixedSteps
	windows := box.Windows{Timeout: time.Duration(a.timeout) * tick}
	switch a.cutting {
	case byValue:
		windows.Size, windows.Advance = a.length(a.size), a.length(a.advance)
	case byCount:
		windows.Rows, windows.Stride = a.size, a.advance
	case byCondition:
		windows.When = func(r row.Row) bool { return startsWindow(bindings(r)) }
	}
	return []box.Sink{box.NewAggregate(b, a.compile("L"), windows, newListing)}
}

func TestAggregateFollowsItsDefinition(t *testing.T) {
	for way, name := range []string{byValue: "by value", byCount: "by count", byCondition: "by condition"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkAggregate(t, cutting(way)) }))
	}
}

func checkAggregate(t *rapid.T, way cutting) {
	a := aggregation{scale: scale{times: oneOf(t, false, true)}, cutting: way, timeout: oneOf(t, 0, 0, 1, 3, 8)}
	a.size = between(t, 1, 7)
	a.advance = cmp.Or(between(t, 0, 5), a.size)
	in := a.input(t, "L")
	a.order = in.order
	trialOf := func(a aggregation) trial {
		return trial{inputs: []input{in}, build: a.build, define: a.define, freed: a.timed && a.cutting == byValue}
	}
	trialOf(a).check(t)
	a.fixedSteps = true // so two schedules need not agree
	trialOf(a).play(t)
}
