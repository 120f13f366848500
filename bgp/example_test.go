package bgp_test

import (
	"fmt"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/dataset"
	"github.com/rdfstream/rsp/rdf"
)

func ExampleMatch() {
	in, celsius := rdf.IRI("urn:in"), rdf.IRI("urn:celsius")
	var data dataset.Dataset
	for _, triple := range []rdf.Triple{
		{Subject: rdf.IRI("urn:s1"), Predicate: in, Object: rdf.IRI("urn:kitchen")},
		{Subject: rdf.IRI("urn:s2"), Predicate: in, Object: rdf.IRI("urn:hall")},
		{Subject: rdf.IRI("urn:s1"), Predicate: celsius, Object: rdf.Literal("21", "")},
	} {
		if err := data.Add(rdf.Quad{Triple: triple}); err != nil {
			panic(err)
		}
	}

	for solution := range bgp.Match(data.Default(),
		bgp.Triple{Subject: bgp.Var("sensor"), Predicate: bgp.Const(in), Object: bgp.Var("room")},
		bgp.Triple{Subject: bgp.Var("sensor"), Predicate: bgp.Const(celsius), Object: bgp.Var("value")},
	) {
		fmt.Println(solution["room"], solution["value"])
	}
	// Output: <urn:kitchen> "21"
}
