package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rdfstream/rsp/conformance"
)

func Example() {
	tests, err := conformance.Load("testdata/suite")
	if err != nil {
		log.Fatal(err)
	}
	var runner conformance.Runner
	for _, test := range tests {
		if err := runner.Run(context.Background(), test); err != nil {
			fmt.Printf("failed: %s: %v\n", test.Name, err)
		} else {
			fmt.Println("passed:", test.Name)
		}
	}
	// Output:
	// passed: a reading in Turtle
	// passed: brackets in N-Triples
}
