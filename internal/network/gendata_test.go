package network_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rdfstream/rsp/internal/term"
)

// A generator makes queries and data over one small vocabulary, so that most patterns match.
type generator struct {
	*rand.Rand
	windows int // how many the query being made declares
	names   int // the last number given to a variable or an element
	// portable keeps to what SPARQL 1.1 alone decides, so that another engine can check the answers.
	portable bool
}

func (g *generator) percent(n int) bool { return g.IntN(100) < n }

func oneOf[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

// someOf returns from one to most of the items, in any order.
func someOf[T any](g *generator, most int, items []T) []T {
	items = slices.Clone(items)
	g.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(len(items), 1+g.IntN(most))]
}

// resource and literal return, now and then, a term that belongs to one stretch of time, so that IDs are freed and reused.
func (g *generator) resource(era int) term.Key {
	switch {
	case g.percent(85):
		return iri(fmt.Sprint("n", g.IntN(3)))
	case g.portable || g.percent(50):
		return iri(fmt.Sprint("m", era))
	default:
		return term.Make(term.Blank, fmt.Sprint("b", era))
	}
}

func (g *generator) literal(era int) term.Key {
	switch {
	case g.percent(75):
		return term.Make(term.Integer, fmt.Sprint(g.IntN(4)))
	case g.portable || g.percent(50):
		return term.Make(term.Integer, fmt.Sprint(era))
	default:
		return oneOf(g, term.Make(term.Integer, "01"), term.Make(term.Decimal, "1.0"), term.Make(term.Decimal, "2.5"), term.Make(term.Double, "1e0"),
			term.Make(term.Double, "0.1"), term.Make(term.Double, "NaN"), term.Make(term.Integer, "x"), term.Make(term.String, "a"), term.InLanguage("a", "en"))
	}
}

func (g *generator) graph(size, era int) []term.Triple {
	graph := make([]term.Triple, size)
	for i := range graph {
		t := term.Triple{Subject: g.resource(era), Predicate: iri(oneOf(g, "p", "q")), Object: g.resource(era)}
		switch n := g.IntN(10); {
		case n < 4:
			t.Predicate, t.Object = iri(oneOf(g, "u", "v")), g.literal(era)
		case n < 5:
			t.Predicate, t.Object = term.Type, iri(oneOf(g, "C", "C", "D"))
		}
		graph[i] = t
	}
	return graph
}

// stream returns elements with ties, gaps, empty graphs and repeated names.
func (g *generator) stream(name string, start, length int) []event {
	events := make([]event, length)
	for i := range events {
		start += oneOf(g, 0, 0, 1, 1, 1, 1, 2, 2, 3, 13)
		g.names++
		events[i] = event{kind: push, stream: name, time: start, name: iri(fmt.Sprint("e", g.names)), triples: g.graph(oneOf(g, 0, 1, 3, 5, 8, 8, 12, 12), start/3)}
		if i > 0 && !g.portable && g.percent(8) {
			events[i].name = events[i-1].name
		}
	}
	return events
}

func (g *generator) staticData() []event {
	events := []event{{kind: change, triples: g.graph(20, 0), weight: 1}}
	if !g.portable {
		events = append(events, event{kind: change, name: iri("n0"), triples: g.graph(12, 0), weight: 1}, event{kind: change, name: iri("g1"), triples: g.graph(6, 1), weight: 1})
	}
	return events
}

// inputs returns the events of the streams s0 and s1, through their ends.
func (g *generator) inputs() [][]event {
	start := oneOf(g, 0, -5, 1_800_000_000)
	return [][]event{append(g.stream("s0", start, 5+g.IntN(8)), ended("s0")), append(g.stream("s1", start, 4+g.IntN(6)), ended("s1"))}
}

// interleave merges lists at random, and keeps the order of each.
func (g *generator) interleave(lists ...[]event) []event {
	var merged []event
	for lists = slices.Clone(lists); len(lists) > 0; {
		i := g.IntN(len(lists))
		if len(lists[i]) == 0 {
			lists = slices.Delete(lists, i, i+1)
			continue
		}
		merged, lists[i] = append(merged, lists[i][0]), lists[i][1:]
	}
	return merged
}

// history returns static data, and then both streams while the static data changes.
func (g *generator) history() []event {
	static := g.staticData()
	var changes []event
	for _, e := range someOf(g, 2, static) {
		changes = append(changes, event{kind: change, name: e.name, triples: someOf(g, 6, e.triples), weight: -1},
			event{kind: change, name: e.name, triples: g.graph(3, 2), weight: 1})
	}
	return append(static, g.interleave(append(g.inputs(), changes)...)...)
}

// withHeartbeats adds promises that say no more than the next element does.
func (g *generator) withHeartbeats(stream []event) []event {
	var events []event
	for _, e := range stream {
		for e.kind == push && g.percent(40) {
			events = append(events, advanced(e.stream, e.time-g.IntN(4)))
		}
		events = append(events, e)
	}
	return events
}
