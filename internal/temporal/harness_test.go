package temporal_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func init() { testenv.Seed() }

var shape = row.NewShape("k", "x", "i")

// ms returns a time in the unit of the tests' rows, which is also that of a bare duration.
func ms(n int) timestamp.Instant { return timestamp.Instant(n) * timestamp.Instant(time.Millisecond) }

// A rig is compiled boxes over rows with ?k, ?x and ?i, and what has come out of them.
type rig struct {
	t     require.TestingT
	in    *box.Arrow
	nodes []*pipeline.Node
	out   []output

	before, frontier timestamp.Instant // the input's last but one, and the output's
	pushed           int
}

type output struct {
	row.Row
	// It came when the input's frontier had moved from before to after, and it had had so many rows.
	before, after timestamp.Instant
	pushed        int
	frontier      timestamp.Instant
}

func compile(t require.TestingT, boxes string, settings box.Box) (*rig, *pipeline.Flow) {
	program, err := sparql.Parse("q.rq", "FROM s |> "+boxes, "")
	require.NoError(t, err)
	r := &rig{t: t, in: &box.Arrow{}, before: timestamp.Min, frontier: timestamp.Min}
	compiler, flow := &pipeline.Compiler{File: "q.rq", Template: settings}, &pipeline.Flow{Arrow: r.in, Vars: shape.Names()}
	for _, b := range program.Pipelines[0].Boxes[1:] {
		node, err := compiler.Compile(b, "", []*pipeline.Flow{flow})
		require.NoError(t, err)
		r.nodes, flow = append(r.nodes, node), node.Out[0]
	}
	return r, flow
}

func newRig(t require.TestingT, boxes string, settings box.Box) *rig {
	r, flow := compile(t, boxes, settings)
	flow.Connect(r)
	return r
}

func (r *rig) Push(result row.Row) error {
	require.GreaterOrEqual(r.t, result.Time, r.frontier, "a row is behind the frontier")
	r.out = append(r.out, output{result, r.before, r.in.Frontier(), r.pushed, r.frontier})
	return nil
}

func (r *rig) Advance(frontier timestamp.Instant) error {
	r.frontier = frontier
	return nil
}

func (r *rig) advance(frontier timestamp.Instant) {
	if frontier > r.in.Frontier() {
		r.before = r.in.Frontier()
		require.NoError(r.t, r.in.Advance(frontier))
	}
}

func rowOf(t timestamp.Instant, k int, x xsd.Value, i int) row.Row {
	return row.Row{Shape: shape, Cells: []xsd.Value{xsd.Integer(int64(k)), x, xsd.Integer(int64(i))}, Stamp: row.Stamp{Time: t, Unit: time.Millisecond}}
}

// send moves the frontier to a time, and pushes a row there.
func (r *rig) send(t timestamp.Instant, k int, x xsd.Value) error {
	r.advance(t)
	r.pushed++
	return r.in.Push(rowOf(t, k, x, r.pushed))
}

// An event is an input row. Its x is unbound if it is 0.
type event struct{ time, k, x, i int }

func (e event) row() row.Row { return rowOf(ms(e.time), e.k, integer(e.x), e.i) }

func integer(n int) xsd.Value {
	if n == 0 {
		return xsd.Value{}
	}
	return xsd.Integer(int64(n))
}

// drawEvents returns rows in order of time, and the time that the input reaches.
func drawEvents(t *rapid.T) (events []event, reached int) {
	now, gaps := rapid.IntRange(-20, 5).Draw(t, "start"), rapid.SampledFrom([]int{0, 0, 0, 1, 1, 1, 2, 3, 5, 17})
	for i := range rapid.IntRange(0, 40).Draw(t, "rows") {
		now += gaps.Draw(t, "gap")
		events = append(events, event{now, rapid.IntRange(0, 2).Draw(t, "k"), rapid.IntRange(-3, 9).Draw(t, "x"), i + 1})
	}
	return events, now + gaps.Draw(t, "heartbeat")
}

// play gives the rig all of an input, with random moves of the frontier between the rows.
func (r *rig) play(t *rapid.T, events []event, reached int) *rig {
	approach := func(to timestamp.Instant) {
		for r.in.Frontier() > timestamp.Min && r.in.Frontier() < to && rapid.Bool().Draw(t, "split") {
			r.advance(min(to, r.in.Frontier()+rapid.SampledFrom([]timestamp.Instant{1, ms(1) - 1, ms(1), ms(3)}).Draw(t, "by")))
		}
		r.advance(to)
	}
	for _, e := range events {
		approach(ms(e.time))
		r.pushed++
		require.NoError(t, r.in.Push(e.row()))
	}
	approach(ms(reached))
	r.advance(timestamp.Max)
	require.Equal(t, timestamp.Max, r.frontier)
	return r
}

// String shows the time and the cells, with _ for one that is unbound and a last ? for a partial row.
func (o output) String() string {
	values := make([]any, len(o.Cells))
	for i, v := range o.Cells {
		values[i] = v
	}
	return line(int(o.Time/ms(1)), o.Partial, values...)
}

func line(time int, partial bool, values ...any) string {
	words := []string{fmt.Sprint(time, ":")}
	for _, value := range values {
		if v, ok := value.(xsd.Value); ok && v.IsZero() {
			value = "_"
		} else if ok {
			value = v.Text()
		}
		words = append(words, fmt.Sprint(value))
	}
	if partial {
		words = append(words, "?")
	}
	return strings.Join(words, " ")
}

// take returns the rows that have come since it was last called.
func (r *rig) take() []string {
	var lines []string
	for _, o := range r.out {
		lines = append(lines, o.String())
	}
	r.out = nil
	return lines
}

func where[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

const columns = " (COUNT(*) AS ?n) (SUM(?x) AS ?sum) (MAX(?x) AS ?max) (FIRST(?i) AS ?first) (LAST(?i) AS ?last) "

// summed returns the columns over some rows.
func summed(rows []event) []any {
	var sum, greatest, first, last int
	for _, e := range rows {
		if e.x != 0 && (greatest == 0 || e.x > greatest) {
			greatest = e.x
		}
		sum, first, last = sum+e.x, rows[0].i, e.i
	}
	return []any{len(rows), sum, integer(greatest), integer(first), integer(last)}
}
