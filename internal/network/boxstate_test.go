package network_test

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// boxGrammar makes boxes that take rows with ?k, ?v and ?x and give such rows. Each <name> stands for
// one of its texts, and <other> for an earlier stream. ?v is mostly a small number, and ?x is anything.
var boxGrammar = map[string][]string{
	"box": {
		"FILTER (<test>)", "MAP ?k (<number> AS ?v) (<value> AS ?x)", "UNION <other>", "BSORT ASSUMING ORDER(ON ?v, SLACK <n><by>)", "BSORT ASSUMING ORDER(SLACK <n>)",
		"AGGREGATE <results> ASSUMING ORDER(<on>SLACK <slack>, GROUP BY ?k) <cut><timeout> |> <rename>",
		"AGGREGATE <results> ASSUMING ORDER(SLACK <slack>, GROUP BY ?k) SIZE <n>s ADVANCE <n>s<timeout> |> <rename>",
		"MAP ?k (?v AS ?w) |> JOIN <other> <band> |> MAP ?k (?v + ?w AS ?v) ?x", "MAP ?x (?v AS ?w) |> JOIN <other> <band> |> MAP ?k ?v ?x",
		"MAP ?k (?v AS ?w) |> RESAMPLE <other> <results> <band> |> <rename>", "MAP (?v AS ?w) |> RESAMPLE <other> <results> SIZE <n>s RIGHT ASSUMING ORDER(SLACK <slack>, GROUP BY ?k) |> <rename>",
		"WINDOW [<window>] <results> GROUP BY ?k |> <rename>", "WINDOW [<window>] <results> GROUP BY ?k |> <rename>", "WINDOW [<window>] <results> (1 AS ?k) |> <rename>",
		"COMPUTE <results> OVER [<frame>]<partition> |> <rename>", "COMPUTE (LAG(?v, <n>) + ROW_NUMBER() AS ?a) (LAG(?x) AS ?b) (<aggregate> AS ?c) OVER [<frame>]<partition> |> <rename>",
		"MODEL (<model> AS ?a) (<model> AS ?b)<partition> |> <rename>",
		"FILTER (<test>) INTO <made> ELSE INTO <made>Rest ; FROM <made>Rest |> UNION <made>",
		"INTO <made> ; FROM HEARTBEAT <n>s |> RESAMPLE <made> <results> SIZE <n>s RIGHT ASSUMING ORDER(GROUP BY ?k) |> <rename>",
		"<recognize>", "<recognize>", "<recognize>",
		"LOOKUP <optional>{ <lookup> } |> MAP ?k ?v (?found AS ?x)",
		"CONSTRUCT { [] :k ?k ; :v ?v ; :x ?x } |> INTO <made> ; FROM <made> MATCH { ?x :k ?k ; :v ?v }",
	},
	"n": {"1", "2", "3", "5"}, "slack": {"0", "0", "1", "3"}, "by": {"", ", GROUP BY ?k"}, "on": {"", "ON ?v, "}, "partition": {"", " PARTITION BY ?k"},
	"rename":  {"MAP ?k (?a AS ?v) (?b AS ?x)"},
	"test":    {"?v > 1", "?x > 0", "?x != ?v"},
	"number":  {"?v", "?v * 0.50", "?v / 3", "?v * 1.1e0", "xsd:float(?v) / 7"},
	"value":   {"?x", "?x + ?x", "-?x", "STR(?x)", "BNODE()", "?x * 100000000000000000000", "NOW()", "?v > 2", "?x / 7"},
	"results": {"(<sum>(<distinct><number>) AS ?a) (<aggregate> AS ?b) (<aggregate> AS ?c)"},
	"sum":     {"SUM", "AVG", "MIN", "MAX", "COUNT", "MEDIAN", "STDDEV", "VARIANCE"}, "distinct": {"", "", "DISTINCT "},
	"aggregate": {
		"<sum>(<distinct><value>)", "<sum>(<distinct>?x)", "<sum>(<number>)", "COUNT(<distinct>*)", "FIRST(<value>)", "LAST(<value>)", "SAMPLE(?x)",
		"GROUP_CONCAT(<distinct><value>)", "PERCENTILE(<distinct><number>, 0.3)",
	},
	"cut":     {"SIZE <n> ADVANCE <n>", "SIZE <n> ROWS ADVANCE <n> ROWS", "ADVANCE WHEN (<test>)"},
	"timeout": {"", " TIMEOUT <n>s"},
	"band": {
		"SIZE <n>s", "SIZE <n>s LEFT ASSUMING ORDER(SLACK <slack>) RIGHT ASSUMING ORDER(SLACK <slack><by>)",
		"SIZE <n> LEFT ASSUMING ORDER(ON ?w, SLACK <n>) RIGHT ASSUMING ORDER(ON ?v, SLACK <n><by>)",
	},
	"window": {
		"RANGE <n>s STEP <n>s", "RANGE 20s STEP 3s CLOSED RIGHT", "RANGE <n>s STEP 2s REPORT EMPTY", "FROM NOW-9s TO NOW-<n>s STEP 2s", `FROM "1970-01-01T00:00:04Z" STEP <n>s`,
		"RANGE <n>s", "RANGE 40s", "NOW", "TIMESTAMPS <n>", "ELEMENTS <n> STEP <n>", "ELEMENTS 40", "SESSION <n>s", "SESSION 5s MAX 7s", "ALL",
	},
	"frame": {"RANGE <n>s", "RANGE 30s", "ELEMENTS <n>", "ALL"},
	"model": {"EWMA(<number>, 0.3)", "ZSCORE(<number>, 3)", "CUSUM(<number>, 2, 0.1)", "FORECAST(<number>, 4, 2s)", "HOLT_WINTERS(<number>, 0.5, 0.2, 0.3, 2)"},
	"recognize": {`MATCH_RECOGNIZE (PARTITION BY ?k MEASURES (SUM(?v) AS ?a) (<measure> AS ?b) <skip>PATTERN (<pattern>)<within><absent>
		DEFINE A AS (<define>), B AS (<define>), C AS (<define>)) |> <rename>`},
	"measure": {"COUNT(B.?v)", "FIRST(?x)", "PREV(A.?v, 2)", "GROUP_CONCAT(C.?v)"},
	"skip":    {"", "AFTER MATCH SKIP TO NEXT ROW "}, "within": {"", " WITHIN 6s", " WITHIN 30s"}, "absent": {"", "", " NOT FOLLOWED BY <symbol> WITHIN <n>s"},
	"pattern": {"A<times> B<times> C<times>", "(A | B C<times>)<times>", "(A<times> B)<times> | C", "A (B<times> | C<times>) A"},
	"times":   {"", "", "+", "*", "?", "+?", "{2,3}"}, "symbol": {"A", "B", "C"},
	"define": {
		"true", "?v > <n>", "?k != 2 || ?v < 4", "?v >= PREV(?v)", "COALESCE(<symbol>.?v, 0) <= ?v", "COALESCE(LAST(<symbol>.?v * 0.50, <n>), 0) < ?v", "COALESCE(FIRST(?v, 1), 0) != ?v",
		"COUNT(*) < 5", "COALESCE(<sum>(<distinct><symbol>.?v / 2), 0) < 6", "COALESCE(SUM(<symbol>.?x), 0) != 1", "STRLEN(GROUP_CONCAT(?v)) < 9",
	},
	"optional": {"", "OPTIONAL "},
	"lookup": {
		"?k :p ?found", "?s :p ?k ; :q ?found", "?k :p+ ?found FILTER NOT EXISTS { ?found :q ?k }", "{ ?k :p ?found } UNION { ?k :q ?found }",
		"{ SELECT ?k (COUNT(*) AS ?found) { ?k ?p ?o } GROUP BY ?k }", "{ SELECT ?k (BNODE() AS ?found) { VALUES ?k { 0 1 2 } } }",
		"?k ?p ?o BIND (BNODE() AS ?found)",
	},
}

