// Package conformance runs test suites that are written as W3C test manifests.
// [Load] turns manifests into tests, and a [Runner] says whether each passes.
// [Suite] holds this project's own tests, and a [Report] writes outcomes as EARL.
// Nothing is fetched: every IRI that a test reads stands for a file near its manifest.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdfstream/rsp/rdf"
)

// A Test is one entry of a manifest. Only [Load] makes tests that can be run.
type Test struct {
	IRI      string // empty if the entry is a blank node
	Name     string
	Manifest string // the path of the file that lists it

	entry node
}

// A Runner runs tests. The zero Runner runs them against this engine, in this process.
type Runner struct {
	// Engine, if set, is the program and the first arguments of another engine. It
	// is started for each test, and must take the arguments and print the results of rsp run.
	Engine []string
	// Timeout is how long Engine may take over one test. 0 means [DefaultTimeout].
	Timeout time.Duration
}

// ErrNotApplicable is wrapped by the error for a test that another engine's command
// cannot take. Such a test has neither passed nor failed.
var ErrNotApplicable = errors.New("not applicable")

// A procedure runs the tests of one type.
type procedure func(ctx context.Context, r Runner, test node) error

// procedureFor returns nil for an unknown type. Each family of types has a file of its own.
func procedureFor(testType string) procedure {
	for _, family := range []map[string]procedure{turtleFamily, sparqlFamily, jsonldFamily, streamFamily, operationFamily} {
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
		switch run := procedureFor(testType.term.Value()); {
		case run == nil:
			unknown = append(unknown, testType.term.String())
		case len(r.Engine) > 0 && streamFamily[testType.term.Value()] == nil:
			return fmt.Errorf("%w: it runs no continuous query", ErrNotApplicable)
		default:
			return run(ctx, r, t.entry)
		}
	}
	if len(unknown) == 0 {
		return fmt.Errorf("the test has no type; give it one with %s", rdf.IRI(rdfType))
	}
	return fmt.Errorf("unknown test type %s", strings.Join(unknown, ", "))
}
