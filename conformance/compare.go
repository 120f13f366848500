package conformance

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/rdf"
)

// compareQuads returns nil if got and want are isomorphic, and otherwise says how they differ.
func compareQuads(got, want []rdf.Quad) error {
	if isomorph.Quads(got, want) {
		return nil
	}
	gotShapes, wantShapes := shapes(got), shapes(want)
	report := surplus("missing", wantShapes, gotShapes) + surplus("unexpected", gotShapes, wantShapes)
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

// surplus lists the first few texts that a has more often than b, each on a new line.
func surplus(label string, a, b map[string]int) string {
	const most = 5
	texts := slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(text string) bool { return a[text] <= b[text] })
	if len(texts) > most {
		texts = append(texts[:most], fmt.Sprintf("%d more", len(texts)-most))
	}
	return strings.Join(append([]string{""}, texts...), "\n  "+label+": ")
}