var boxPlaceholder = regexp.MustCompile(`<[a-z]+>`)

func (g *generator) boxText(text string, stream int) string {
	return boxPlaceholder.ReplaceAllStringFunc(text, func(name string) string {
		switch name = strings.Trim(name, "<>"); name {
		case "other":
			return fmt.Sprint(":s", g.IntN(stream))
		case "made":
			return fmt.Sprint(":made", stream)
		default:
			return g.boxText(oneOf(g, boxGrammar[name]...), stream)
		}
	})
}

func parsedValue(tag term.Tag, text any) xsd.Value {
	return xsd.Parse(term.Make(tag, fmt.Sprint(text)))
}

// oddValues are those of ?x, in runs of a kind so that sums of them have values too.
var oddValues = [][]xsd.Value{
	{parsedValue(term.Integer, "01"), parsedValue(term.Decimal, "1.00"), parsedValue(term.Decimal, "-2.5"), parsedValue(term.Decimal, "123456789012345678901234567890.10"), {}},
	{parsedValue(term.Double, "1e0"), parsedValue(term.Double, "-0"), parsedValue(term.Double, "0"), parsedValue(term.Double, "-1e300"), parsedValue(term.Double, "4.9e-324")},
	{parsedValue(term.Double, "NaN"), parsedValue(term.Double, "INF"), parsedValue(term.Float, "0.1"), parsedValue(term.Integer, 1)},
	{parsedValue(term.DayTimeDuration, "PT1.5S"), parsedValue(term.DayTimeDuration, "-P1D")},
	{parsedValue(term.String, "é"), parsedValue(term.Blank, "b"), parsedValue(term.DateTime, "2020-01-01T00:00:00+02:00"), xsd.Parse(iri("x")), parsedValue(term.Integer, "x")},
}

