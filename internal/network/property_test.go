package network_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/network"
)

// agreeWithSnapshot compares the incremental evaluator, on just the triples that it asks for, with the definition on all of them.
func agreeWithSnapshot(program string, events []event) (outcome, error) {
	return agree(trial{program, events, network.Options{Snapshot: true}, true}, trial{program: program, events: events})
}

func TestEvaluatorsAgree(t *testing.T) {
	t.Parallel()
	var queries, answered, varied int
	forAll(t, 1500, func(g *generator) error {
		o, err := agreeWithSnapshot(register(g.operator(), "out", g.query(g.dataset())), g.history())
		if queries++; err == nil && len(o.transcripts[0].emissions) > 0 {
			answered++
			if all := o.transcripts[0].emissions; slices.ContainsFunc(all, func(e emission) bool { return !slices.Equal(e.lines, all[0].lines) }) {
				varied++
			}
		}
		return err
	})
	t.Logf("of %d queries, %d emitted something, and %d emitted different things", queries, answered, varied)
	assert.Greater(t, answered, queries*6/10)
	assert.Greater(t, varied, queries/3)
}

func TestSealingTheStaticDataChangesNothing(t *testing.T) {
	t.Parallel()
	forAll(t, 800, func(g *generator) error {
		from := g.dataset()
		query := g.query(from)
		if g.percent(50) {
			outside := oneOf(g, g.loose(2), "{ ?b :q ?c }", "{ SELECT ?b (COUNT(*) AS ?n) { ?b ?p ?o } GROUP BY ?b }", "{ VALUES ?b { :n0 :n1 } }")
			query = "SELECT ?b ?c ?n ?x " + from + "{ WINDOW :w0 " + oneOf(g, g.loose(1), "{ ?a :p ?b ; :v ?x }") + outside + " }"
		}
		_, err := agreeWithSnapshot(register(g.operator(), "out", query), slices.Concat(g.staticData(), []event{{kind: seal}}, g.interleave(g.inputs()...)))
		return err
	})
}

func TestEvaluatorsAgreeWhereVariablesMayBeUnbound(t *testing.T) {
	t.Parallel()
	forAll(t, 700, func(g *generator) error {
		query := "SELECT * FROM NAMED WINDOW :w ON :s0 [ELEMENTS 2] { WINDOW :w " + g.loose(2+g.IntN(2)) + " }"
		_, err := agreeWithSnapshot(register(g.operator(), "out", query), g.stream("s0", 0, 5))
		return err
	})
}

// subtract returns the lines of a that b does not cancel, as bags.
func subtract(a, b []string) []string {
	a = slices.Sorted(slices.Values(a))
	for _, l := range b {
		if at, found := slices.BinarySearch(a, l); found {
			a = slices.Delete(a, at, at+1)
		}
	}
	return a
}

func TestStreamOperatorsAreDifferences(t *testing.T) {
	t.Parallel()
	forAll(t, 300, func(g *generator) error {
		query := g.query(g.dataset())
		if strings.Contains(query, "[] a :C") {
			return nil // each evaluation of RSTREAM mints blank nodes of its own
		}
		tr := trial{program: register("RSTREAM", "r", query) + ";\n" + register("ISTREAM", "i", query) + ";\n" + register("DSTREAM", "d", query), events: g.history()}
		o, err := tr.play()
		if err != nil {
			return err
		}
		emitted := func(statement, evaluation int) []string {
			all := o.transcripts[statement].emissions
			if at := slices.IndexFunc(all, func(e emission) bool { return e.evaluation == evaluation }); at >= 0 {
				return slices.Sorted(slices.Values(all[at].lines))
			}
			return nil
		}
		for n := 1; n <= o.transcripts[0].evaluations; n++ {
			before, now := emitted(0, n-1), emitted(0, n)
			if !slices.Equal(emitted(1, n), subtract(now, before)) || !slices.Equal(emitted(2, n), subtract(before, now)) {
				return fmt.Errorf("from %q to %q, ISTREAM has %q and DSTREAM %q\n%s", before, now, emitted(1, n), emitted(2, n), tr)
			}
		}
		return nil
	})
}

