// Package partition says which partition of a stream an element or a record belongs to,
// and what a partition has to know of those that it does not get.
package partition

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
)

// Max is the most partitions that a stream may have.
const Max = 64

// ByGraph is the key that is an element's name.
const ByGraph = "graph"

// A Scheme says how a stream is partitioned. With a Count of 0 or 1, it is not.
type Scheme struct {
	Count int
	// By is [ByGraph], a predicate as "<iri>", or the key of a record as "?name".
	By string
}

// Predicate returns the IRI whose object is the key, or "".
func (s Scheme) Predicate() string {
	if iri, ok := strings.CutPrefix(s.By, "<"); ok {
		return strings.TrimSuffix(iri, ">")
	}
	return ""
}

// Variable returns the name of a record's key, or "".
func (s Scheme) Variable() string {
	if name, ok := strings.CutPrefix(s.By, "?"); ok {
		return name
	}
	return ""
}

// OfKey returns which of count partitions a key belongs to. The empty key belongs to the first.
// Stored streams rely on the answer, so it must never change.
func OfKey(key term.Key, count int) int {
	if key == "" || count < 2 {
		return 0
	}
	return int(xxhash.Sum64String(string(key)) % uint64(count))
}

// OfGraph returns the partition of an element, or an error if it has two keys. The error names no file.
func (s Scheme) OfGraph(g stream.Graph) (part int, err *diag.Error) {
	if s.By == ByGraph {
		return OfKey(g[0].Name, s.Count), nil
	}
	predicate := s.Predicate()
	if predicate == "" || s.Count < 2 {
		return 0, nil
	}
	key, other := objects(g[0].Graph, predicate, "")
	for i := 0; i < len(g) && other == ""; i++ {
		key, other = objects(g[i].About, predicate, key)
	}
	if other != "" {
		return 0, &diag.Error{
			Pos:    g[0].Pos,
			Cause:  fmt.Sprintf("the stream is partitioned by %s, and this element has two keys, %s and %s", framing.Show(term.Make(term.IRI, predicate)), diag.Quote(key.Value()), diag.Quote(other.Value())),
			Remedy: "send an element for each key, or partition the stream by something else",
		}
	}
	return OfKey(key, s.Count), nil
}

// objects returns a predicate's first object, which is known unless that is empty, and one that differs from it.
func objects(triples []term.Triple, predicate string, known term.Key) (first, other term.Key) {
	for i := range triples {
		switch t := &triples[i]; {
		case len(t.Predicate) != 1+len(predicate) || string(t.Predicate[1:]) != predicate:
		case known == "":
			known = t.Object
		case known != t.Object:
			return known, t.Object
		}
	}
	return known, ""
}

// OfRecord returns the partition of a record. As in the groups of a pipeline, keys are terms, so 1 is not 1.0.
func (s Scheme) OfRecord(r row.Row) int {
	cell := r.Shape.Index(s.Variable())
	if cell < 0 {
		return 0
	}
	return OfKey(r.Cells[cell].Key(), s.Count)
}