// A boxSetting is what a run has beside its program. With numbered, times are counts of milliseconds.
type boxSetting struct {
	options  network.Options
	numbered bool
}

// A boxRun is a program that is fed, and may be moved to a fresh network by way of its saved state.
type boxRun struct {
	*network.Network
	program *sparql.Program
	boxSetting
	static map[term.Triple]bool
	lines  []string
}

func newBoxRun(text string, setting boxSetting) (*boxRun, error) {
	program, err := sparql.Parse("q.rq", prologue+text, "")
	if err != nil {
		return nil, err
	}
	r := &boxRun{program: program, boxSetting: setting, static: map[term.Triple]bool{}}
	return r, r.compile()
}

func (r *boxRun) compile() (err error) {
	if r.Network, err = network.New(r.program, r.options); err != nil {
		return err
	}
	for _, in := range r.Inputs {
		in.Malformed = func(_ row.Row, reason *diag.Error) error { return r.note(reason) }
	}
	for t := range maps.Keys(r.static) {
		r.Change("", t, 1)
	}
	return nil
}

func (r *boxRun) note(things ...any) error {
	r.lines = append(r.lines, fmt.Sprintln(things...))
	return nil
}

func (r *boxRun) listen() {
	for _, p := range r.Products {
		p.Output = func(result *network.Result) error {
			if result.Table == nil {
				return r.note(p.Name, result.Time, result.Partial, *result.Element)
			}
			return r.note(p.Name, result.Time, result.Partial, result.Table.Vars, fmt.Sprintf("%q", result.Table.Cells))
		}
	}
}

func (r *boxRun) restart() error {
	saved := r.Save()
	if err := r.compile(); err != nil {
		return err
	}
	if err := r.Restore(saved); err != nil {
		return err
	}
	if !bytes.Equal(saved, r.Save()) {
		return fmt.Errorf("what is restored after %d lines is saved differently", len(r.lines))
	}
	return nil
}

// toggle adds a static triple, or takes it away.
func (r *boxRun) toggle(t term.Triple) error {
	if r.static[t] {
		delete(r.static, t)
		r.Change("", t, -1)
	} else {
		r.static[t] = true
		r.Change("", t, 1)
	}
	return nil
}

var boxShape = row.NewShape("t", "k", "v", "x")

