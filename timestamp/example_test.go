package timestamp_test

import (
	"errors"
	"fmt"

	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

func Example() {
	var parser timestamp.Parser
	for _, text := range []string{"2026-01-01T02:00:10.500+02:00", "2026-13-01", "hello"} {
		reading, err := parser.Parse(rdf.Literal(text, ""), nil)
		switch {
		case errors.Is(err, timestamp.ErrNotTime):
			fmt.Println("no time:", text)
		case err != nil:
			fmt.Println(err)
		default:
			fmt.Println(reading.Begin)
		}
	}
	// Output:
	// 2026-01-01T00:00:10.5Z
	// "2026-13-01" is not a valid time: there is no month 13; write a time such as 2026-01-31T14:30:00Z
	// no time: hello
}

func ExampleParser_Parse_interval() {
	const owlTime = "http://www.w3.org/2006/time#"
	lecture := rdf.Blank("lecture")
	reading, err := timestamp.Parser{}.Parse(lecture, []rdf.Triple{
		{Subject: lecture, Predicate: rdf.IRI(owlTime + "hasBeginning"), Object: rdf.Literal("2026-02-05T10:00:00Z", "")},
		{Subject: lecture, Predicate: rdf.IRI(owlTime + "hasXSDDuration"), Object: rdf.Literal("P2H", "")},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(reading.Interval)
	fmt.Println("The timestamp has", reading.Slip)
	// Output:
	// 2026-02-05T10:00:00Z/2026-02-05T12:00:00Z
	// The timestamp has a duration without its T, as in P2H for PT2H
}
