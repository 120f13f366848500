package conformance

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rdfstream/rsp/rdf"
)

// A Report is the outcomes of tests of one engine.
type Report struct {
	// Engine names what was tested, and Version, which may be empty, its release.
	Engine, Version string
	Date            time.Time
	Outcomes        []Outcome
}

// An Outcome is a test with what [Runner.Run] returned for it.
type Outcome struct {
	Test Test
	Err  error
}

const earlHead = `@prefix dct: <http://purl.org/dc/terms/> .
@prefix doap: <http://usefulinc.com/ns/doap#> .
@prefix earl: <http://www.w3.org/ns/earl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

_:assertor a earl:Assertor, earl:Software ; doap:name "rsp conformance" .
_:engine a earl:TestSubject, earl:Software, doap:Project ; doap:name %s%s .
`

const earlAssertion = `
[] a earl:Assertion ;
  earl:assertedBy _:assertor ;
  earl:subject _:engine ;
  earl:mode earl:automatic ;
  earl:test %s ;
  earl:result [ a earl:TestResult ; earl:outcome earl:%s ; dct:date "%s"^^xsd:dateTime%s ] .
`

// WriteEARL writes the report in Turtle, in the W3C's Evaluation and Report Language.
func (r Report) WriteEARL(w io.Writer) error {
	out := bufio.NewWriter(w)
	emit := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush reports a failure
	release := ""
	if r.Version != "" {
		release = " ; doap:release [ doap:revision " + turtleString(r.Version) + " ]"
	}
	emit(earlHead, turtleString(r.Engine), release)
	for _, o := range r.Outcomes {
		test, outcome, info := rdf.IRI(o.Test.IRI).String(), "passed", ""
		if o.Test.IRI == "" {
			test = "[ a earl:TestCase ; dct:title " + turtleString(o.Test.Name) + " ]"
		}
		if o.Err != nil {
			outcome, info = "failed", " ;\n    earl:info "+turtleString(o.Err.Error())
		}
		if errors.Is(o.Err, ErrNotApplicable) {
			outcome = "inapplicable"
		}
		emit(earlAssertion, test, outcome, r.Date.UTC().Format(time.RFC3339), info)
	}
	return out.Flush()
}

func turtleString(text string) string {
	return rdf.Literal(strings.ToValidUTF8(text, "\uFFFD"), "").String()
}