// chain returns statements of which each but the first may window those before it.
func (g *generator) chain() []string {
	streams := []string{"s0", "s1"}
	var statements []string
	for i := range 1 + g.IntN(2) {
		name := fmt.Sprint("d", i)
		statements = append(statements, register(g.operator(), name, g.construction(g.from(streams...), place{})))
		streams = append(streams, name, name, name)
	}
	from := g.from(streams...)
	return append(statements, register(g.operator(), "out", oneOf(g, g.selection(from, place{depth: 1}).text, contentsQuery(from))))
}

func TestEvaluatorsAgreeOnChains(t *testing.T) {
	t.Parallel()
	forAll(t, 150, func(g *generator) error {
		_, err := agreeWithSnapshot(strings.Join(g.chain(), ";\n"), g.history())
		return err
	})
}

func TestInterleavingAndHeartbeatsChangeNothing(t *testing.T) {
	t.Parallel()
	forAll(t, 400, func(g *generator) error {
		program, static, inputs := strings.Join(g.chain(), ";\n"), g.staticData(), g.inputs()
		for i, events := range inputs {
			// These two are part of the input, and the same in both runs.
			if last := events[len(events)-2]; g.percent(30) {
				events = slices.Insert(events, len(events)-1, advanced(last.stream, last.time+g.IntN(9)))
			}
			if g.percent(30) {
				events = slices.Insert(events, g.IntN(len(events)), event{kind: addStatic, stream: events[0].stream, triples: g.graph(4, 0)})
			}
			inputs[i] = events
		}
		_, err := agree(trial{program: program, events: slices.Concat(static, inputs[0], inputs[1])},
			trial{program: program, events: slices.Concat(static, g.interleave(g.withHeartbeats(inputs[0]), g.withHeartbeats(inputs[1])))})
		return err
	})
}

// A reader of another statement's results must see what it would if they were saved and read as an input.
func TestDerivedStreamIsLikeAnInput(t *testing.T) {
	t.Parallel()
	forAll(t, 300, func(g *generator) error {
		producer := register(g.operator(), "d", g.construction(g.from("s0", "s1"), place{}))
		reader, inputs := contentsQuery(g.from("d")), g.inputs()
		last := inputs[0][len(inputs[0])-2]
		inputs[0] = slices.Insert(inputs[0], len(inputs[0])-1, advanced("s0", last.time+g.IntN(9)))
		together := trial{program: producer + ";\n" + reader, events: append(g.staticData(), g.interleave(inputs...)...)}
		o, err := together.play()
		if err != nil || len(o.transcripts[0].emissions) == 0 {
			return err
		}
		apart := trial{program: reader}
		for _, e := range o.transcripts[0].emissions {
			e.element.stream = "d"
			apart.events = append(apart.events, e.element)
		}
		// The saved stream does not say how far the producer's inputs reached, so only the time before its last element can be compared.
		saved, err := apart.play()
		if err != nil {
			return err
		}
		before := func(t transcript) (kept transcript) {
			for _, e := range t.emissions {
				if e.partial = false; e.time < apart.events[len(apart.events)-1].time {
					kept.emissions = append(kept.emissions, e)
				}
			}
			return kept
		}
		return differ(before(saved.transcripts[0]), before(o.transcripts[1]), together)
	})
}

var (
	constantWord = regexp.MustCompile(`:n\d\b|[=>v] [0-3]\b`)
	variableWord = regexp.MustCompile(`\?[abc]\b`)
)

