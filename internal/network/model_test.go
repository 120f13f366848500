package network_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/term"
)

// A modelWindow is a window as the manual's table defines it. It counts whole
// seconds, and looks at the entire stream for every question.
type modelWindow struct {
	kind                    string
	size, lag, start        int
	step, offset, stride    int
	closedRight, reportsAll bool
	stream                  []event
}

func (g *generator) window() modelWindow {
	w := modelWindow{size: 1 + g.IntN(8), stride: 1}
	w.kind = oneOf(g, "sliding", "sliding", "sliding", "sliding", "past", "landmark", "RANGE", "RANGE", "NOW", "TIMESTAMPS", "ELEMENTS", "TRIPLES", "ALL")
	if g.portable && (w.kind == "TRIPLES" || w.kind == "ELEMENTS" && g.windows > 1) {
		w.kind = "sliding"
	}
	switch w.kind {
	case "sliding", "past", "landmark":
		w.step, w.offset, w.start = 1+g.IntN(5), oneOf(g, 0, 0, 1, 7), g.IntN(12)-6
		w.closedRight, w.reportsAll = !g.portable && g.percent(30), !g.portable && g.percent(15)
		if w.kind == "past" {
			w.lag = 1 + g.IntN(6)
		}
	case "ELEMENTS":
		w.stride = 1 + g.IntN(4)
	}
	return w
}

func (w modelWindow) String() string {
	text := map[string]string{
		"sliding":    fmt.Sprintf("RANGE %ds", w.size),
		"past":       fmt.Sprintf("FROM NOW-%ds TO NOW-%ds", w.size+w.lag, w.lag),
		"landmark":   fmt.Sprintf("FROM %q", second(w.start)),
		"RANGE":      fmt.Sprintf("RANGE %ds", w.size),
		"NOW":        "NOW",
		"TIMESTAMPS": fmt.Sprint("TIMESTAMPS ", w.size),
		"ELEMENTS":   fmt.Sprint("ELEMENTS ", w.size, " STEP ", w.stride),
		"TRIPLES":    fmt.Sprint("RANGE TRIPLES ", 2*w.size),
		"ALL":        "ALL",
	}[w.kind]
	if w.step > 0 {
		text += fmt.Sprintf(" STEP %ds OFFSET %ds CLOSED %s", w.step, w.offset, map[bool]string{false: "LEFT", true: "RIGHT"}[w.closedRight])
	}
	if w.reportsAll {
		text += " REPORT EMPTY"
	}
	return text
}

// due reports whether the window is itself evaluated at t.
func (w modelWindow) due(t int) bool {
	if w.step > 0 {
		return (t-w.offset)%w.step == 0
	}
	for i, e := range w.stream {
		if e.time == t && (i == len(w.stream)-1 || w.kind != "ALL" && (i+1)%w.stride == 0) {
			return true
		}
	}
	return false
}

func (w modelWindow) holds(t int) []event {
	for w.step > 0 && !w.due(t) {
		t--
	}
	held := slices.DeleteFunc(slices.Clone(w.stream), func(e event) bool { return !w.spans(t, e.time) })
	switch w.kind {
	case "ELEMENTS":
		return held[max(0, len(held)-w.size):]
	case "TIMESTAMPS":
		for len(slices.CompactFunc(slices.Clone(held), func(a, b event) bool { return a.time == b.time })) > w.size {
			held = held[1:]
		}
	case "TRIPLES":
		for excess := tripleCount(held) - 2*w.size; excess > 0; excess-- {
			held = withoutEmptyStart(held)
			held[0].triples = held[0].triples[1:]
			held = withoutEmptyStart(held)
		}
	}
	return held
}

// spans reports whether the window at t reaches a time, if counts are left aside.
func (w modelWindow) spans(t, time int) bool {
	from, to := t-w.lag-w.size, t-w.lag
	switch {
	case w.kind == "landmark":
		return w.start <= time && (time < t || w.closedRight && time == t)
	case w.kind == "RANGE" || w.closedRight:
		return from < time && time <= to
	case w.step > 0:
		return from <= time && time < to
	case w.kind == "NOW":
		return time == t
	default:
		return time <= t
	}
}

func tripleCount(elements []event) (n int) {
	for _, e := range elements {
		n += len(e.triples)
	}
	return n
}

func withoutEmptyStart(elements []event) []event {
	return elements[slices.IndexFunc(elements, func(e event) bool { return len(e.triples) > 0 }):]
}

// flushes reports whether the end of the input lets the window be evaluated at t.
func (w modelWindow) flushes(t int) bool {
	held := w.holds(t)
	return w.due(t) && len(held) > 0 && (w.kind != "landmark" || len(held) > len(w.holds(t-1)))
}

