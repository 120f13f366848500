package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

const rdft = "http://www.w3.org/ns/rdftest#"

var turtleFamily = map[string]procedure{
	rdft + "TestTurtleEval":             evaluates(turtle.Turtle, turtle.NTriples),
	rdft + "TestTurtlePositiveSyntax":   accepts(turtle.Turtle),
	rdft + "TestTurtleNegativeSyntax":   rejects(turtle.Turtle),
	rdft + "TestTurtleNegativeEval":     rejects(turtle.Turtle),
	rdft + "TestTrigEval":               evaluates(turtle.TriG, turtle.NQuads),
	rdft + "TestTrigPositiveSyntax":     accepts(turtle.TriG),
	rdft + "TestTrigNegativeSyntax":     rejects(turtle.TriG),
	rdft + "TestTrigNegativeEval":       rejects(turtle.TriG),
	rdft + "TestNTriplesPositiveSyntax": accepts(turtle.NTriples),
	rdft + "TestNTriplesNegativeSyntax": rejects(turtle.NTriples),
	rdft + "TestNQuadsPositiveSyntax":   accepts(turtle.NQuads),
	rdft + "TestNQuadsNegativeSyntax":   rejects(turtle.NQuads),
}

func accepts(d turtle.Dialect) procedure {
	return func(_ context.Context, _ Runner, test node) error {
		_, err := test.quads(mf+"action", d)
		return err
	}
}

func rejects(d turtle.Dialect) procedure {
	return func(_ context.Context, _ Runner, test node) error {
		action, err := test.read(mf + "action")
		if err != nil {
			return err
		}
		_, err = parse(action, d)
		return wantRefusal(action, err)
	}
}

func evaluates(d, result turtle.Dialect) procedure {
	return func(_ context.Context, _ Runner, test node) error {
		got, err := test.quads(mf+"action", d)
		if err != nil {
			return err
		}
		want, err := test.quads(mf+"result", result)
		if err != nil {
			return err
		}
		return compareQuads(got, want)
	}
}

// wantRefusal is the verdict of a negative test, given the outcome of reading its input.
func wantRefusal(input source, err error) error {
	if err == nil {
		return fmt.Errorf("%s was accepted, but it is invalid", input.file)
	}
	if _, refused := errors.AsType[*diag.Error](err); refused {
		return nil
	}
	return err
}

// quads parses the file that a property of n names.
func (n node) quads(predicate string, d turtle.Dialect) ([]rdf.Quad, error) {
	s, err := n.read(predicate)
	if err != nil {
		return nil, err
	}
	return parse(s, d)
}

func parse(s source, d turtle.Dialect) (quads []rdf.Quad, err error) {
	err = turtle.Read(bytes.NewReader(s.text), d, s.document(), collectQuads(&quads))
	return quads, err
}

func collectQuads(quads *[]rdf.Quad) syntax.Sink {
	return syntax.QuadFunc(func(q *syntax.Quad) error {
		triple := term.Triple{Subject: q.Subject.Key(), Predicate: q.Predicate.Key(), Object: q.Object.Key()}
		*quads = append(*quads, rdf.Quad{Triple: triple.Decode(), Graph: q.Graph.Key().Term()})
		return nil
	})
}
