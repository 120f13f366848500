package box_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	if err := flag.Set("rapid.checks", "600"); err != nil {
		panic(err)
	}
	m.Run()
}

// The definitions count times, values and lengths in whole ticks. A tick is half a second, or the number 0.5.
const (
	tick  = 500 * time.Millisecond
	never = -1 << 20
	ended = 1 << 20
)

func instant(ticks int) timestamp.Instant {
	if ticks == ended {
		return timestamp.Max
	}
	return timestamp.Instant(time.Duration(ticks) * tick)
}

func half(ticks int) xsd.Value { return xsd.Divide(xsd.Integer(int64(ticks)), xsd.Integer(2)) }

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }

func oneOf[T any](t *rapid.T, items ...T) T { return items[between(t, 0, len(items)-1)] }

// A scale says whether ordered values are times or numbers. Timestamps are of the same kind.
type scale struct{ times bool }

func (s scale) value(ticks int) xsd.Value {
	if s.times {
		return xsd.DateTime(instant(ticks).Time())
	}
	return half(ticks)
}

func (s scale) length(ticks int) box.Length {
	if s.times {
		return box.Length{Duration: time.Duration(ticks) * tick}
	}
	return box.Length{Number: half(ticks)}
}

// show spells a value so that equal numbers look alike.
func show(v xsd.Value) string {
	if v.IsNumeric() {
		return fmt.Sprint(v.Float64())
	}
	return v.Key().Value()
}

// A datum is a row as the definitions see it.
type datum struct {
	frontier, time, value int
	group                 string
	vars                  map[string]string
	row                   row.Row
}

func (d *datum) id() string { return d.vars["L"] + d.vars["R"] }

// An input is rows, with the frontier that it reaches before its end.
type input struct {
	rows    []*datum
	reached int
	order   order
}

type order struct {
	timed, grouped bool
	slack          int
}

func (o order) of(d *datum) int {
	if o.timed {
		return d.time
	}
	return d.value
}

func (o order) groupOf(d *datum) string {
	if o.grouped {
		return d.group
	}
	return ""
}

// excludes reports whether, after some rows, a row of a group would violate the order with any value below a bound.
func (o order) excludes(earlier []*datum, group string, bound int) bool {
	greater := 0
	for _, d := range earlier {
		if o.groupOf(d) == group && o.of(d) >= bound {
			greater++
		}
	}
	return greater > o.slack
}

func (o order) violates(earlier []*datum, d *datum) bool {
	return o.excludes(earlier, o.groupOf(d), o.of(d)+1)
}

// rank returns when a group first appeared.
func (o order) rank(rows []*datum, group string) int {
	return slices.IndexFunc(rows, func(d *datum) bool { return o.groupOf(d) == group })
}

// compile returns the order for the rows of a side, which have the variables "v"+side and "g".
func (o order) compile(side string) box.Order {
	compiled := box.Order{Slack: o.slack, Var: "v" + side}
	if v := row.NewVar(compiled.Var); !o.timed {
		compiled.On = func(r row.Row) xsd.Value { return v.In(&r) }
	}
	if o.grouped {
		compiled.GroupBy = []string{"g"}
	}
	return compiled
}

// input draws disordered rows, whose variable named side identifies them. Their shapes vary, and ?g and ?k may be unbound or absent.
func (s scale) input(t *rapid.T, side string) input {
	in := input{order: order{timed: oneOf(t, false, true), grouped: oneOf(t, false, true), slack: oneOf(t, 0, 0, 1, 2)}}
	lag, disorder, absent := oneOf(t, 0, 3, 9), oneOf(t, 0, 3, 9), oneOf(t, 0, 1, 3)
	shapes, frontier, value := map[string]*row.Shape{}, between(t, -6, 0), between(t, -6, 0)
	for i := range between(t, 0, 20) {
		frontier, value = frontier+oneOf(t, 0, 1, 1, 2, 7), value+oneOf(t, 0, 1, 2, 5)
		d := &datum{frontier: frontier, time: frontier + between(t, 0, lag), value: value + between(t, 0, disorder), vars: map[string]string{}}
		names, cells := []string{side, "v" + side}, []xsd.Value{xsd.String(fmt.Sprint(side, i)), s.value(d.value)}
		if kind := oneOf(t, term.Decimal, term.Double, term.Integer); !s.times && (kind != term.Integer || d.value%2 == 0) {
			cells[1] = xsd.Cast(cells[1], kind)
		}
		for _, name := range oneOf(t, []string{"g", "k"}, []string{"k", "g"}) {
			if n := between(t, 0, 2+absent); n < 3 {
				names, cells = append(names, name), append(cells, xsd.String("abc"[n:n+1]))
			} else if n == 4 {
				names, cells = append(names, name), append(cells, xsd.Value{})
			}
		}
		key := strings.Join(names, " ")
		if shapes[key] == nil {
			shapes[key] = row.NewShape(names...)
		}
		if d.row = (row.Row{Shape: shapes[key], Cells: cells, Stamp: row.Stamp{Time: instant(d.time)}}); !s.times {
			d.row.Unit = time.Second
		}
		d.vars = bindings(d.row)
		d.group, in.rows = d.vars["g"], append(in.rows, d)
	}
	in.reached = frontier + oneOf(t, 0, 2, 8, 100)
	return in
}

func bindings(r row.Row) map[string]string {
	vars := map[string]string{}
	for i, name := range r.Shape.Names() {
		if !r.Cells[i].IsZero() {
			vars[name] = show(r.Cells[i])
		}
	}
	return vars
}

