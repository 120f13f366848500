package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

var generatedAt = "<" + term.GeneratedAtTime.Value() + ">"

func layouts(count int, by, stamp string, streams ...string) map[string]network.Layout {
	all := map[string]network.Layout{}
	for _, stream := range streams {
		all[namespace+stream] = network.Layout{Scheme: partition.Scheme{Count: count, By: by}, Timestamp: stamp}
	}
	return all
}

func (g *generator) allowance() order.Policy {
	policy := order.Policy{Lateness: oneOf[time.Duration](g, 0, 0, 1, 3) * time.Second, Orders: &partialorder.Bindings{}}
	if g.percent(10) {
		_ = policy.Orders.Bind(term.GeneratedAtTime.Value(), partialorder.Unordered) // the first binding cannot fail
	}
	return policy
}

// A clock gives times that are out of order by no more than a stream allows.
type clock struct {
	*generator
	lateness         time.Duration
	newest, promised timestamp.Instant
}

func (c *clock) next() timestamp.Instant {
	c.newest = c.newest.Add(oneOf[time.Duration](c.generator, 0, 0, 0, 1, 1, 1, 1, 2, 2, 4, 6, 50) * time.Second / 4)
	return max(c.promised, c.newest.Add(-c.lateness*oneOf[time.Duration](c.generator, 0, 0, 0, 1, 2)/2))
}

// eras cuts the streams into posts, which fill adds to. The last heartbeat empties the windows.
func (g *generator) eras(lateness time.Duration, change func() action, fill func(*post, *clock), streams ...string) []era {
	eras, start := make([]era, 1+g.IntN(3)), second(oneOf(g, 0, -5, 1_800_000_000))
	for i := range eras {
		eras[i] = era{change(), make([][]post, len(streams))}
	}
	for s, stream := range streams {
		c := &clock{g, lateness, start, timestamp.Min}
		for i := range eras {
			for range 1 + g.IntN(4) {
				p := post{stream: stream, heartbeat: timestamp.Min}
				for range oneOf(g, 0, 1, 1, 2, 4, 9) {
					fill(&p, c)
				}
				if g.percent(20) {
					p.heartbeat = c.newest.Add(oneOf[time.Duration](g, -2, 0, 1, 3) * time.Second)
					c.promised = max(c.promised, p.heartbeat)
				}
				eras[i].posts[s] = append(eras[i].posts[s], p)
			}
		}
		last := &eras[len(eras)-1].posts[s]
		*last = append(*last, post{stream: stream, heartbeat: max(c.newest, c.promised).Add(45 * time.Second), silence: oneOf(g, 0, 45*time.Second)})
	}
	return eras
}

// keyedElements returns what adds elements that keep the promise: each subject of a stream stays with one key.
func (g *generator) keyedElements(by string) func(*post, *clock) {
	homes, integers := map[string]term.Key{}, g.percent(15)
	return func(p *post, c *clock) {
		var keys []term.Key
		graphs := map[term.Key][]term.Triple{}
		for _, t := range g.graph(oneOf(g, 1, 3, 5, 8), int(c.newest/second(3))) {
			key, known := homes[p.stream+string(t.Subject)]
			if !known {
				key = oneOf(g, iri("n0"), iri("n1"), iri("n2"), iri("n0"), iri("n1"), iri("n2"), iri("e2"))
				homes[p.stream+string(t.Subject)] = key
			}
			if graphs[key] == nil {
				keys, graphs[key] = append(keys, key), []term.Triple{{Subject: t.Subject, Predicate: iri("p"), Object: key}}
			}
			if t.Predicate == iri("p") && by != partition.ByGraph {
				t.Object = key
			}
			graphs[key] = append(graphs[key], t)
		}
		for _, key := range keys {
			g.names++
			e := event{name: iri(fmt.Sprint("f", g.names)), triples: graphs[key]}
			switch {
			case by == partition.ByGraph: // a name is a subject too
				e.name = term.Make(term.IRI, key.Value()+"g")
			case key == iri("e2"): // it has no key
				e.triples = slices.DeleteFunc(e.triples, func(t term.Triple) bool { return t.Predicate == iri("p") })
			}
			element := e.element()
			element.Time = timestamp.At(c.next())
			element.About[0].Object = term.Make(term.DateTime, element.Time.End.String())
			element.Time.End = element.Time.End.Add(oneOf[time.Duration](g, 0, 0, 0, 0, 0, 0, 0, 0, 2) * time.Second)
			if element.Track = oneOf(g, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1); integers {
				element.Unit = time.Millisecond
			}
			p.graphs = append(p.graphs, []framing.Element{*element})
		}
	}
}

