// Package conformance runs test suites that are written as W3C test manifests.
// [Load] turns manifests into tests, and a [Runner] says whether each passes.
// Counting and reporting are left to the caller. Nothing is fetched: every IRI
// that a test reads stands for a file near its manifest.
package conformance

import (
	"context"
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/rdf"
)

// A Test is one entry of a manifest. Only [Load] makes tests that can be run.
type Test struct {
	IRI      string // empty if the entry is a blank node
	Name     string
	Manifest string // the path of the file that lists it

	entry node
}

// A Runner runs tests against this engine. The zero Runner is ready to use.
type Runner struct{}

// A procedure runs the tests of one type.
type procedure func(ctx context.Context, r Runner, test node) error

// procedureFor returns nil for an unknown type. Each family of types has a file of its own.
func procedureFor(testType string) procedure {
	for _, family := range []map[string]procedure{turtleFamily, sparqlFamily, jsonldFamily} {
		if run, ok := family[testType]; ok {
			return run
		}
	}
	return nil
}

// Run returns nil if t passes, and otherwise an error that says what differed.
// A test of an unknown type fails.
func (r Runner) Run(ctx context.Context, t Test) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var unknown []string
	for _, testType := range t.entry.all(rdfType) {
		if run := procedureFor(testType.term.Value()); run != nil {
			return run(ctx, r, t.entry)
		}
		unknown = append(unknown, testType.term.String())
	}
	if len(unknown) == 0 {
		return fmt.Errorf("the test has no type; give it one with %s", rdf.IRI(rdfType))
	}
	return fmt.Errorf("unknown test type %s", strings.Join(unknown, ", "))
}
