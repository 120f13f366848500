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

// jsonldOptions has the values at which the reader fixes options of the JSON-LD API.
var jsonldOptions = []struct{ name, value string }{
	{"processingMode", "json-ld-1.1"},
	{"produceGeneralizedRdf", "false"},
	{"rdfDirection", ""},
}

// jsonldWording has the reader's own words for the errors that it does not always call by their codes.
var jsonldWording = map[string]string{
	"invalid remote context":        `is not a JSON object with the key "@context"`,
	"invalid typed value":           "the datatype ",
	"loading remote context failed": "cannot be loaded",
}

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
	for _, fixed := range jsonldOptions {
		if value := options.get(jld + fixed.name).term; !value.IsZero() && value.Value() != fixed.value {
			return fmt.Errorf("the test sets the option %s to %s, which rsp does not offer", fixed.name, value.Value())
		}
	}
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

// wantErrorCode is [wantRefusal] for a message that must name one of JSON-LD's errors.
func wantErrorCode(input source, refusal error, code string) error {
	if err := wantRefusal(input, refusal); err != nil {
		return err
	}
	if message := refusal.Error(); !strings.Contains(message, code) && !strings.Contains(message, cmp.Or(jsonldWording[code], code)) {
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
