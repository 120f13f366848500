package conformance

import (
	"errors"

	"github.com/rdfstream/rsp/conformance/internal/bagdiff"
	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/rdf"
)

// compareQuads returns nil if got and want are isomorphic, and otherwise says how they differ.
func compareQuads(got, want []rdf.Quad) error {
	if isomorph.Quads(got, want) {
		return nil
	}
	report := bagdiff.Report(shapes(got), shapes(want))
	if report == "" {
		return errors.New("the statements are the expected ones, but their blank nodes are linked differently")
	}
	return errors.New("the statements differ:" + report)
}

// shapes counts the distinct quads by their text, with blank node labels left out.
func shapes(quads []rdf.Quad) map[string]int {
	seen, counts := map[rdf.Quad]bool{}, map[string]int{}
	for _, q := range quads {
		if seen[q] {
			continue
		}
		seen[q] = true
		for _, t := range []*rdf.Term{&q.Subject, &q.Predicate, &q.Object, &q.Graph} {
			if t.Kind() == rdf.KindBlank {
				*t = rdf.Blank("")
			}
		}
		counts[q.String()]++
	}
	return counts
}