// A step is a row, or else a move of the frontier, with the number of the call that brings it about.
type step struct {
	call, input, frontier int
	*datum
}

// schedule draws calls that give the inputs to a box: interleaved, and with further moves of their frontiers.
func schedule(t *rapid.T, inputs []input) (calls []step) {
	var queues [][]step
	for i, in := range inputs {
		var queue []step
		at := never
		move := func(to int) {
			for at < to {
				at = min(to, max(at, -10)+oneOf(t, ended, 1, 3))
				queue = append(queue, step{input: i, frontier: at})
			}
		}
		for _, d := range in.rows {
			move(d.frontier)
			queue = append(queue, step{input: i, frontier: at, datum: d})
		}
		move(in.reached)
		queues = append(queues, append(queue, step{input: i, frontier: ended}))
	}
	for len(queues) > 0 {
		i := between(t, 0, len(queues)-1)
		n := min(len(queues[i]), oneOf(t, 1, 4, 30))
		if calls, queues[i] = append(calls, queues[i][:n]...), queues[i][n:]; len(queues[i]) == 0 {
			queues = slices.Delete(queues, i, i+1)
		}
	}
	for i := range calls {
		calls[i].call = i
	}
	return calls
}

// An emission is a row that leaves a box during a call.
type emission struct {
	call, time int
	partial    bool
	vars       map[string]string
}

func (e emission) String() string {
	return fmt.Sprintf("call %d: %v at %d, partial %t", e.call, e.vars, e.time, e.partial)
}

// A recorder notes what leaves a box, and checks that the frontier is truthful.
type recorder struct {
	t         require.TestingT
	call      int
	emissions []emission
	frontier  timestamp.Instant
	// fixed holds the frontier before each row, and the last before the end.
	fixed []timestamp.Instant
}

func (r *recorder) Push(next row.Row) error {
	require.GreaterOrEqual(r.t, next.Time, r.frontier, "a row is below the frontier")
	r.emissions = append(r.emissions, emission{r.call, int(time.Duration(next.Time) / tick), next.Partial, bindings(next)})
	r.fixed = append(r.fixed, r.frontier)
	return nil
}

func (r *recorder) Advance(frontier timestamp.Instant) error {
	if frontier == timestamp.Max {
		r.fixed = append(r.fixed, r.frontier)
	}
	r.frontier = frontier
	return nil
}

// A trial is a box with its inputs and its definition.
type trial struct {
	inputs []input
	build  func(b *box.Box) []box.Sink
	define func(calls []step) (emissions []emission, discarded int)
	// freed says that the box holds nothing once the frontier has passed all rows by far.
	freed bool
}

// check holds the box to its definition under two schedules, which must give the same rows after the same frontiers.
func (tr trial) check(t *rapid.T) {
	first, second := tr.play(t), tr.play(t)
	for _, r := range []*recorder{first, second} {
		for i := range r.emissions {
			r.emissions[i].call = 0
		}
	}
	require.Equal(t, first.emissions, second.emissions)
	require.Equal(t, first.fixed, second.fixed)
	if tr.freed {
		tr.checkFreed(t)
	}
}

func (tr trial) start(t *rapid.T) (*box.Box, *recorder, func(step)) {
	b, r := &box.Box{}, &recorder{t: t, frontier: timestamp.Min}
	b.Out.Connect(r)
	sinks := tr.build(b)
	return b, r, func(s step) {
		if r.call = s.call; s.datum != nil {
			require.NoError(t, sinks[s.input].Push(s.row))
		} else {
			require.NoError(t, sinks[s.input].Advance(instant(s.frontier)))
		}
	}
}

func (tr trial) play(t *rapid.T) *recorder {
	b, r, apply := tr.start(t)
	calls := schedule(t, tr.inputs)
	for _, s := range calls {
		apply(s)
	}
	want, discarded := tr.define(calls)
	require.Equal(t, lines(want), lines(r.emissions))
	require.EqualValues(t, discarded, b.Discarded)
	require.Equal(t, timestamp.Max, r.frontier)
	return r
}

func (tr trial) checkFreed(t *rapid.T) {
	const far = 1000
	b, r, apply := tr.start(t)
	for _, s := range schedule(t, tr.inputs) {
		s.frontier = min(s.frontier, far)
		apply(s)
	}
	require.Zero(t, b.Held)
	require.Equal(t, instant(far), r.frontier)
}

func lines(emissions []emission) (all []string) {
	for _, e := range emissions {
		all = append(all, e.String())
	}
	return all
}

// A listing is a window function that gives ?ids, the identities of its rows.
type listing struct {
	ids    []string
	merger row.Merger
}

func newListing() box.Fold { return &listing{} }

func (l *listing) Add(r row.Row) error {
	l.ids = append(l.ids, (&datum{vars: bindings(r)}).id())
	return nil
}

func (l *listing) Finish(base row.Row) row.Row {
	return l.merger.Extend(base, row.NewShape("ids"), []xsd.Value{xsd.String(strings.Join(l.ids, " "))})
}

// listed defines the row that a listing makes of base, a group and some rows.
func listed(base map[string]string, group string, rows []*datum) emission {
	e := emission{time: ended, vars: maps.Clone(base)}
	var ids []string
	for _, d := range rows {
		ids, e.time = append(ids, d.id()), min(e.time, d.time)
	}
	if e.vars["ids"] = strings.Join(ids, " "); group != "" {
		e.vars["g"] = group
	}
	return e
}