func (r *boxRun) push(input int, at timestamp.Instant, k, v, x xsd.Value) error {
	for _, key := range boxShape.Names() {
		r.Inputs[input].Records.Saw(key)
	}
	t := xsd.DateTime(at.Time())
	if r.numbered {
		t = xsd.Integer(time.Duration(at).Milliseconds())
	}
	return r.Inputs[input].PushRecord(row.Row{Shape: boxShape, Cells: []xsd.Value{t, k, v, x}})
}

// boxSteps returns what happens to a run: records, heartbeats, changes to the static data, and the end of each input.
func (g *generator) boxSteps() (steps []func(*boxRun) error) {
	var now [2]int
	keys, odd := 1+g.IntN(4), oneOf(g, oddValues...)
	key := func() xsd.Value { return parsedValue(term.Integer, g.IntN(keys)) }
	for range g.IntN(oneOf(g, 30, 30, 120)) {
		input := g.IntN(2)
		now[input] += g.IntN(2) * g.IntN(4)
		if g.percent(4) {
			odd = oneOf(g, oddValues...)
		}
		at, k, v, x := second(now[input]), key(), parsedValue(term.Integer, g.IntN(5)+now[input]/9), oneOf(g, odd...)
		switch t := (term.Triple{Subject: key().Key(), Predicate: iri(oneOf(g, "p", "q")), Object: key().Key()}); {
		case g.percent(15):
			steps = append(steps, func(r *boxRun) error { return r.toggle(t) })
		case g.percent(10):
			steps = append(steps, func(r *boxRun) error { return r.Inputs[input].Advance(at) })
		default:
			steps = append(steps, func(r *boxRun) error { return r.push(input, at, k, v, x) })
		}
	}
	first := g.IntN(2)
	return append(steps, func(r *boxRun) error { return r.Inputs[first].End() }, func(r *boxRun) error { return r.Inputs[1-first].End() })
}

