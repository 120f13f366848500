// Package streamtest makes random streams for property tests, and states the
// model's definitions in their plainest form. Only tests import it.
package streamtest

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// Predicates are the timestamp predicates of random streams.
var Predicates = []rdf.Term{term.GeneratedAtTime.Term(), IRI("observed"), IRI("valid")}

// IRI returns an IRI in an example namespace.
func IRI(name string) rdf.Term { return rdf.IRI("http://example.org/" + name) }

// Second returns the instant n seconds after 1970.
func Second(n int) timestamp.Instant { return timestamp.Instant(time.Duration(n) * time.Second) }

// containment is an order that no sorting by time extends.
type containment struct{}

func (containment) LessEq(x, y timestamp.Interval) bool { return y.Begin <= x.Begin && x.End <= y.End }

// Orders binds each of the predicates to a built-in order, or to one that is not.
func Orders(t *rapid.T) *partialorder.Bindings {
	var orders partialorder.Bindings
	all := []partialorder.Order{partialorder.Chronological, partialorder.Bounds, partialorder.Unordered, containment{}}
	for _, p := range Predicates {
		require.NoError(t, orders.Bind(p.Value(), rapid.SampledFrom(all).Draw(t, "order")))
	}
	return &orders
}

// Time returns an instant or an interval, from few enough that ties are common.
func Time(t *rapid.T) timestamp.Interval {
	begin := rapid.IntRange(0, 8).Draw(t, "begin")
	return timestamp.Interval{Begin: Second(begin), End: Second(begin + rapid.SampledFrom([]int{0, 0, 0, 1, 2, 5}).Draw(t, "length"))}
}

// Graphs returns elements in no order, by graph. Graphs may be empty, share blank
// nodes, and have annotations and several timestamps. Their names start with prefix.
func Graphs(t *rapid.T, prefix string) [][]rdfstream.Element {
	nodes := rapid.SampledFrom([]rdf.Term{IRI("a"), IRI("b"), rdf.Blank("x"), rdf.Blank("y")})
	objects := rapid.OneOf(nodes, rapid.SampledFrom([]rdf.Term{rdf.Literal("1.50", term.XSD+"decimal"), rdf.LangString("a \"b\"\n", "en"), rdf.Literal("é", "")}))
	graphs := make([][]rdfstream.Element, rapid.IntRange(0, 8).Draw(t, "graphs"))
	for i := range graphs {
		label := fmt.Sprint(prefix, i)
		e := rdfstream.Element{Name: rapid.SampledFrom([]rdf.Term{IRI(label), rdf.Blank(label)}).Draw(t, "name")}
		for range rapid.IntRange(0, 3).Draw(t, "triples") {
			e.Graph = append(e.Graph, rdf.Triple{Subject: nodes.Draw(t, "subject"), Predicate: IRI("p"), Object: objects.Draw(t, "object")})
		}
		var about []rdf.Triple
		if source := rdf.Blank(label + "source"); rapid.Bool().Draw(t, "annotated") {
			about = []rdf.Triple{{Subject: e.Name, Predicate: IRI("from"), Object: source}, {Subject: source, Predicate: IRI("p"), Object: IRI("a")}}
		}
		for j, predicate := range rapid.SliceOfNDistinct(rapid.SampledFrom(Predicates), 1, 2, rdf.Term.Value).Draw(t, "predicates") {
			e.Predicate, e.Time = predicate, Time(t)
			var description []rdf.Triple
			e.Object, description = spell(e.Time, fmt.Sprint(label, "time", j))
			graphs[i], about = append(graphs[i], e), slices.Concat(about, []rdf.Triple{e.Stamp()}, description)
		}
		for j := range graphs[i] {
			graphs[i][j].Annotations = slices.DeleteFunc(slices.Clone(about), func(a rdf.Triple) bool { return a == graphs[i][j].Stamp() })
		}
	}
	return graphs
}

