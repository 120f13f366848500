package network_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/partialorder"
)

// A driver uses a network as the server does: it keeps the static data, and can replace the network by a restored one.
type driver struct {
	*network.Network
	text    string
	options network.Options
	policy  order.Policy
	static  []quad
	graphs  map[term.Key]bool
	// log has every result and refusal, in full.
	log     []string
	results int
}

type quad struct {
	graph  term.Key
	triple term.Triple
}

// An action is something that happens to a driver.
type action struct {
	text string
	do   func(*driver) error
}

func (a action) String() string { return a.text + "\n" }

func (d *driver) logf(format string, args ...any) {
	d.log = append(d.log, fmt.Sprintf(format, args...))
}

// start compiles the program afresh, and loads the static data.
func (d *driver) start() error {
	program, err := sparql.Parse("q.rq", prologue+d.text, "")
	if err != nil {
		return err
	}
	if d.Network, err = network.New(program, d.options); err != nil {
		return err
	}
	for i, p := range d.Products {
		p.Output = func(r *network.Result) error {
			if d.results++; r.Element != nil {
				d.logf("product %d at %s, partial %v: %q", i, r.Time, r.Partial, *r.Element)
			} else {
				d.logf("product %d at %s, partial %v: %q %v %q", i, r.Table.Time, r.Partial, r.Table.Vars, r.Table.Boolean, r.Table.Cells)
			}
			return nil
		}
	}
	for _, in := range d.Inputs {
		in.Malformed = func(_ row.Row, reason *diag.Error) error {
			d.logf("refused: %v", reason)
			return nil
		}
		in.Policy, in.LateRecord = d.policy, in.Malformed
		in.Arrival = d.options.Stepped != nil // it reads another program
		in.Late = func(_ *framing.Element, reason *diag.Error) error { return in.Malformed(row.Row{}, reason) }
		in.Warn = func(warning *diag.Error) { d.logf("warning: %v", warning) }
	}
	for _, q := range d.static {
		d.Change(q.graph, q.triple, 1)
	}
	for name := range d.graphs {
		d.AddGraph(name)
	}
	return d.CheckTimes()
}

func started(t *testing.T, text string, options network.Options) *driver {
	t.Helper()
	d := &driver{text: text, options: options, graphs: map[term.Key]bool{}}
	require.NoError(t, d.start())
	return d
}

func (d *driver) restart(g *generator) error {
	saved := d.Save()
	g.Shuffle(len(d.static), func(i, j int) { d.static[i], d.static[j] = d.static[j], d.static[i] })
	if err := d.start(); err != nil {
		return err
	}
	return d.Restore(saved)
}

// observe logs what can be asked between inputs.
func (d *driver) observe() {
	for _, p := range d.Products {
		d.logf("frontier %s, emitted %d", p.Frontier(), p.Emitted)
	}
	for _, in := range d.Inputs {
		d.logf("input at %s, newest %s, oldest %s, held %d of %d", in.Frontier(), in.Newest(), in.Oldest(), in.Held(), in.Elements)
	}
	for _, w := range d.Waits() {
		d.logf("%v waits for %s until %s", w.Pos, w.Input.Stream, w.Until)
	}
	d.EachWindowed(func(_ diag.Pos, w network.Windowed) { d.logf("window %s: %v", w.Name, w.Span) })
	d.logf("windows %v, unmatched %v, boxes %v", d.Windows(), d.Unmatched(), d.Boxes())
}

func (d *driver) input(local string) *network.Input {
	if at := slices.IndexFunc(d.Inputs, func(in *network.Input) bool { return in.Stream == namespace+local }); at >= 0 {
		return d.Inputs[at]
	}
	return nil
}

// replace puts new triples in the place of a graph's. With none, a named graph goes.
func (d *driver) replace(name term.Key, triples []term.Triple) {
	d.static = slices.DeleteFunc(d.static, func(q quad) bool {
		if q.graph == name {
			d.Change(name, q.triple, -1)
		}
		return q.graph == name
	})
	d.RemoveGraph(name)
	delete(d.graphs, name)
	d.add(name, triples)
}

