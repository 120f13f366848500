package rdfstream_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/rdfstream/rsp/rdfstream"
)

const readings = `
PREFIX : <http://example.org/>
PREFIX prov: <http://www.w3.org/ns/prov#>

:g1 prov:generatedAtTime "2026-01-01T09:00:00+01:00" .
:g1 { :kitchen :celsius 21.5 }

:g2 { :kitchen :celsius 22.0 . :hall :celsius 18.0 }
:g2 prov:generatedAtTime "2026-01-01T08:00:30Z" .
`

func ExampleRead() {
	for element, err := range rdfstream.Read(strings.NewReader(readings), rdfstream.ReadOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(element.Time, element.Name, len(element.Graph))
	}
	// Output:
	// 2026-01-01T08:00:00Z <http://example.org/g1> 1
	// 2026-01-01T08:00:30Z <http://example.org/g2> 2
}

func ExampleWriter() {
	writer := rdfstream.NewNQuadsWriter(os.Stdout)
	for element, err := range rdfstream.Read(strings.NewReader(readings), rdfstream.ReadOptions{}) {
		if err == nil {
			err = writer.Write(element)
		}
		if err != nil {
			log.Fatal(err)
		}
		break
	}
	// Output:
	// <http://example.org/g1> <http://www.w3.org/ns/prov#generatedAtTime> "2026-01-01T09:00:00+01:00" .
	// <http://example.org/kitchen> <http://example.org/celsius> "21.5"^^<http://www.w3.org/2001/XMLSchema#decimal> <http://example.org/g1> .
}

func ExampleValidate() {
	report, err := rdfstream.Validate(nil, rdfstream.Read(strings.NewReader(readings), rdfstream.ReadOptions{}))
	fmt.Println(report.Elements, report.Profile, report.Spacing, err)
	// Output: 2 regular time series 30s <nil>
}

func ExampleMerge() {
	const garden = `
		PREFIX : <http://example.org/>
		:g3 <http://www.w3.org/ns/prov#generatedAtTime> "2026-01-01T08:00:10Z" .
		:g3 { :garden :celsius 4.5 }`
	indoors := rdfstream.Read(strings.NewReader(readings), rdfstream.ReadOptions{})
	outdoors := rdfstream.Read(strings.NewReader(garden), rdfstream.ReadOptions{})
	for element, err := range rdfstream.Merge(nil, indoors, outdoors) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(element.Time, element.Name)
	}
	// Output:
	// 2026-01-01T08:00:00Z <http://example.org/g1>
	// 2026-01-01T08:00:10Z <http://example.org/g3>
	// 2026-01-01T08:00:30Z <http://example.org/g2>
}

func ExampleIsomorphic() {
	read := func(text string) []rdfstream.Element {
		elements, err := rdfstream.Collect(rdfstream.Read(strings.NewReader(text), rdfstream.ReadOptions{}))
		if err != nil {
			log.Fatal(err)
		}
		return elements
	}
	a := read(`_:g <urn:at> "2026-01-01" . _:g { _:x <urn:knows> _:y }`)
	b := read(`_:h <urn:at> "2026-01-01" . _:h { _:y <urn:knows> [] }`)
	c := read(`_:g <urn:at> "2026-01-01" . _:g { _:x <urn:knows> _:x }`)
	fmt.Println(rdfstream.Isomorphic(a, b), rdfstream.Isomorphic(a, c))
	// Output: true false
}
