package dataset_test

import (
	"fmt"

	"github.com/rdfstream/rsp/dataset"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// A triple that two elements carry is in each of their graphs, and once in the active graph.
func ExampleOf() {
	open := []rdf.Triple{{Subject: rdf.IRI("urn:door"), Predicate: rdf.IRI("urn:state"), Object: rdf.Literal("open", "")}}
	window, err := dataset.Of(
		rdfstream.Element{Name: rdf.IRI("urn:first"), Time: timestamp.At(1e9), Graph: open},
		rdfstream.Element{Name: rdf.IRI("urn:second"), Time: timestamp.At(2e9), Graph: open},
	)
	if err != nil {
		panic(err)
	}

	var anything rdf.Term
	for triple := range window.Default().Find(rdf.IRI("urn:door"), anything, anything) {
		fmt.Println(triple)
	}
	for _, name := range window.Names() {
		for stamp := range window.Default().Find(name, anything, anything) {
			fmt.Println(name, window.Graph(name).Len(), stamp.Object.Value())
		}
	}
	// Output:
	// <urn:door> <urn:state> "open" .
	// <urn:first> 1 1970-01-01T00:00:01Z
	// <urn:second> 1 1970-01-01T00:00:02Z
}