func (d *driver) add(name term.Key, triples []term.Triple) {
	for _, t := range triples {
		d.Change(name, t, 1)
		d.static, d.graphs[name] = append(d.static, quad{name, t}), true
	}
}

func (d *driver) play(t *testing.T, events ...event) {
	t.Helper()
	for _, e := range events {
		require.NoError(t, trial{}.apply(d.Network, e))
	}
}

func (g *generator) staticAction() action {
	name, triples, whole := oneOf(g, "", "", iri("n0"), iri("g1")), g.graph(oneOf(g, 0, 2, 12, 20), g.IntN(4)), g.percent(50)
	churns := g.percent(5)
	return action{fmt.Sprintf("static %s, replacing %v: %q", name, whole, tripleLines(triples)), func(d *driver) error {
		if whole {
			d.replace(name, triples)
		} else {
			d.add(name, triples)
		}
		if churns {
			d.churn()
		}
		return nil
	}}
}

// churn adds and removes so many triples that the network stops waiting for an evaluation to free them.
func (d *driver) churn() {
	for range 1100 {
		t := term.Triple{Subject: iri("n1"), Predicate: iri("v"), Object: term.Make(term.Integer, "77")}
		d.Change("", t, 1)
		d.Change("", t, -1)
	}
}

// elementActions pushes a stream with some disorder and some intervals, and with heartbeats.
func (g *generator) elementActions(stream string, start int) (actions []action) {
	for i, e := range g.withHeartbeats(g.stream(stream, start, 5+g.IntN(10))) {
		if e.kind != push {
			actions = append(actions, action{e.String(), func(d *driver) error { return trial{}.apply(d.Network, e) }})
			continue
		}
		e.time -= oneOf(g, 0, 0, 0, 0, 0, 1, 3)
		length := oneOf(g, 0, 0, 0, 0, 0, 0, 2)
		actions = append(actions, action{fmt.Sprint(e, " lasting ", length), func(d *driver) error {
			element := e.element()
			element.Time.End, element.Pos = second(e.time+length), diag.Pos{Line: i + 1, Column: 3}
			if in := d.input(stream); in != nil {
				return in.Push(element)
			}
			return nil
		}})
	}
	return actions
}

func record(names []string, cells ...xsd.Value) row.Row {
	return row.Row{Shape: row.NewShape(names...), Cells: cells}
}

func (g *generator) recordActions(stream string) (actions []action) {
	for n, at := g.IntN(20), 0; n > 0; n-- {
		at += g.IntN(3) * g.IntN(3)
		names, lag := []string{"t", "k", "v", oneOf(g, "x", "x", "y")}, oneOf(g, -1, -1, 0, 3)
		r := record(names, xsd.Integer(int64(1000*(at-oneOf(g, 0, 0, 0, 1, 3)))), xsd.Integer(int64(g.IntN(3))), xsd.Integer(int64(at/2+g.IntN(4))), xsd.String("text"))
		actions = append(actions, action{fmt.Sprint(stream, r.Cells, lag), func(d *driver) error {
			in := d.input(stream)
			for _, name := range names {
				in.Records.Saw(name)
			}
			if err := in.PushRecord(r); err != nil || lag < 0 {
				return err
			}
			return in.Advance(second(at - lag))
		}})
	}
	return actions
}

func (g *generator) policy() order.Policy {
	p := order.Policy{Lateness: time.Duration(oneOf(g, 0, 0, 2, 5)) * time.Second, Slack: oneOf(g, 0, 0, 0, 2), MaxJump: oneOf(g, 0, 0, 0, 12*time.Second)}
	if g.percent(20) {
		p.Orders = &partialorder.Bindings{}
		if err := p.Orders.Bind(term.GeneratedAtTime.Value(), oneOf(g, partialorder.Bounds, partialorder.Unordered)); err != nil {
			panic(err)
		}
	}
	return p
}

func mixed(g *generator, lists ...[]action) (merged []action) {
	for len(lists) > 0 {
		if i := g.IntN(len(lists)); len(lists[i]) == 0 {
			lists = slices.Delete(lists, i, i+1)
		} else {
			merged, lists[i] = append(merged, lists[i][0]), lists[i][1:]
		}
	}
	return merged
}

