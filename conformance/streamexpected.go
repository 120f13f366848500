package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdfstream/rsp/conformance/internal/resultset"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// An output is what a test expects in one place: a statement's file or, with no name, standard output.
type output struct {
	name      string
	emissions []emission
	rules     resultset.Rules
}

// An emission is what one evaluation emits: a graph, or else an answer.
type emission struct {
	time    string // in the spelling of [normalTime]
	stream  string
	partial bool
	answer  resultset.Set
	graph   []rdf.Quad
}

func readOutputs(test node) (outputs []output, err error) {
	for i, n := range append([]node{test}, test.all(rspt+"output")...) {
		vars := strings.Fields(n.text(rspt + "variables"))
		o := output{name: n.text(rspt + "name"), rules: resultset.Rules{Ordered: n.flag(rspt + "ordered"), Computed: vars}}
		if (i == 0) != (o.name == "") {
			return nil, errors.New("each output of the test needs a name, and the test itself takes none")
		}
		var items []node
		if !test.is(rspt + "QueryErrorTest") {
			if items, err = n.get(mf + "result").list(); err != nil {
				return nil, err
			}
		}
		for _, item := range items {
			e, err := item.emission(vars)
			if err != nil {
				return nil, err
			}
			o.emissions = append(o.emissions, e)
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func (n node) emission(vars []string) (e emission, err error) {
	e = emission{stream: n.text(rspt + "from"), partial: n.flag(rspt + "partial")}
	if at := n.get(rspt + "at"); at.term.Datatype() == term.XSD+"string" {
		e.time = normalTime(at.term.Value())
	} else if t, err := at.instant(); err != nil {
		return e, err
	} else if t != nil {
		e.time = t.String()
	}
	switch triples := n.get(rspt + "triples"); {
	case n.text(rspt+"boolean") != "":
		e.answer = resultset.Set{Ask: true, Boolean: n.flag(rspt + "boolean")}
	case !triples.term.IsZero():
		err = triples.eachRow(3, func(t []node) {
			e.graph = append(e.graph, rdf.Quad{Triple: rdf.Triple{Subject: t[0].term, Predicate: t[1].term, Object: t[2].term}})
		})
	default:
		e.answer.Vars = vars
		err = n.get(rspt+"rows").eachRow(len(vars), func(cells []node) {
			solution := resultset.Solution{}
			for i, cell := range cells {
				if cell.term != rdf.IRI(rspt+"unbound") {
					solution[vars[i]] = cell.term
				}
			}
			e.answer.Solutions = append(e.answer.Solutions, solution)
		})
	}
	return e, err
}

// eachRow goes through a list of lists of one width.
func (n node) eachRow(width int, each func([]node)) error {
	rows, err := n.list()
	for _, row := range rows {
		cells, err := row.list()
		if err != nil || len(cells) != width {
			return cmp.Or(err, fmt.Errorf("the test expects a row of %d terms where there should be %d", len(cells), width))
		}
		each(cells)
	}
	return err
}

// instant reads a number of seconds since 1970. For the zero node it returns nil.
func (n node) instant() (*timestamp.Instant, error) {
	if n.term.IsZero() {
		return nil, nil
	}
	since, err := time.ParseDuration(n.term.Value() + "s")
	if err != nil {
		return nil, fmt.Errorf("the test has the time %s; give a number of seconds since 1970", n.term)
	}
	return new(timestamp.Instant(since)), nil
}

// normalTime gives each date-time in UTC one spelling, and leaves any other text as it is.
func normalTime(text string) string {
	t, err := time.Parse(time.RFC3339Nano, text)
	if _, offset := t.Zone(); err != nil || offset != 0 {
		return text
	}
	instant, err := timestamp.FromTime(t)
	if err != nil {
		return text
	}
	return instant.String()
}