// contents lists what windows hold, as the query of [contentsQuery] does.
func contents(held ...[]event) []string {
	lines := []string{"- - - - -"}
	for i, elements := range held {
		window := iri(fmt.Sprint("w", i))
		for _, e := range elements {
			for _, t := range e.triples {
				lines = append(lines, line(window, e.name, t.Subject, t.Predicate, t.Object), line(window, "", t.Subject, t.Predicate, t.Object))
			}
			lines = append(lines, line(window, e.name, "", "", ""), line(window, "", e.name, term.GeneratedAtTime, e.element().About[0].Object))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func contentsQuery(from string) string {
	return "SELECT ?w ?g ?s ?p ?o " + from + "{ {} UNION { WINDOW ?w { { ?s ?p ?o } UNION { GRAPH ?g { {} UNION { ?s ?p ?o } } } } } }"
}

// A model is a query's windows, with the times that its streams reach and those after which its static data changes.
type model struct {
	windows          []modelWindow
	reaches, touches []int
}

func (m model) evaluations() (all []emission) {
	if w := m.windows[0]; len(m.windows) == 1 && w.kind == "ELEMENTS" {
		for i, e := range w.stream {
			if n := i + 1; n%w.stride == 0 || n == len(w.stream) {
				all = append(all, emission{time: e.time, lines: contents(w.stream[max(0, n-w.size):n])})
			}
		}
		return all
	}
	const earliest, latest = -20, 200
	last := slices.Max(m.reaches)
	for t := earliest; t < latest; t++ {
		if slices.ContainsFunc(m.windows, func(w modelWindow) bool { return w.flushes(t) }) {
			last = max(last, t)
		}
	}
	wasEmpty := true
	for t := earliest; t <= last; t++ {
		var held [][]event
		due, forced := false, false
		for _, w := range m.windows {
			held, due, forced = append(held, w.holds(t)), due || w.due(t), forced || w.due(t) && w.reportsAll
		}
		empty := len(slices.Concat(held...)) == 0
		touched := len(all) > 0 && slices.ContainsFunc(m.touches, func(after int) bool { return all[len(all)-1].time <= after && after < t })
		if due && (!empty || !wasEmpty || len(all) > 0 && forced || touched) {
			all, wasEmpty = append(all, emission{time: t, partial: t > slices.Min(m.reaches), lines: contents(held...)}), empty
		}
	}
	return all
}

// modelled returns a model and a trial of the same windows and streams.
func (g *generator) modelled() (model, trial) {
	var m model
	var from strings.Builder
	streams := [][]event{g.stream("s0", -g.IntN(9), g.IntN(9)), g.stream("s1", -g.IntN(9), g.IntN(6))}
	waits := []bool{false, false} // whether an evaluation at a stream's frontier is still to come
	for i := range oneOf(g, 1, 1, 2, 2, 3) {
		w, s := g.window(), g.IntN(2)
		w.stream, waits[s] = streams[s], waits[s] || w.step == 0 || w.closedRight
		m.windows, m.reaches = append(m.windows, w), append(m.reaches, math.MinInt)
		if len(w.stream) > 0 {
			m.reaches[i] = w.stream[len(w.stream)-1].time
		}
		fmt.Fprintf(&from, "FROM NAMED WINDOW :w%d ON :s%d [%s] ", i, s, w)
	}
	last := []event{advanced("s1", math.MinInt32), ended("s1")}
	if s1 := streams[1]; len(s1) > 0 && g.percent(40) {
		last[0].time = s1[len(s1)-1].time + g.IntN(12)
		for i, w := range m.windows {
			if len(w.stream) > 0 && w.stream[0].stream == "s1" {
				m.reaches[i] = last[0].time
			}
		}
	}
	if s0 := streams[0]; len(s0) > 0 && strings.Contains(from.String(), ":s0") && g.percent(40) {
		at := g.IntN(len(s0))
		if m.touches = []int{s0[at].time}; waits[0] {
			m.touches[0]--
		}
		streams[0] = slices.Insert(slices.Clone(s0), at+1, event{kind: addStatic, stream: "s0", triples: triples("a p b")})
	}
	tr := trial{program: contentsQuery(from.String())}
	tr.events = g.interleave(append(g.withHeartbeats(streams[0]), ended("s0")), append(g.withHeartbeats(streams[1]), last...))
	return m, tr
}

func TestWindowsFollowTheModel(t *testing.T) {
	evaluations := 0
	forAll(t, 600, func(g *generator) error {
		m, tr := g.modelled()
		want := transcript{emissions: m.evaluations()}
		if tr.options.StopAtEnd = g.percent(20); tr.options.StopAtEnd {
			want.emissions = slices.DeleteFunc(want.emissions, func(e emission) bool { return e.partial })
		}
		want.evaluations = len(want.emissions)
		evaluations += want.evaluations
		o, err := tr.play()
		if err != nil {
			return err
		}
		for _, e := range o.transcripts[0].emissions {
			slices.Sort(e.lines)
		}
		return differ(want, o.transcripts[0], tr)
	})
	assert.Greater(t, evaluations, 2000)
}