// survivesRestarts compares a run with one that is saved and restored at random points, and returns the number of results.
func survivesRestarts(g *generator, text string, actions []action) (results int, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("%w\n%s\n%v", err, text, actions)
		}
	}()
	policy, snapshot := g.policy(), g.percent(10)
	var logs [2][]string
	for i, often := range []int{0, oneOf(g, 10, 30, 100)} {
		d := &driver{text: text, policy: policy, options: network.Options{Snapshot: snapshot, Unsaved: i == 0}, graphs: map[term.Key]bool{}}
		if i > 0 {
			d.options.Guard = func(int64) error { return nil }
		}
		if err := d.start(); err != nil {
			return 0, err
		}
		for _, a := range actions {
			if err = a.do(d); err == nil && g.percent(often) {
				err = d.restart(g)
			}
			if err != nil {
				return 0, err
			}
			d.logf("after %s", a.text)
			d.observe()
		}
		for _, in := range d.Inputs {
			if err := in.End(); err != nil {
				return 0, err
			}
		}
		logs[i], results = append(d.log, "the end"), d.results
	}
	for i, want := range logs[0] {
		if got := logs[1][i]; got != want {
			return 0, fmt.Errorf("with %+v, after\n%s\nwant %s\n got %s", policy, strings.Join(logs[0][max(0, i-8):i], "\n"), want, got)
		}
	}
	return results, nil
}

func (g *generator) elementHistory() []action {
	start, changes := oneOf(g, 0, -5, 1_800_000_000), []action{g.staticAction(), g.staticAction(), g.staticAction(), g.staticAction()}
	return append([]action{g.staticAction(), g.staticAction()}, mixed(g, g.elementActions("s0", start), g.elementActions("s1", start), changes)...)
}

// minting returns a query whose results show the labels of BNODE.
func (g *generator) minting(from string) string {
	body := g.group(place{depth: 1})
	return oneOf(g,
		"SELECT * "+from+"{ "+body.text+" BIND (BNODE() AS ?fresh) }",
		"SELECT * "+from+body.text+" ORDER BY DESC(BNODE()) LIMIT 3",
		"SELECT ?a (MAX(BNODE()) AS ?fresh) "+from+body.text+" GROUP BY ?a",
		"SELECT * "+from+"{ WINDOW :w0 { GRAPH ?g { SELECT ?a (BNODE('x') AS ?fresh) { ?a :p ?b } } } }",
		"CONSTRUCT { ?fresh :p ?a, [] } "+from+"{ "+body.text+" BIND (BNODE() AS ?fresh) }")
}

func TestQueriesSurviveRestarts(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]func(g *generator) string{
		"one query":   func(g *generator) string { return register(g.operator(), "out", g.query(g.dataset())) },
		"blank nodes": func(g *generator) string { return register(g.operator(), "out", g.minting(g.dataset())) },
		"a chain":     func(g *generator) string { return strings.Join(g.chain(), ";\n") },
		"a cohort": func(g *generator) string {
			from := g.dataset()
			query := g.joinOfStars(from)
			return register(g.operator(), "a", query) + ";\n" + register(g.operator(), "b", g.variant(query)) + ";\n" + register(g.operator(), "c", g.query(from))
		},
		"pipelines": func(g *generator) string {
			return register(g.operator(), "rows", "SELECT ?a ?x "+g.from("s0", "s1")+"{ WINDOW :w0 { ?a :v ?x } }") + `;
				FROM :s1 MATCH { ?a :u ?x } |> UNION :rows |> LOOKUP OPTIONAL { ?a :p ?b } |> CONSTRUCT { ?a :v ?x ; :p ?b, [] } |> INTO :d ;
				FROM HEARTBEAT 2s |> MAP (TIMESTAMP() AS ?t) ;` + contentsQuery(g.from("d", "s0"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			total := 0
			forAll(t, 30, func(g *generator) error {
				results, err := survivesRestarts(g, program(g), g.elementHistory())
				total += results
				return err
			})
			assert.Greater(t, total, 60, "too few results for the comparison to mean much")
		})
	}
}