// forAllDivided tries programs until one can be divided, and requires that most cases have results.
func forAllDivided(t *testing.T, cases int, create func(g *generator) (teamwork, func() []era)) {
	t.Helper()
	fruitful := 0
	forAll(t, cases, func(g *generator) error {
		for {
			w, eras := create(g)
			division, err := w.division()
			if err != nil {
				return fmt.Errorf("%w\n%s", err, w.text)
			}
			if division.Count == 0 {
				continue
			}
			w.eras = eras()
			results, err := w.play(g, division.Count)
			fruitful += min(results, 1)
			return err
		}
	})
	assert.Greater(t, fruitful, cases**scale/2)
}

func (g *generator) overElements(text string, interleaved bool) (teamwork, func() []era) {
	by := oneOf(g, "<"+namespace+"p>", "<"+namespace+"p>", partition.ByGraph)
	w := teamwork{text: text, layouts: layouts(oneOf(g, 2, 2, 3, 4), by, generatedAt, "s0", "s1"), policy: g.allowance(), interleaved: interleaved}
	return w, func() []era { return g.eras(w.policy.Lateness, g.staticAction, g.keyedElements(by), "s0", "s1") }
}

func TestDividedQueriesAnswerAsUndividedOnes(t *testing.T) {
	forAllDivided(t, 150, func(g *generator) (teamwork, func() []era) {
		return g.overElements(register(g.operator(), "out", g.query(g.from("s0", "s1"))), true)
	})
}

// keyedBodies join through the key in ways that chance seldom finds.
var keyedBodies = []string{
	"{ WINDOW :w0 { ?a :p ?b ; :v ?x } WINDOW :w1 { ?c :p ?b ; :u ?y } }",
	"{ WINDOW :w0 { ?a :p ?b ; :v ?x } ?b :q ?c OPTIONAL { WINDOW :w1 { ?d :p ?b ; :u ?y } FILTER (?y >= ?x) } }",
	"{ ?b :q ?c ; :v ?x FILTER NOT EXISTS { WINDOW :w0 { ?a :p ?b ; :u ?y } } }",
	"{ ?b :q ?c OPTIONAL { WINDOW :w0 { ?a :p ?b ; :v ?x } } MINUS { WINDOW :w1 { ?d :p ?b ; :u ?y } } }",
	"{ ?b :v ?x BIND (EXISTS { WINDOW :w1 { ?a :p ?b } } AS ?c) OPTIONAL { ?b :u ?y } }",
	"{ WINDOW :w0 { ?a :p ?b ; :v ?x } { SELECT ?b (AVG(?z) AS ?y) { WINDOW :w1 { ?c :p ?b ; :u ?z } } GROUP BY ?b } }",
	"{ WINDOW :w0 { GRAPH ?g { ?a :q ?c . ?c :v ?x . ?b :q* ?a } ?g prov:generatedAtTime ?y } }",
	"{ { WINDOW :w0 { ?a :p ?b ; :v ?x FILTER (NOW() > ?c || ?x > 0) } } UNION { ?a :q ?b ; :u ?y } }",
	"{ WINDOW :w0 { ?a :u ?x ; :v ?y ; :q ?c } ?c :q+ ?b }",
	"{ { SELECT (SUM(?z) AS ?x) { WINDOW :w0 { ?d :u ?z } } } { SELECT ?b (MAX(?z) AS ?y) { WINDOW :w1 { ?d :v ?z ; :q ?b } } GROUP BY ?b } ?a :q ?b }",
	"{ WINDOW :w0 { ?a :p ?b ; :v ?x } BIND (isBlank(BNODE()) AS ?c) }",
}

