package recognize_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	os.Exit(m.Run())
}

// An event is a row with a key, a value and a time in milliseconds. A negative value is unbound.
type event struct{ k, x, t int }

var shape = row.NewShape("k", "x")

func instant(ms int) timestamp.Instant {
	return timestamp.Instant(ms) * timestamp.Instant(time.Millisecond)
}

func (e event) row() row.Row {
	cells := []xsd.Value{xsd.Integer(int64(e.k)), {}}
	if e.x >= 0 {
		cells[1] = xsd.Integer(int64(e.x))
	}
	return row.Row{Shape: shape, Cells: cells, Stamp: row.Stamp{Time: instant(e.t), Unit: time.Millisecond}}
}

// A rig is a compiled box, and what it has emitted.
type rig struct {
	*pipeline.Node
	in box.Arrow
	// rows are spelled "time: values", with - for unbound. frontiers has the one that preceded each.
	rows      []string
	frontiers []timestamp.Instant
}

func compileWith(c *pipeline.Compiler, clauses string) (*rig, error) {
	program, err := sparql.Parse("q", "FROM <urn:s> |> MATCH_RECOGNIZE (\n"+clauses+")", "")
	if err != nil {
		return nil, err
	}
	r := &rig{}
	r.Node, err = c.Compile(program.Pipelines[0].Boxes[1], "", []*pipeline.Flow{{Arrow: &r.in, Vars: shape.Names()}})
	return r, err
}

func start(t require.TestingT, clauses string) *rig {
	r, err := compileWith(&pipeline.Compiler{File: "q"}, clauses)
	require.NoError(t, err, clauses)
	r.Box.Out.Connect(r)
	return r
}

func (r *rig) Advance(timestamp.Instant) error { return nil }

func (r *rig) Push(out row.Row) error {
	if out.Time < r.Box.Out.Frontier() {
		return fmt.Errorf("a row at %d is behind the frontier %d", out.Time, r.Box.Out.Frontier())
	}
	words := []string{fmt.Sprintf("%d:", out.Time/instant(1))}
	for _, v := range out.Cells {
		if v.IsZero() {
			words = append(words, "-")
		} else {
			words = append(words, v.Text())
		}
	}
	if out.Partial {
		words = append(words, "partial")
	}
	r.rows, r.frontiers = append(r.rows, strings.Join(words, " ")), append(r.frontiers, r.Box.Out.Frontier())
	return nil
}

func (r *rig) send(events ...event) error {
	for _, e := range events {
		if err := r.in.Emit(instant(e.t), e.row()); err != nil {
			return err
		}
	}
	return nil
}

// take returns the rows emitted since it was last called.
func (r *rig) take() (rows []string) {
	rows, r.rows = r.rows, nil
	return rows
}

// series returns events of one key, at the times 1, 2, 3 and so on.
func series(values ...int) (events []event) {
	for i, x := range values {
		events = append(events, event{x: x, t: i + 1})
	}
	return events
}

func run(t require.TestingT, clauses string, events []event) *rig {
	r := start(t, clauses)
	require.NoError(t, r.send(events...))
	require.NoError(t, r.in.Advance(timestamp.Max))
	return r
}
