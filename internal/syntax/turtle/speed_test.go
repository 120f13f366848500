package turtle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// stream fills in a template for each element: its number, a gauge and a level.
func stream(elements int, template string) string {
	var text strings.Builder
	for n := range elements {
		fmt.Fprintf(&text, template, n, n*7919%1000, n*31%500)
	}
	return text.String()
}

func trigStream(elements int) string {
	return `@prefix : <http://example.org/river/> .
@prefix sosa: <http://www.w3.org/ns/sosa/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
` + stream(elements, `:report-%[1]d prov:generatedAtTime "2026-03-01T08:00:00.%06[1]dZ"^^xsd:dateTime .
:report-%[1]d {
  :reading-%[1]d a sosa:Observation ;
    sosa:madeBySensor :gauge-%[2]d ;
    sosa:hasSimpleResult "%[3]d.5"^^xsd:double .
}
`)
}

func quadStream(elements int) string {
	return stream(elements, strings.NewReplacer(
		"<:", "<http://example.org/river/", "sosa:", "http://www.w3.org/ns/sosa/", "prov:", "http://www.w3.org/ns/prov#",
		"xsd:", "http://www.w3.org/2001/XMLSchema#", "rdf:", "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
	).Replace(`<:report-%[1]d> <prov:generatedAtTime> "2026-03-01T08:00:00.%06[1]dZ"^^<xsd:dateTime> .
<:reading-%[1]d> <rdf:type> <sosa:Observation> <:report-%[1]d> .
<:reading-%[1]d> <sosa:madeBySensor> <:gauge-%[2]d> <:report-%[1]d> .
<:reading-%[1]d> <sosa:hasSimpleResult> "%[3]d.5"^^<xsd:double> <:report-%[1]d> .
`))
}

var discard = syntax.QuadFunc(func(*syntax.Quad) error { return nil })

func TestStatementsDoNotAllocate(t *testing.T) {
	const everyForm = `VERSION "1.2-messages" BASE <x://h/a/> PREFIX é: <y:>
GRAPH _:g { <../s> é:p\. [ a (1 2.5 true) ], "\u00e9\n"@EN, '''v'''^^é:t } # note
MESSAGE
`
	for unit, d := range map[string]turtle.Dialect{
		trigStream(2): turtle.TriG,
		quadStream(2): turtle.NQuads,
		everyForm:     turtle.TriG,
	} {
		allocations := func(repeats int) float64 {
			text := strings.Repeat(unit, repeats)
			return testing.AllocsPerRun(3, func() { require.NoError(t, turtle.Read(strings.NewReader(text), d, document, discard)) })
		}
		assert.InDelta(t, allocations(1000), allocations(5000), 2, unit)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name    string
		dialect turtle.Dialect
		text    string
	}{
		{"TriG", turtle.TriG, trigStream(20000)},
		{"NQuads", turtle.NQuads, quadStream(20000)},
		{"OneMessage", turtle.TriG, trigStream(1)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, turtle.Read(strings.NewReader(c.text), c.dialect, document, discard))
			}
		})
	}
}
