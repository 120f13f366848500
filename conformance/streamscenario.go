package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A scenario is a run of a program, as a test describes it.
type scenario struct {
	query   source
	inputs  []input
	data    []input
	options []option // of the run, and of each input that does not have its own
	outputs []output
}

// An input is a stream, or static data.
type input struct {
	source
	name    string
	options []option
	// heartbeat, if set, follows the last element in place of the end of input.
	heartbeat *timestamp.Instant
}

// defaultStream is the name of a stream that a test gives as a bare document.
const defaultStream = "http://example.org/s"

func readScenario(test node) (*scenario, error) {
	action, s := test.get(mf+"action"), &scenario{}
	var errs [5]error
	s.query, errs[0] = action.get(rspt + "query").content("query.rq")
	s.inputs, errs[1] = readInputs(action.all(rspt+"stream"), defaultStream)
	s.data, errs[2] = readInputs(action.all(rspt+"data"), "")
	s.options, errs[3] = readOptions(action, "query", "stream", "data")
	s.outputs, errs[4] = readOutputs(test)
	return s, cmp.Or(errs[:]...)
}

func readInputs(nodes []node, defaultName string) ([]input, error) {
	inputs := make([]input, len(nodes))
	for i, n := range nodes {
		in := &inputs[i]
		in.name = cmp.Or(n.text(rspt+"name"), defaultName)
		var errs [3]error
		in.source, errs[0] = cmp.Or(n.get(rspt+"content"), n).content("inline." + cmp.Or(n.text(rspt+"syntax"), "trig"))
		in.options, errs[1] = readOptions(n, "name", "content", "syntax", "heartbeat")
		in.heartbeat, errs[2] = n.get(rspt + "heartbeat").instant()
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// content returns the file that n names or, if n is a literal, its text. A query or TriG follows the manifest's prologue.
func (n node) content(inlineName string) (source, error) {
	switch n.term.Kind() {
	case rdf.KindIRI:
		return n.manifest.read(n.term.Value())
	case rdf.KindLiteral:
		s := source{file: inlineName, base: n.manifest.base}
		prologues := n.manifest.values(rspt + "prologue")
		if !strings.HasSuffix(inlineName, ".rq") && !strings.HasSuffix(inlineName, ".trig") {
			prologues = nil
		}
		for _, file := range prologues {
			prologue, err := n.manifest.read(file.term.Value())
			if err != nil {
				return source{}, err
			}
			s.text = append(s.text, prologue.text...)
		}
		s.text = append(append(s.text, n.term.Value()...), '\n')
		return s, nil
	default:
		return source{}, errors.New("the test lacks a query or a document; name a file, or give the text as a literal")
	}
}

// text returns the IRI or the lexical form of a property's first value, or "".
func (n node) text(predicate string) string { return n.get(predicate).term.Value() }

// flag reports whether a property has the value true.
func (n node) flag(predicate string) bool { return n.text(predicate) == "true" }

// list returns the members of n, which must be a list.
func (n node) list() ([]node, error) {
	items, ok := n.items()
	if !ok {
		return nil, errors.New("the test lacks a list where it needs one; write its items between ( and )")
	}
	return items, nil
}

// An option is a flag of rsp run, with its value as a command line spells it.
type option struct{ name, value string }

// readOptions returns the properties of n in the suite's vocabulary, apart from the named ones.
func readOptions(n node, except ...string) (options []option, err error) {
	if n.manifest == nil {
		return nil, nil
	}
	for _, q := range n.manifest.quads {
		name, ours := strings.CutPrefix(q.Predicate.Value(), rspt)
		if q.Subject != n.term || !ours || slices.Contains(except, name) {
			continue
		}
		if setters[name] == nil {
			return nil, fmt.Errorf("the test has the unknown option %s; use one that the vocabulary defines", q.Predicate)
		}
		options = append(options, option{name, node{n.manifest, q.Object}.spell()})
	}
	return options, nil
}

// spell writes the value of an option.
func (n node) spell() string {
	if steps, isPath := n.items(); isPath {
		var path []string
		for _, step := range steps {
			path = append(path, step.term.String())
		}
		return strings.Join(path, "/")
	}
	switch {
	case n.term.Kind() == rdf.KindBlank:
		return n.get(rspt+"predicate").term.String() + "=" + n.text(rspt+"name")
	case n.term.Kind() == rdf.KindIRI:
		return n.term.String()
	default:
		return n.term.Value()
	}
}
