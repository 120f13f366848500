package resultset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/rdf"
)

// ReadCSV reads SPARQL 1.1 CSV results. The format keeps no kinds or datatypes,
// so each cell is a string, or a blank node if it starts with "_:".
func ReadCSV(text []byte) (Set, error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return Set{}, err
	}
	return fromRecords(records, func(cell string) (rdf.Term, error) {
		if label, ok := strings.CutPrefix(cell, "_:"); ok {
			return rdf.Blank(label), nil
		}
		return rdf.Literal(cell, ""), nil
	})
}

// ReadTSV reads SPARQL 1.1 TSV results.
func ReadTSV(text []byte) (Set, error) {
	var records [][]string
	for line := range strings.Lines(string(text)) {
		records = append(records, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	if len(records) > 0 {
		for i, name := range records[0] {
			var ok bool
			if records[0][i], ok = strings.CutPrefix(name, "?"); !ok {
				return Set{}, fmt.Errorf("%q is not a variable; start it with ?", name)
			}
		}
	}
	return fromRecords(records, turtleTerm)
}

func turtleTerm(cell string) (rdf.Term, error) {
	var objects []rdf.Term
	err := turtle.Read(strings.NewReader("<x:s> <x:p> "+cell+" ."), turtle.Turtle, syntax.Document{Scope: "b"},
		syntax.QuadFunc(func(q *syntax.Quad) error {
			objects = append(objects, q.Object.Key().Term())
			return nil
		}))
	if err != nil || len(objects) != 1 {
		return rdf.Term{}, fmt.Errorf("%q is not a term; write it as in Turtle", cell)
	}
	return objects[0], nil
}

// fromRecords reads a header and rows, in which an empty cell is unbound.
func fromRecords(records [][]string, parse func(cell string) (rdf.Term, error)) (Set, error) {
	if len(records) == 0 {
		return Set{}, errors.New("there is no header; name the variables on the first line")
	}
	set := Set{Vars: records[0]}
	for row, record := range records[1:] {
		if len(record) != len(set.Vars) {
			return Set{}, fmt.Errorf("row %d has %d cells; give it one for each of the %d variables", row+1, len(record), len(set.Vars))
		}
		solution := Solution{}
		for column, cell := range record {
			if cell == "" {
				continue
			}
			var err error
			if solution[set.Vars[column]], err = parse(cell); err != nil {
				return Set{}, fmt.Errorf("row %d: %w", row+1, err)
			}
		}
		set.Solutions = append(set.Solutions, solution)
	}
	return set, nil
}
