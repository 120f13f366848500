package conformance

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/rdf"
)

const jld = "https://w3c.github.io/json-ld-api/tests/vocab#"

var jsonldFamily = map[string]procedure{jld + "ToRDFTest": convertsJSONLD}

// onlyForJSONLD10 reports whether JSON-LD 1.1 has changed what a test is about.
func onlyForJSONLD10(test node) bool {
	return test.get(jld+"option").get(jld+"specVersion").term.Value() == "json-ld-1.0"
}

func convertsJSONLD(_ context.Context, _ Runner, test node) error {
	input, err := test.read(mf + "action")
	if err != nil {
		return err
	}
	options := test.get(jld + "option")
	input.base = cmp.Or(options.get(jld+"base").term.Value(), input.base)
	if address := options.get(jld + "expandContext").term.Value(); address != "" {
		// The reader starts a document from a lone context before it.
		input.text = append(fmt.Appendf(nil, `{"@context": %q}`, address), input.text...)
	}
	got, err := test.manifest.parseJSONLD(input)
	switch {
	case test.is(jld + "NegativeEvaluationTest"):
		return wantErrorCode(input, err, test.get(mf+"result").term.Value())
	case err != nil || test.is(jld+"PositiveSyntaxTest"):
		return err
	}
	want, err := test.quads(mf+"result", turtle.NQuads)
	if err != nil {
		return err
	}
	return compareQuads(got, want)
}

// wantErrorCode is [wantRefusal] for a message that must have the words of one of JSON-LD's error codes.
func wantErrorCode(input source, refusal error, code string) error {
	if err := wantRefusal(input, refusal); err != nil {
		return err
	}
	if !strings.Contains(refusal.Error(), code) {
		return fmt.Errorf("the input was refused, but not for %q: %w", code, refusal)
	}
	return nil
}

// parseJSONLD takes remote contexts from the files around the manifest.
func (m *manifest) parseJSONLD(s source) (quads []rdf.Quad, err error) {
	doc := s.document()
	doc.Context = func(address string) ([]byte, error) {
		remote, err := m.read(address)
		return remote.text, err
	}
	err = jsonld.Read(bytes.NewReader(s.text), doc, collectQuads(&quads))
	return quads, err
}