func (g *generator) keyedQuery(streams ...string) string {
	from, vars, at := "", []string{"?a", "?b", "?b", "?c", "?x", "?y"}, place{}
	for i := range 2 {
		by := oneOf(g, "", "", "", " BY prov:generatedAtTime")
		from += fmt.Sprintf("FROM NAMED WINDOW :w%d ON :%s [%s%s] ", i, oneOf(g, streams...), g.window(), by)
	}
	g.windows = 2
	head, tail, visible := strings.Join(variables(someOf(g, 3, vars)...), " "), "", vars
	if g.percent(60) {
		head, tail, visible = g.grouping(variables(vars...), at)
	}
	return "SELECT " + oneOf(g, "", "", "DISTINCT ") + head + " " + from + oneOf(g, keyedBodies...) + tail + g.modifiers(visible, visible, at)
}

func TestDividedJoinsThroughTheKeyAnswerAsUndividedOnes(t *testing.T) {
	forAllDivided(t, 150, func(g *generator) (teamwork, func() []era) {
		if g.percent(25) {
			return g.overElements(register(g.operator(), "one", g.keyedQuery("s0"))+";"+register(g.operator(), "two", g.keyedQuery("s0")), true)
		}
		return g.overElements(register(g.operator(), "out", g.keyedQuery("s0", "s1")), true)
	})
}

func TestStatementsThatReadADividedOneRunInTheLastStage(t *testing.T) {
	forAllDivided(t, 40, func(g *generator) (teamwork, func() []era) {
		text := register(g.operator(), "made", g.construction(g.from("s0", "s1"), place{depth: 1})) + ";" + register(g.operator(), "out", g.query(g.from("made")))
		return g.overElements(text+oneOf(g, "", "; FROM :made MATCH { ?a :p ?b } |> WINDOW [SESSION 2s] (COUNT(*) AS ?n)",
			"; FROM :s0 MATCH { ?a :p ?b } |> WINDOW [RANGE 3s STEP 2s] (COUNT(*) AS ?n) GROUP BY ?b", "; FROM :s1 MATCH { OPTIONAL { ?a :u ?b } }"), false)
	})
}

func (g *generator) keyedRecords(numbered bool) func(*post, *clock) {
	kind := oneOf(g, oddValues...)
	return func(p *post, c *clock) {
		for range 1 + g.IntN(3) {
			stamp := row.Stamp{Time: c.next()}
			if numbered {
				stamp.Unit = time.Millisecond
			}
			key := oneOf(g, xsd.Integer(int64(g.IntN(3))), xsd.Integer(int64(g.IntN(3))), xsd.Integer(int64(g.IntN(6))), oneOf(g, oddValues[0]...))
			p.records = append(p.records, row.Row{Shape: boxShape, Stamp: stamp, Cells: []xsd.Value{stamp.Value(stamp.Time), key, xsd.Integer(int64(g.IntN(6))), oneOf(g, kind...)}})
		}
	}
}

func (g *generator) lookupChange() action {
	graph := triples(oneOf(g, "a p 0, a q 1, b p 1, b q 2", "a p 2, a q 0, c p 2, c q 5, c q 1", "b p 3"))
	return action{fmt.Sprint("static ", tripleLines(graph)), func(d *driver) error {
		d.replace("", graph)
		return nil
	}}
}

func TestDividedPipelinesEmitAsUndividedOnes(t *testing.T) {
	forAllDivided(t, 300, func(g *generator) (teamwork, func() []era) {
		boxes := g.boxText(" |> <box>", 1)
		for i := range g.IntN(3) {
			boxes += strings.ReplaceAll(g.boxText(" |> <box>", 1), ":made1", fmt.Sprint(":made", i+2))
		}
		if g.percent(25) && !strings.Contains(boxes, ":s0") {
			return g.overElements("FROM :s0 MATCH { ?x :p ?k ; :v|:u ?v }"+boxes, !strings.Contains(boxes, "INTO"))
		}
		w := teamwork{layouts: layouts(oneOf(g, 2, 3, 4), "?k", "?t", "s0"), policy: g.allowance(), interleaved: !strings.Contains(boxes, "INTO")}
		if w.text = "FROM :s0 " + oneOf(g, "", "TIMESTAMP BY ?t") + boxes; strings.Contains(boxes, "LOOKUP") {
			w.text = strings.Replace(w.text, "|>", "|> FILTER (BOUND(?k)) |>", 1) // which keeps the promise
		}
		return w, func() []era { return g.eras(w.policy.Lateness, g.lookupChange, g.keyedRecords(g.percent(30)), "s0") }
	})
}
