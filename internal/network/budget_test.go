package network_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// The tests that measure the heap do not run in parallel.
func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func silent(t *testing.T, text string, options network.Options) *driver {
	t.Helper()
	d := started(t, text, options)
	for _, p := range d.Products {
		p.Output = nil
	}
	return d
}

func reading(i int) string {
	return fmt.Sprintf("o%d v %d, o%[1]d p s%[3]d, s%[3]d q o%[1]d", i, i*7919%5000, i%500)
}

func TestBytesIsNearTheHeap(t *testing.T) {
	const from = " FROM NAMED WINDOW :w ON :s [RANGE 9999s STEP 1000s] "
	for name, text := range map[string]string{
		"a star":       "SELECT *" + from + "{ WINDOW :w { ?o :v ?x ; :p ?s } }",
		"a join":       "SELECT ISTREAM ?o ?y" + from + "{ WINDOW :w { ?o :p ?s . ?s :q ?y } FILTER (?o < ?y || STRENDS(STR(?y), '00')) }",
		"sums":         "SELECT ?o (SUM(?x) AS ?n) (AVG(?x) AS ?m)" + from + "{ WINDOW :w { ?o :v ?x } } GROUP BY ?o",
		"small groups": "SELECT ?o (MIN(?x) AS ?n) (MEDIAN(?x) AS ?m) (COUNT(DISTINCT ?x) AS ?c)" + from + "{ WINDOW :w { ?o :v ?x } } GROUP BY ?o",
		"large groups": "SELECT ?s (MAX(?x) AS ?n) (MEDIAN(?x) AS ?m)" + from + "{ WINDOW :w { ?o :v ?x ; :p ?s } } GROUP BY ?s",
		"a path":       "SELECT ?x" + from + "{ WINDOW :w { :o1 (:p|:q)+ ?x } }",
		"graphs":       "ASK" + from + "{ WINDOW :w { GRAPH ?g { :o1 (:p|:q)+ ?x } } }",
		"a template":   "CONSTRUCT ISTREAM { ?o :r ?x, [] }" + from + "{ WINDOW :w { ?o :v ?x } }",
		"held back":    "ASK" + from + "{ WINDOW :w { ?s ?p ?o } }",
		"static data":  "FROM :s MATCH { ?o :v ?x } |> LOOKUP { ?o :p ?s . ?s :q ?y } |> FILTER (false)",
		"a box":        "FROM :s MATCH { ?o :v ?x ; :p ?s } |> BSORT ASSUMING ORDER(ON ?x, SLACK 99999)",
	} {
		before := heap()
		d := silent(t, text, network.Options{})
		if name == "held back" {
			d.Inputs[0].Policy.Lateness = 9999 * time.Second
		}
		for i := range 8001 {
			if name == "static data" {
				d.play(t, changed(1, reading(i)))
			}
			d.play(t, pushed("s", i, reading(i)))
		}
		ratio := float64(d.Bytes()) / float64(heap()-before)
		t.Logf("%s: %.2f", name, ratio)
		assert.True(t, 0.5 < ratio && ratio < 2, "%s: the estimate of %d bytes is %.2f times the heap", name, d.Bytes(), ratio)
	}
}

var errOverBudget = errors.New("over budget")

// explosions have from 10⁶ to 10⁹ solutions, over 1,000 readings.
var explosions = []string{
	"SELECT * %s { %s { ?a :v ?x . ?b :v ?y . ?c :v ?z } }",
	"SELECT ?a %s { %s { ?a :v ?x . ?b :v ?y . ?c :v ?z } }",
	"SELECT * %s { %s { ?a :v ?x OPTIONAL { ?b :v ?y } OPTIONAL { ?c :v ?z } } }",
	"SELECT * %s { %s { :hub :r ?a, ?b, ?c } } ORDER BY ?b",
	"SELECT * %s { %s { ?a (:r|^:r)* ?b . ?b (:r|^:r)* ?c } }",
	"SELECT * %s { %s { ?a (^:r/:r)|:v ?b } }",
	"CONSTRUCT { [] :p ?a } %s { %s { ?a :v ?x . [] :v [] . [] :v [] } }",
	"SELECT * %s { %s { ?a :v ?x . ?b :v ?y . ?c :v ?z BIND (RAND() AS ?r) } }",
}

// explode runs a query over a window, or else over static data, and returns the first error.
func explode(t *testing.T, query string, windowed bool, options network.Options) (*driver, error) {
	t.Helper()
	var data strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&data, "o%d v %[1]d, hub r o%[1]d, ", i)
	}
	if !windowed {
		d := silent(t, fmt.Sprintf(query, "", ""), options)
		d.play(t, changed(1, data.String()))
		return d, d.Answer(0)
	}
	d := silent(t, fmt.Sprintf(query, "FROM NAMED WINDOW :w ON :s [NOW]", "WINDOW :w"), options)
	d.play(t, pushed("s", 1, data.String()))
	return d, d.Inputs[0].Advance(second(2))
}

func TestGuardStopsAnExplosionNearItsBudget(t *testing.T) {
	const budget = 4 << 20
	for _, query := range explosions {
		for mode := range 4 {
			if mode < 2 && (strings.HasPrefix(query, "SELECT ?a") || strings.HasPrefix(query, "CONSTRUCT")) {
				continue // the operators only count these, for a long time
			}
			before, peak := heap(), int64(0)
			d, err := explode(t, query, mode%2 == 0, network.Options{Snapshot: mode >= 2, Guard: func(bytes int64) error {
				if bytes <= budget {
					return nil
				}
				peak = heap() - before
				return errOverBudget
			}})
			require.ErrorIs(t, err, errOverBudget, query)
			assert.Less(t, peak, int64(3*budget), "%s in mode %d", query, mode)
			require.ErrorIs(t, d.Err(), errOverBudget)
			require.ErrorIs(t, d.Answer(0), errOverBudget)
		}
	}
}