// playBoxes returns all that a run has shown, which is restarted before the given share of its steps.
func playBoxes(g *generator, program string, setting boxSetting, steps []func(*boxRun) error, percent int) ([]string, error) {
	r, err := newBoxRun(program, setting)
	for i := 0; err == nil && i <= len(steps); i++ {
		if g.percent(percent) {
			if err := r.restart(); err != nil {
				return nil, err
			}
		}
		r.listen()
		if err = r.note(r.Boxes(), r.Warnings()); i < len(steps) {
			err = steps[i](r)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.lines, nil
}

func TestRestoredBoxesGoOnAsIfNothingHadHappened(t *testing.T) {
	results := 0
	forAll(t, 500, func(g *generator) error {
		program, last := "FROM :a TIMESTAMP BY ?t |> MAP ?k ?v ?x |> INTO :s0 ; FROM :b TIMESTAMP BY ?t |> MAP ?k ?v ?x |> INTO :s1", 2+g.IntN(3)
		for stream := 2; stream <= last; stream++ {
			program += g.boxText(fmt.Sprintf(" ;\nFROM :s%d |> <box> |> INTO :s%d", stream-1, stream), stream)
		}
		steps, setting := g.boxSteps(), boxSetting{network.Options{StopAtEnd: g.percent(20)}, g.percent(30)}
		want, err := playBoxes(g, program, setting, steps, 0)
		if err != nil {
			return fmt.Errorf("%s\nfails by itself: %w", program, err)
		}
		got, err := playBoxes(g, program, setting, steps, oneOf(g, 5, 25, 100))
		if err != nil {
			return fmt.Errorf("%s\n%w", program, err)
		}
		for i, line := range want {
			if i >= len(got) || got[i] != line {
				return fmt.Errorf("%s\ngives as line %d\n%q\nand not\n%q", program, i, got[i:min(i+1, len(got))], line)
			}
			if strings.HasPrefix(line, fmt.Sprint(namespace, "s", last)) {
				results++
			}
		}
		return nil
	})
	assert.Greater(t, results, 3000, "too few rows get through for the comparison to mean much")
}

func TestLookupForgetsStaticDataThatIsTakenAway(t *testing.T) {
	forAll(t, 200, func(g *generator) error {
		program := g.boxText("FROM :a TIMESTAMP BY ?t |> LOOKUP { <lookup> } |> MAP ?k (isBlank(?found) || ?found < 2 AS ?few)", 0)
		changed, err := newBoxRun(program, boxSetting{})
		require.NoError(t, err)
		for range 12 {
			for range g.IntN(4) {
				require.NoError(t, changed.toggle(term.Triple{Subject: xsd.Integer(g.Int64N(3)).Key(), Predicate: iri(oneOf(g, "p", "q")), Object: xsd.Integer(g.Int64N(4)).Key()}))
			}
			fresh, k := &boxRun{program: changed.program, static: changed.static}, xsd.Integer(g.Int64N(3))
			require.NoError(t, fresh.compile())
			for _, r := range []*boxRun{changed, fresh} {
				r.lines = nil
				r.listen()
				require.NoError(t, r.push(0, 0, k, k, k))
			}
			if !slices.Equal(changed.lines, fresh.lines) {
				return fmt.Errorf("%s\ngives %q and not %q", program, changed.lines, fresh.lines)
			}
		}
		return nil
	})
}

// boundedBoxes hold a few rows, or a few values, for each key that has had a row in the last 500 seconds.
var boundedBoxes = map[string]string{
	"BSORT":     "BSORT ASSUMING ORDER(ON ?v, SLACK 2, GROUP BY ?k)",
	"AGGREGATE": "AGGREGATE (SUM(?v) AS ?a) (MAX(?v) AS ?b) ASSUMING ORDER(GROUP BY ?k) SIZE 500s ADVANCE 250s",
	"JOIN":      "JOIN :s SIZE 500s",
	"RESAMPLE":  "MAP ?k |> RESAMPLE :s (AVG(?v) AS ?a) SIZE 500s",
	"stepped":   "WINDOW [RANGE 500s STEP 250s] (AVG(?v) AS ?a) (MIN(?v) AS ?b) GROUP BY ?k",
	"trailing":  "WINDOW [RANGE 500s] (COUNT(DISTINCT ?x) AS ?a) (MEDIAN(?v) AS ?b) GROUP BY ?k",
	"count":     "WINDOW [RANGE 500s] (COUNT(*) AS ?a) (SUM(?v * 2) AS ?b) GROUP BY ?k",
	"counted":   "WINDOW [ELEMENTS 4 STEP 3] (STDDEV(?v) AS ?a) GROUP BY ?k",
	"session":   "WINDOW [SESSION 250s MAX 500s] (GROUP_CONCAT(?x) AS ?a) GROUP BY ?k",
	"ALL":       "WINDOW [ALL] (SUM(?v * 0.1e0) AS ?a) (LAST(?x) AS ?b) GROUP BY ?k",
	"COMPUTE":   "COMPUTE (AVG(?v) - LAG(?v, 2) AS ?a) OVER [ELEMENTS 3] PARTITION BY ?k",
	"MODEL":     "MODEL (ZSCORE(?v, 4) AS ?a) (HOLT_WINTERS(?v, 0.5, 0.2, 0.3, 2) AS ?b) PARTITION BY ?k",
	"pattern":   "MATCH_RECOGNIZE (PARTITION BY ?k PATTERN (A B+ C) WITHIN 500s DEFINE B AS (SUM(B.?v) > A.?v - 100), C AS (?v < 0))",
}

// feedBoxes returns a run of one box that has had rounds of a row for each key, 100 seconds apart. more gives it further rounds.
func feedBoxes(tb testing.TB, text string, keys, padding int) (r *boxRun, more func(rounds int)) {
	tb.Helper()
	r, err := newBoxRun("FROM :a TIMESTAMP BY ?t |> INTO :s |> "+text, boxSetting{})
	require.NoError(tb, err)
	n := 0
	return r, func(rounds int) {
		for end := n + rounds*keys; n < end && err == nil; n++ {
			at := timestamp.Instant(time.Duration(n) * (100 * time.Second / time.Duration(keys)))
			// The cells of a record share one text.
			cells := strings.Split(fmt.Sprintf("%ckey%d|%c%d|%ctext %*d", term.String, n%keys, term.Integer, 100+n%7, term.String, padding, n%97), "|")
			err = r.push(0, at.Add(1e6*time.Second), xsd.Parse(term.Key(cells[0])), xsd.Parse(term.Key(cells[1])), xsd.Parse(term.Key(cells[2])))
		}
		require.NoError(tb, err)
	}
}

func TestSavedBoxesDoNotGrowWithTheStream(t *testing.T) {
	for name, text := range boundedBoxes {
		r, more := feedBoxes(t, text, 10, 0)
		more(100)
		young := len(r.Save())
		more(1000)
		assert.Less(t, len(r.Save()), young*5/4, name)
	}
}

func TestDamagedBoxStateIsRefusedOrRead(t *testing.T) {
	for name, text := range boundedBoxes {
		r, more := feedBoxes(t, text, 2, 0)
		more(3)
		saved, refused := r.Save(), 0
		for i := 1; i < len(saved); i++ {
			damaged := slices.Clone(saved)
			damaged[i] ^= byte(1 + i*37%255)
			require.NoError(t, r.compile())
			if err := r.Restore(damaged); err != nil {
				require.ErrorIs(t, err, wire.ErrDamaged, name)
				refused++
			}
		}
		assert.Greater(t, refused, len(saved)/4, name)
	}
}

func TestRestoredBoxForgetsTheSameIdleGroups(t *testing.T) {
	var lines [2][]string
	for i := range lines {
		r, err := newBoxRun("FROM :a TIMESTAMP BY ?t |> WINDOW [NOW] (COUNT(*) AS ?n) GROUP BY ?k", boxSetting{})
		require.NoError(t, err)
		push := func(at int, keys ...int64) {
			for _, k := range keys {
				require.NoError(t, r.push(0, second(at), xsd.Integer(k), xsd.Value{}, xsd.Value{}))
			}
		}
		for k := range int64(box.MaxResting) {
			push(0, k)
		}
		if push(1, 0); i == 1 {
			require.NoError(t, r.restart())
		}
		push(2, -1)
		r.listen()
		push(3, 3, 2, 1, 0)
		require.NoError(t, r.Inputs[0].End())
		lines[i] = r.lines
	}
	assert.Len(t, lines[0], 5)
	assert.Equal(t, lines[0], lines[1])
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLookupCountsItsTable(t *testing.T) {
	r, more := feedBoxes(t, "LOOKUP { { ?k :p ?o } UNION { ?k :q ?o } }", 1, 0)
	for i := range int64(20_000) {
		r.Change("", term.Triple{Subject: xsd.Integer(i).Key(), Predicate: iri("p"), Object: iri("o")}, 1)
	}
	bytes, heap := r.Bytes(), liveHeap()
	more(1)
	ratio := float64(r.Bytes()-bytes) / float64(liveHeap()-heap)
	runtime.KeepAlive(r)
	assert.True(t, 1.0/3 < ratio && ratio < 3, ratio)
}

func TestBoxesKnowRoughlyWhatTheyHold(t *testing.T) {
	for name, text := range boundedBoxes {
		for _, padding := range []int{0, 1000} {
			before := liveHeap()
			r, more := feedBoxes(t, text, 1500, padding)
			more(7)
			ratio := float64(r.Bytes()) / float64(liveHeap()-before)
			runtime.KeepAlive(r)
			assert.True(t, 1.0/3 < ratio && ratio < 3, "with %d more bytes in a row, %s is reckoned at %.2f times its memory", padding, name, ratio)
		}
	}
}

func BenchmarkBoxState(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(boundedBoxes)) {
		b.Run(name, func(b *testing.B) {
			r, more := feedBoxes(b, boundedBoxes[name], 100_000, 0)
			more(2)
			saved := r.Save()
			b.Run("save", func(b *testing.B) {
				for b.Loop() {
					r.Save()
				}
				b.ReportMetric(float64(len(saved))/1e6, "MB")
			})
			b.Run("restore", func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, r.compile())
					require.NoError(b, r.Restore(saved))
				}
			})
		})
	}
}