func spell(t timestamp.Interval, label string) (object rdf.Term, description []rdf.Triple) {
	const owlTime = "http://www.w3.org/2006/time#"
	literal := func(i timestamp.Instant) rdf.Term { return rdf.Literal(i.String(), term.XSD+"dateTime") }
	if t.IsInstant() {
		return literal(t.Begin), nil
	}
	object = rdf.Blank(label)
	return object, []rdf.Triple{
		{Subject: object, Predicate: rdf.IRI(owlTime + "hasBeginning"), Object: literal(t.Begin)},
		{Subject: object, Predicate: rdf.IRI(owlTime + "hasEnd"), Object: literal(t.End)},
	}
}

// Less reports whether x has to come before y.
func Less(orders *partialorder.Bindings, x, y rdfstream.Element) bool {
	return x.Predicate == y.Predicate && partialorder.Less(orders.Of(x.Predicate.Value()), x.Time, y.Time)
}

// IsStream reports whether no element is less than an earlier one.
func IsStream(orders *partialorder.Bindings, elements []rdfstream.Element) bool {
	for i, e := range elements {
		if slices.ContainsFunc(elements[:i], func(earlier rdfstream.Element) bool { return Less(orders, e, earlier) }) {
			return false
		}
	}
	return true
}

// Arrange returns the elements in a random one of their legal orders.
func Arrange(t *rapid.T, orders *partialorder.Bindings, elements []rdfstream.Element) []rdfstream.Element {
	var arranged []rdfstream.Element
	for rest := rapid.Permutation(elements).Draw(t, "arrangement"); len(rest) > 0; {
		next := slices.IndexFunc(rest, func(e rdfstream.Element) bool {
			return !slices.ContainsFunc(rest, func(other rdfstream.Element) bool { return Less(orders, other, e) })
		})
		arranged = append(arranged, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	return arranged
}

// InOrder returns as many of the graphs as it can fit into a stream in which each one's elements stand together.
func InOrder(t *rapid.T, orders *partialorder.Bindings, graphs [][]rdfstream.Element) (ordered [][]rdfstream.Element) {
	for _, g := range rapid.Permutation(graphs).Draw(t, "graphs") {
		for at := len(ordered); at >= 0; at-- {
			if longer := slices.Insert(slices.Clone(ordered), at, g); IsStream(orders, slices.Concat(longer...)) {
				ordered = longer
				break
			}
		}
	}
	return ordered
}

// Rename returns the elements with a prefix before each blank node label.
func Rename(elements []rdfstream.Element, prefix string) []rdfstream.Element {
	node := func(n rdf.Term) rdf.Term {
		if n.Kind() == rdf.KindBlank {
			return rdf.Blank(prefix + n.Value())
		}
		return n
	}
	all := func(triples []rdf.Triple) (renamed []rdf.Triple) {
		for _, t := range triples {
			renamed = append(renamed, rdf.Triple{Subject: node(t.Subject), Predicate: t.Predicate, Object: node(t.Object)})
		}
		return renamed
	}
	renamed := slices.Clone(elements)
	for i, e := range renamed {
		e.Name, e.Object, e.Graph, e.Annotations = node(e.Name), node(e.Object), all(e.Graph), all(e.Annotations)
		renamed[i] = e
	}
	return renamed
}

// Read returns the elements of a document.
func Read(t require.TestingT, text string, options rdfstream.ReadOptions) []rdfstream.Element {
	elements, err := rdfstream.Collect(rdfstream.Read(strings.NewReader(text), options))
	require.NoError(t, err, text)
	return elements
}

// Source returns a document as a tool reads it.
func Source(text, format string) streamio.Source {
	named, _ := read.Named(format)
	return streamio.Source{
		Open:   func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil },
		Format: named, Document: syntax.Document{File: "in", Scope: "s"},
	}
}

// Encode returns the elements of one graph as the machinery has them.
func Encode(elements []rdfstream.Element) (g stream.Graph) {
	for _, e := range elements {
		g = append(g, framing.Decoded(e).Encode())
	}
	return g
}

// Into returns a function that appends a graph's elements to a list.
func Into(elements *[]rdfstream.Element) func(stream.Graph) error {
	return func(g stream.Graph) error {
		for _, e := range g {
			*elements = append(*elements, rdfstream.Element(e.Decode()))
		}
		return nil
	}
}
