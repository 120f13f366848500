package conformance

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"

	"github.com/rdfstream/rsp/conformance/internal/resultset"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/rdf"
)

// A resultFormat is a way to write solutions that is not RDF.
type resultFormat struct {
	read      func([]byte) (resultset.Set, error)
	newWriter func(io.Writer) results.Writer // nil if the engine does not write it
}

var resultFormats = map[string]resultFormat{
	".srx": {read: resultset.ReadXML},
	".srj": {resultset.ReadJSON, results.NewJSON},
	".csv": {resultset.ReadCSV, results.NewCSV},
	".tsv": {resultset.ReadTSV, results.NewTSV},
}

// carry returns what a reader gets of a table, so that a test of a format tests its writer.
func (f resultFormat) carry(table *results.Table) (resultset.Set, error) {
	if f.newWriter == nil {
		return resultset.FromTable(table), nil
	}
	var text bytes.Buffer
	if err := f.newWriter(&text).WriteTable(table); err != nil {
		return resultset.Set{}, err
	}
	return f.read(text.Bytes())
}

// A resultCheck returns nil for the expected result, and otherwise says how it differs.
type resultCheck func(*network.Result) error

func sparqlCheck(test node, query *sparql.Query) (resultCheck, error) {
	if query.Form == sparql.Construct || query.Form == sparql.Describe {
		want, err := test.get(mf + "result").graph()
		return func(result *network.Result) error {
			var got []rdf.Quad
			for _, t := range result.Element.Graph {
				got = append(got, rdf.Quad{Triple: t.Decode()})
			}
			return compareQuads(got, want)
		}, err
	}
	want, format, err := expectedSolutions(test)
	rules := sparqlRules(test, query)
	return func(result *network.Result) error {
		got, err := format.carry(result.Table)
		if err != nil {
			return err
		}
		return resultset.Compare(got, want, rules)
	}, err
}

func expectedSolutions(test node) (want resultset.Set, format resultFormat, err error) {
	result := test.get(mf + "result")
	expected, err := test.read(mf + "result")
	if err != nil {
		return want, format, err
	}
	format, known := resultFormats[filepath.Ext(expected.file)]
	if known {
		want, err = format.read(expected.text)
	} else {
		var quads []rdf.Quad
		if quads, err = result.graph(); err != nil {
			return want, format, err
		}
		want, err = resultset.FromGraph(quads)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", expected.file, err)
	}
	return want, format, err
}