func TestRecordsSurviveRestarts(t *testing.T) {
	t.Parallel()
	forAll(t, 60, func(g *generator) error {
		program, streams := "FROM :a TIMESTAMP BY ?t |> INTO :s0 ; FROM :b TIMESTAMP BY ?t |> MAP ?k ?v |> INTO :s1", []string{":s0", ":s1"}
		for range g.IntN(3) {
			name := fmt.Sprint(":s", len(streams))
			program += " ;\n" + fmt.Sprintf(links[g.IntN(len(links))], name, streams[len(streams)-1], streams[g.IntN(len(streams))])
			streams = append(streams, name)
		}
		if !strings.Contains(program, "HEARTBEAT") {
			program += "; FROM :b |> MAP ?v (TIMESTAMP() AS ?position)"
		}
		_, err := survivesRestarts(g, program, mixed(g, g.recordActions("a"), g.recordActions("b")))
		return err
	})
}

func TestFreeingStaticDataEarlyChangesNoResult(t *testing.T) {
	t.Parallel()
	forAll(t, 60, func(g *generator) error {
		from := g.dataset()
		text := register(g.operator(), "out", oneOf(g, g.query(from), g.minting(from), "SELECT ?a (SUM(?x + 1) AS ?n) "+from+"{ ?a :v ?x } GROUP BY ?a"))
		actions := g.elementHistory()
		var logs [2][]string
		for i := range logs {
			d := started(t, text, network.Options{})
			for _, a := range actions {
				require.NoError(t, a.do(d))
				if strings.HasPrefix(a.text, "static") {
					// Either way the static data has been touched.
					d.Change("", triples("a unread b")[0], 1)
					if i > 0 {
						d.churn()
					}
				}
			}
			logs[i] = d.log
		}
		if !slices.Equal(logs[0], logs[1]) {
			return fmt.Errorf("%s\n%v\nwant %q\n got %q", text, actions, logs[0], logs[1])
		}
		return nil
	})
}

const sums = `REGISTER ISTREAM :out AS SELECT ?a (SUM(?x) AS ?n) FROM NAMED WINDOW :w ON :s [RANGE 10s STEP 2s]
	{ WINDOW :w { ?a :v ?x FILTER (1 / ?x > 0) } OPTIONAL { ?a :never ?b } } GROUP BY ?a`

func TestCheckpointDoesNotGrowWithTheStream(t *testing.T) {
	d := started(t, sums, network.Options{})
	var sizes []int
	for at := range 5000 {
		if d.play(t, pushed("s", 1000+at, fmt.Sprintf("a%d v %d", 1000+at, at%5))); at%1000 == 999 {
			sizes = append(sizes, len(d.Save()))
		}
	}
	assert.Less(t, slices.Max(sizes), sizes[0]*11/10)
}

func TestCountsAndWarningsSurviveARestart(t *testing.T) {
	d := started(t, sums+`; SELECT (AVG(?x) AS ?n) FROM NAMED WINDOW :w ON :s [NOW] { WINDOW :w { ?a :u ?x FILTER (?a > 1) } }`, network.Options{})
	d.play(t, pushed("s", 1, "a v 0, a u 1"), pushed("s", 20, "a v 0, b v 0"), advanced("s", 23))
	counts, warnings := d.ExpressionErrors(), d.Warnings()
	require.Len(t, counts, 2)
	require.Len(t, warnings, 4)
	saved := d.Save()
	require.NoError(t, d.start())
	require.NoError(t, d.Restore(saved))
	assert.Equal(t, counts, d.ExpressionErrors())
	assert.Equal(t, warnings, d.Warnings())
}

