package network_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func TestQuerySaysWhatItHoldsAndWaitsFor(t *testing.T) {
	d := started(t, `SELECT * FROM NAMED WINDOW :v ON :s [RANGE 10s STEP 5s] FROM STREAM :t [RANGE 5s STEP 5s]
{ WINDOW :v { ?a :v ?x FILTER (1 / ?x > 0) OPTIONAL { ?a :typo ?y } } }`, network.Options{})
	s, other, at := d.input("s"), d.input("t"), diag.Pos{Line: 2, Column: 1}
	s.Policy.Lateness = 2 * time.Second
	assert.Empty(t, d.Waits())
	assert.Equal(t, timestamp.Max, s.Oldest())

	d.play(t, pushed("s", 1, "a v 0"), pushed("s", 3, "b v 0"), pushed("s", 6, "c v 1"), pushed("s", 9, "d v 1"))
	assert.Equal(t, []network.Wait{{Pos: at, Input: other, Until: second(5)}}, d.Waits())
	assert.Equal(t, 1, s.Held())

	d.play(t, advanced("t", 12))
	assert.Equal(t, []network.Wait{{Pos: at, Input: s, Until: second(10)}}, d.Waits())
	assert.Equal(t, []network.WindowState{
		{Name: namespace + "v", Stream: s.Stream, Spec: "[t − 10s, t), every 5s", Pos: diag.Pos{Line: 2, Column: 10}, Range: 10e9, Step: 5e9, Elements: 2, Waiting: 1, Oldest: second(1), Newest: second(3)},
		{Stream: other.Stream, Spec: "[t − 5s, t), every 5s", Pos: diag.Pos{Line: 2, Column: 57}, Range: 5e9, Step: 5e9},
	}, d.Windows())
	assert.Equal(t, second(1), s.Oldest())
	assert.Equal(t, []network.Pattern{{Pos: diag.Pos{Line: 3, Column: 58}, Text: "?a :typo ?y", Where: "stream :s"}}, d.Unmatched())

	d.play(t, advanced("s", 99), advanced("t", 99))
	assert.Empty(t, d.Waits())
	assert.Equal(t, timestamp.Max, s.Oldest())
	counts := d.ExpressionErrors()
	require.Len(t, counts, 1)
	assert.Equal(t, "1 / ?x > 0", counts[0].Text)
	assert.EqualValues(t, 2, counts[0].Count, "a row that leaves is not counted again")
}

func TestPipelineWaitsForItsSlowestInput(t *testing.T) {
	d := started(t, "FROM :a TIMESTAMP BY ?t |> JOIN :b SIZE 1s; FROM :b TIMESTAMP BY ?t", network.Options{})
	assert.Empty(t, d.Waits())
	require.NoError(t, d.input("a").PushRecord(record([]string{"t"}, xsd.Integer(5000))))
	assert.Equal(t, []network.Wait{{Pos: diag.Pos{Line: 2, Column: 1}, Input: d.input("b"), Until: timestamp.Max}}, d.Waits())
}

// oneShot answers a query over what the windows of a running program last held, which it finds among the events as the server does in its log.
func oneShot(running *network.Network, events []event, query string) (lines []string, err error) {
	var names []string
	running.EachWindowed(func(_ diag.Pos, w network.Windowed) {
		if w.Input != nil {
			names = append(names, w.Name)
		}
	})
	program, err := sparql.ParseOver("q.rq", prologue+query, "", names)
	if err != nil {
		return nil, err
	}
	n, err := network.New(program, network.Options{})
	if err != nil {
		return nil, err
	}
	running.EachWindowed(func(_ diag.Pos, w network.Windowed) {
		if w.Input == nil {
			return
		}
		log := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return namespace+e.stream != w.Input.Stream || second(e.time) < w.Oldest })
		for i := 0; i < w.Count && n.WantsWindow(w.Name); i++ {
			e := log[w.Skip+i].element()
			if i == 0 {
				e.Graph = e.Graph[w.Cut:]
			}
			n.FillWindow(w.Name, &e.Element)
		}
	})
	n.Products[0].Output = func(r *network.Result) error {
		lines = keep(n.Statements[0], r).lines
		return nil
	}
	return lines, n.Answer(0)
}

func TestOneShotQuerySeesTheLatestEvaluation(t *testing.T) {
	t.Parallel()
	forAll(t, 200, func(g *generator) error {
		tr := trial{program: contentsQuery(g.from("s0", "s1")), events: g.interleave(g.stream("s0", -3, 1+g.IntN(12)), g.stream("s1", -3, 1+g.IntN(12)))}
		o, err := tr.play()
		if err != nil || len(o.transcripts[0].emissions) == 0 {
			return err
		}
		want := o.transcripts[0].emissions[len(o.transcripts[0].emissions)-1].lines
		got, err := oneShot(o.Network, tr.events, contentsQuery(""))
		if err == nil && !slices.Equal(want, got) {
			err = fmt.Errorf("want %q\n got %q\n%s", want, got, tr)
		}
		return err
	})
}

func TestOneShotQueryNamesWindowsOrSeesThemAll(t *testing.T) {
	events := []event{pushed("s", 1, "a v 1"), pushed("t", 1, "b v 2"), pushed("s", 2, "c v 3"), pushed("t", 2, "")}
	running := played(t, "ASK FROM NAMED WINDOW :w ON :s [NOW] FROM STREAM :t [NOW] { }", events...).Network
	for query, want := range map[string][]string{
		"SELECT * { WINDOW :w { ?a :v ?x } }":  {":a 1"},
		"SELECT * { ?a :v ?x }":                {":a 1", ":b 2"},
		"SELECT ?g { GRAPH ?g { ?a :v ?x } }":  {":s1", ":t1"},
		"SELECT ?w { WINDOW ?w { ?a :v ?x } }": {":w"},
	} {
		got, err := oneShot(running, events, query)
		require.NoError(t, err)
		assert.Equal(t, want, got, query)
	}
	_, err := oneShot(running, events, "ASK { WINDOW :v { } }")
	require.ErrorContains(t, err, "the running query has no window :v on an input; use one of: <"+namespace+"w>")
	assert.False(t, running.OneShot())
}
