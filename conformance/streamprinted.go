package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rdfstream/rsp/conformance/internal/resultset"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// compare returns nil if the printed lines are the expected emissions, and otherwise names the first that is not.
func (o output) compare(printed []byte) error {
	left := o.emissions
	for line := range bytes.Lines(printed) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		got, err := parseEmission(line)
		switch {
		case err != nil:
			return fmt.Errorf("a line of output cannot be read (%w)%s", err, quoted(string(line)))
		case len(left) == 0:
			return fmt.Errorf("the result at %s is not expected%s", got.time, quoted(string(line)))
		}
		if err := got.compare(left[0], o.rules); err != nil {
			return fmt.Errorf("result %d, at %s: %w", len(o.emissions)-len(left)+1, got.time, err)
		}
		left = left[1:]
	}
	if len(left) > 0 {
		return fmt.Errorf("result %d, at %s, is missing", len(o.emissions)-len(left)+1, cmp.Or(left[0].time, "any time"))
	}
	return nil
}

func (got emission) compare(want emission, rules resultset.Rules) error {
	switch {
	case want.time != "" && got.time != want.time:
		return fmt.Errorf("its time should be %s", want.time)
	case want.stream != "" && got.stream != want.stream:
		return fmt.Errorf("its stream is %q, and should be %q", got.stream, want.stream)
	case got.partial != want.partial:
		return fmt.Errorf("partial is %t, and should be %t", got.partial, want.partial)
	case got.graph != nil || want.graph != nil:
		return compareQuads(got.graph, want.graph)
	default:
		return resultset.Compare(got.answer, want.answer, rules)
	}
}

// parseEmission reads a SPARQL JSON results document with a time, or an element in JSON-LD.
func parseEmission(line []byte) (emission, error) {
	var header struct {
		Head         json.RawMessage
		Time, Stream string
		Partial      bool
	}
	if err := json.Unmarshal(line, &header); err != nil {
		return emission{}, err
	}
	if header.Head == nil {
		return parseElement(line)
	}
	if header.Time == "" {
		return emission{}, errors.New("it has no time")
	}
	answer, err := resultset.ReadJSON(line)
	return emission{time: normalTime(header.Time), stream: header.Stream, partial: header.Partial, answer: answer}, err
}

func parseElement(line []byte) (e emission, err error) {
	var quads, stamps []rdf.Quad
	if err := (source{file: "line.jsonld", text: line}).readAs("b", collectQuads(&quads)); err != nil {
		return e, err
	}
	names := map[rdf.Term]bool{}
	for _, q := range quads {
		if q.Graph.IsZero() {
			stamps = append(stamps, q)
		} else {
			names[q.Graph], e.graph = true, append(e.graph, rdf.Quad{Triple: q.Triple})
		}
	}
	if len(stamps) != 1 || len(names) != 1 || !names[stamps[0].Subject] {
		return e, errors.New(`it has no "head", and is not one named graph with one triple about it`)
	}
	stamp := stamps[0]
	if stamp.Subject.Kind() != rdf.KindBlank || stamp.Predicate != term.GeneratedAtTime.Term() || stamp.Object.Datatype() != term.XSD+"dateTime" {
		return e, errors.New("its graph is not named by a blank node with an xsd:dateTime as its prov:generatedAtTime")
	}
	e.time = normalTime(stamp.Object.Value())
	return e, nil
}
