package window_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
	"github.com/rdfstream/rsp/window"
)

func readings() rdfstream.Stream {
	return rdfstream.Read(strings.NewReader(`
		PREFIX prov: <http://www.w3.org/ns/prov#>
		<urn:a> prov:generatedAtTime "1970-01-01T00:00:02Z" .
		<urn:b> prov:generatedAtTime "1970-01-01T00:00:05Z" .
		<urn:c> prov:generatedAtTime "1970-01-01T00:00:05Z" .
		<urn:d> prov:generatedAtTime "1970-01-01T00:00:11Z" .`), rdfstream.ReadOptions{})
}

func names(s rdfstream.Stream) (names []rdf.Term) {
	for element, err := range s {
		if err != nil {
			log.Fatal(err)
		}
		names = append(names, element.Name)
	}
	return names
}

func ExampleBetween() {
	from := timestamp.At(timestamp.Instant(5 * time.Second))
	fmt.Println(names(window.Between(nil, readings(), window.Span{From: &from})))
	// Output: [<urn:b> <urn:c> <urn:d>]
}

func ExampleNearest() {
	anchor := window.Anchor{Time: timestamp.At(timestamp.Instant(10 * time.Second)), Count: 1}
	fmt.Println(names(window.Nearest(nil, readings(), anchor)))
	// Output: [<urn:b> <urn:c>]
}

func ExampleSlide() {
	spec := window.Spec{Range: 10 * time.Second, Step: 5 * time.Second}
	for evaluation, err := range window.Slide(nil, readings(), spec, rdf.Term{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(evaluation.Time, names(rdfstream.Of(evaluation.Elements...)), evaluation.Partial)
	}
	// Output:
	// 1970-01-01T00:00:05Z [<urn:a>] false
	// 1970-01-01T00:00:10Z [<urn:a> <urn:b> <urn:c>] false
	// 1970-01-01T00:00:15Z [<urn:b> <urn:c> <urn:d>] true
	// 1970-01-01T00:00:20Z [<urn:d>] true
}