func TestGuardIsCalledDuringWorkThatTakesNoMemory(t *testing.T) {
	for _, query := range []string{
		"SELECT (COUNT(*) AS ?n) %s { %s { ?a :v ?x . ?b :v ?y . ?c :v ?z . ?d :v ?w FILTER (?x + ?y + ?z + ?w < 0) } }",
		"ASK %s { %s { :o1 ^:r/:r/^:r/:r/^:r/:r/^:r/:r/:none|:none ?b } }",
		"ASK %s { %s { ?a :v ?x FILTER EXISTS { ?b :v ?y FILTER EXISTS { ?c :v ?z FILTER (?x + ?y + ?z < 0) } } } }",
	} {
		for mode := range 4 {
			calls := 0
			_, err := explode(t, query, mode%2 == 0, network.Options{Snapshot: mode >= 2, Guard: func(int64) error {
				if calls++; calls < 50 {
					return nil
				}
				return errOverBudget
			}})
			require.ErrorIs(t, err, errOverBudget, query)
		}
	}
}

func within(budget int64) network.Options {
	return network.Options{Guard: func(bytes int64) error {
		if bytes > budget {
			return errOverBudget
		}
		return nil
	}}
}

func TestGuardForestallsCopiesOfOneRow(t *testing.T) {
	values := "{ SELECT ?none { VALUES ?x { " + strings.Repeat("1 ", 5000) + "} } } "
	for _, head := range []string{"SELECT ?a", "SELECT ISTREAM ?a", "CONSTRUCT { [] :p ?a }"} {
		d := silent(t, head+" FROM NAMED WINDOW :w ON :s [NOW] { WINDOW :w { ?a :v ?y } "+strings.Repeat(values, 3)+"}", within(1<<20))
		d.play(t, pushed("s", 1, "a v 1"))
		require.ErrorIs(t, d.Inputs[0].Advance(second(2)), errOverBudget, head)
	}
}

func TestGuardCoversCompilingAndBoxes(t *testing.T) {
	var numbers strings.Builder
	for i := range 1000 {
		fmt.Fprint(&numbers, i, " ")
	}
	program, err := sparql.Parse("q.rq", fmt.Sprintf("SELECT * { VALUES ?a { %s } VALUES ?b { %[1]s } VALUES ?c { %[1]s } }", &numbers), "")
	require.NoError(t, err)
	_, err = network.New(program, within(1<<20))
	require.ErrorIs(t, err, errOverBudget)

	d := silent(t, "FROM :s |> BSORT ASSUMING ORDER(ON ?v, SLACK 999999)", within(1<<20))
	for i := 0; i < 50_000 && d.Err() == nil; i++ {
		err = d.Inputs[0].PushRecord(record([]string{"v"}, xsd.Integer(int64(i))))
	}
	require.ErrorIs(t, err, errOverBudget)
}

func TestReplacingStaticDataLeaksNothing(t *testing.T) {
	const from = " FROM NAMED WINDOW :w ON :s [RANGE 1s STEP 1s] "
	for _, text := range []string{
		"SELECT ISTREAM ?o (?x + 1 AS ?y)" + from + "{ GRAPH ?g { ?o :v ?x } }",
		"SELECT ?o (MAX(?x + 1) AS ?y)" + from + "{ GRAPH ?g { ?o :v ?x ; :p+ ?s } } GROUP BY ?o",
		"CONSTRUCT DSTREAM { ?o :v ?x }" + from + "{ GRAPH ?g { ?o :v ?x } }",
		"FROM :s MATCH { ?a :v ?b } |> LOOKUP { GRAPH ?g { ?o :v ?x } }",
		"FROM :s MATCH { ?a :v ?b }",
	} {
		for _, quiet := range []bool{true, false} {
			d := silent(t, text, network.Options{})
			var most [2]int64
			for round := range 120 {
				var data []term.Triple
				for i := range 50 {
					data = append(data, triples(reading(10_000+50*round+i))...)
				}
				d.replace(iri(fmt.Sprint("g", round-1)), nil)
				if d.replace(iri(fmt.Sprint("g", round)), data); !quiet || round < 3 {
					d.play(t, pushed("s", round, "a v 1"))
				}
				most[round/60] = max(most[round/60], d.Bytes())
			}
			assert.Less(t, most[1], most[0]*5/4+32<<10, "%s, quiet: %v", text, quiet)
			assert.Less(t, d.Terms(), 3000, "%s, quiet: %v", text, quiet)
		}
	}
}

func TestGraphOfFromMayComeAndGo(t *testing.T) {
	d := started(t, "SELECT ?g ?x FROM :late FROM NAMED :late FROM NAMED WINDOW :w ON :s [NOW] { { ?a :v ?x } UNION { GRAPH ?g {} } }", network.Options{})
	var got []string
	d.Products[0].Output = func(r *network.Result) error {
		got = append(got, keep(d.Statements[0], r).String())
		return nil
	}
	for i, data := range []string{"", "a v 1", "", "a v 2"} {
		d.replace(iri("late"), triples(data))
		d.play(t, pushed("s", 2*i, ""), advanced("s", 2*i+1))
		assert.Equal(t, data == "", d.CheckGraphs() != nil)
	}
	assert.Equal(t, []string{"2: - 1, :late -", "6: - 2, :late -"}, got)
}