func TestRestoreRefusesWhatItCannotRead(t *testing.T) {
	d := started(t, sums, network.Options{})
	d.policy.Lateness = time.Second
	require.NoError(t, d.start())
	d.play(t, pushed("s", 1, "a v 1"), pushed("s", 3, "b v 2"), pushed("s", 5, "a v 3"))
	saved := d.Save()
	restore := func(data []byte) error {
		require.NoError(t, d.start())
		return d.Restore(data)
	}
	for length := range saved {
		require.ErrorIs(t, restore(saved[:length]), wire.ErrDamaged, "cut at %d", length)
		altered := slices.Clone(saved)
		altered[length] ^= 0x15
		require.NotPanics(t, func() { _ = restore(altered) })
	}
	require.ErrorContains(t, restore(append([]byte{4}, saved[1:]...)), "has format 2, and this rsp reads format 1")
	d.text = strings.Replace(sums, "ON :s", "ON :other", 1)
	require.ErrorIs(t, restore(saved), wire.ErrDamaged)
}

// stored uses each part of a checkpoint that is not a box's.
const stored = sums + `;
	REGISTER DSTREAM :gone AS CONSTRUCT { ?a :w ?x, [] } FROM NAMED WINDOW :w ON :s [ELEMENTS 2] { WINDOW :w { ?a :v ?x } };
	SELECT ISTREAM ?g (BNODE() AS ?b) FROM NAMED WINDOW :w ON :gone [RANGE 9s] { WINDOW :w { GRAPH ?g { } } } ORDER BY ?g;
	FROM :s MATCH { ?a :v ?x }; FROM HEARTBEAT 4s; FROM :r TIMESTAMP BY ?t`

// The file was written by the first release that had format 1, and is never to be written again.
func TestCheckpointOfFormatOneIsRead(t *testing.T) {
	d := &driver{text: stored, policy: order.Policy{Lateness: 2 * time.Second}}
	feed := func(from, to int) {
		for at := from; at < to; at++ {
			d.play(t, pushed("s", at, fmt.Sprintf("a%d v %d", at%3, at%4)))
			require.NoError(t, d.input("r").PushRecord(record([]string{"t"}, xsd.Parse(term.Make(term.DateTime, second(at).String())))))
		}
	}
	require.NoError(t, d.start())
	feed(0, 13)
	d.log = nil
	feed(13, 30)
	want := d.log

	saved, err := os.ReadFile("testdata/format1.checkpoint")
	require.NoError(t, err)
	require.NoError(t, d.start())
	require.NoError(t, d.Restore(saved))
	d.log = nil
	feed(13, 30)
	assert.Equal(t, want, d.log)
}

// BenchmarkCheckpoint saves and restores a window of 200,000 triples.
func BenchmarkCheckpoint(b *testing.B) {
	d := &driver{text: "SELECT ?s (AVG(?x) AS ?n) FROM NAMED WINDOW :w ON :s [RANGE 100000s STEP 10000s] { WINDOW :w { ?o :v ?x ; :p ?s } } GROUP BY ?s"}
	require.NoError(b, d.start())
	for i := range 100_000 {
		require.NoError(b, trial{}.apply(d.Network, pushed("s", i, reading(i))))
	}
	saved := d.Save()
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			d.Save()
		}
		b.ReportMetric(float64(len(saved)), "bytes")
	})
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, d.start())
			require.NoError(b, d.Restore(saved))
		}
	})
}

func TestAnswerThatWasGivenOutlivesItsStaticData(t *testing.T) {
	for _, form := range []string{"SELECT DSTREAM ?a ?y", "CONSTRUCT DSTREAM { ?a :v ?y }"} {
		for _, restarts := range []bool{false, true} {
			d := started(t, form+" FROM NAMED WINDOW :w ON :s [NOW] { ?a :v ?x BIND (?x + 1 AS ?y) }", network.Options{})
			d.add("", triples("old v 41"))
			d.play(t, pushed("s", 1, ""), advanced("s", 2))
			d.replace("", nil)
			d.churn()
			if d.add("", triples("new v 7, newer v 8")); restarts {
				saved := d.Save()
				require.NoError(t, d.start())
				require.NoError(t, d.Restore(saved))
			}
			d.play(t, pushed("s", 2, ""), advanced("s", 3))
			require.Len(t, d.log, 1, form)
			assert.Regexp(t, `/old>.*42`, d.log[0], form)
		}
	}
}
