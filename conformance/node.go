package conformance

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A node is a term with what a manifest says about it. The zero node has no properties.
type node struct {
	manifest *manifest
	term     rdf.Term
}

// all returns the values of a property, in the manifest's order.
func (n node) all(predicate string) (values []node) {
	if n.manifest == nil {
		return nil
	}
	for _, object := range n.manifest.objects[property{n.term, predicate}] {
		values = append(values, node{n.manifest, object})
	}
	return values
}

// get returns the first value of a property, or the zero node.
func (n node) get(predicate string) node {
	if values := n.all(predicate); len(values) > 0 {
		return values[0]
	}
	return node{}
}

// is reports whether n has a type.
func (n node) is(class string) bool {
	return slices.Contains(n.all(rdfType), node{n.manifest, rdf.IRI(class)})
}

// items returns the members of the list n, and whether it is one.
func (n node) items() (items []node, ok bool) {
	seen := map[rdf.Term]bool{}
	for ; n.term != term.Nil.Term(); n = n.get(term.Rest.Value()) {
		item := n.get(term.First.Value())
		if item.term.IsZero() || seen[n.term] {
			return nil, false
		}
		seen[n.term] = true
		items = append(items, item)
	}
	return items, true
}

// A source is a file of a suite, with the IRI that is its base.
type source struct {
	file, base string
	text       []byte
}

func (s source) document() syntax.Document {
	return syntax.Document{File: s.file, Base: s.base, Scope: "b"}
}

// read returns the file that a property of n names.
func (n node) read(predicate string) (source, error) {
	value := n.get(predicate).term
	if value.Kind() != rdf.KindIRI {
		return source{}, fmt.Errorf("the test names no file as its %s", rdf.IRI(predicate))
	}
	return n.manifest.read(value.Value())
}