// variant returns a query of the same shape, with other constants and other names for its variables.
func (g *generator) variant(query string) string {
	query = constantWord.ReplaceAllStringFunc(query, func(word string) string { return word[:len(word)-1] + fmt.Sprint(g.IntN(3)) })
	turn := byte(g.IntN(3))
	return variableWord.ReplaceAllStringFunc(query, func(word string) string { return "?" + string(rune('a'+(word[1]-'a'+turn)%3)) })
}

// joinOfStars returns the kind of query that statements share most of.
func (g *generator) joinOfStars(from string) string {
	text := ""
	for _, star := range []string{"?a :p ?b ; :v ?x", oneOf(g, "?b :u ?y", "?b :q :n1 ; :u ?y", "?b :q ?c ; :q ?a"), oneOf(g, "", "?c :v 1", "?c :p ?a")} {
		text += fmt.Sprintf("WINDOW :w%d { %s } ", g.IntN(g.windows), star)
	}
	return "SELECT * " + from + "{ " + text + "FILTER (" + oneOf(g, "?x > 1", "?b = :n1", "?a != :n0 && ?y <= 2", "?x != ?y", "true") + ") }"
}

func TestStatementsGiveTogetherWhatTheyGiveAlone(t *testing.T) {
	t.Parallel()
	forAll(t, 300, func(g *generator) error {
		var statements []string
		var from, query string
		for i := range 2 + g.IntN(4) {
			if i == 0 || g.percent(15) {
				from, query = g.dataset(), ""
			}
			if query == "" || g.percent(30) {
				query = oneOf(g, g.query("FROM? "), g.joinOfStars("FROM? "))
			}
			statements = append(statements, register(g.operator(), fmt.Sprint("out", i), strings.Replace(g.variant(query), "FROM? ", from, 1)))
		}
		together := trial{program: strings.Join(statements, ";\n"), events: g.history()}
		o, err := together.play()
		for i := 0; err == nil && i < len(statements); i++ {
			var alone outcome
			if alone, err = (trial{program: statements[i], events: together.events}).play(); err == nil {
				err = differ(alone.transcripts[0], o.transcripts[i], fmt.Sprintf("in statement %d of\n%s", i+1, together))
			}
		}
		return err
	})
}

var anyWindow = regexp.MustCompile(`\[[A-Z][^]]*\]`)

func TestEmptyWindowsHoldNoTerms(t *testing.T) {
	t.Parallel()
	forAll(t, 400, func(g *generator) error {
		program := oneOf(g, register(g.operator(), "out", g.query(g.dataset())), strings.Join(g.chain(), ";\n"))
		program = anyWindow.ReplaceAllStringFunc(program, func(string) string { return fmt.Sprintf("[RANGE %ds STEP %ds]", 1+g.IntN(6), 1+g.IntN(4)) })
		program = strings.ReplaceAll(program, "NOW()", "'2000-01-01T00:00:01Z'^^xsd:dateTime")
		// Over empty windows an answer may have computed terms, such as a count of 0. So compare a long history with a short one.
		terms := func(events ...event) (int, error) {
			events = append(events, pushed("s0", 500, "a p b"), pushed("s1", 500, "a p b"), advanced("s0", 600), advanced("s1", 600))
			o, err := trial{program: program, events: events}.play()
			if err != nil || slices.ContainsFunc(o.transcripts, func(t transcript) bool { return t.evaluations == 0 }) {
				return -1, err
			}
			return o.Terms(), nil
		}
		static := g.graph(8, 0)
		events := slices.Concat([]event{{kind: change, triples: static, weight: 1}},
			g.interleave(g.stream("s0", 0, 8), g.stream("s1", 0, 8), []event{{kind: change, triples: static, weight: -1}}))
		want, err := terms()
		if err != nil || want < 0 {
			return err
		}
		got, err := terms(events...)
		if err == nil && got != want && got >= 0 {
			err = fmt.Errorf("want %d terms, got %d\n%s", want, got, trial{program: program, events: events})
		}
		return err
	})
}
