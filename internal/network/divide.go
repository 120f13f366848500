package network

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/window"
)

// A Layout says how an input is partitioned.
type Layout struct {
	partition.Scheme
	// Timestamp is the stream's first: "<iri>", "arrival", "?key", or empty if that is not yet known.
	Timestamp string
}

// A Division says whether a program can run in parts, one for each partition, and a last stage.
type Division struct {
	// Count is the number of parts, and Summary says what they and the last stage do. If it is 0, Reason says why.
	Count   int
	Reason  *diag.Error
	Summary string
}

// Divide returns the division of a program that [New] accepts. layouts has the partitioned inputs, by name.
func Divide(program *sparql.Program, layouts map[string]Layout) Division {
	d, reason := divide(program, layouts, nil)
	if reason != nil {
		return Division{Reason: reason}
	}
	return Division{Count: d.count, Summary: d.summary()}
}

// A division has what the parts run. All else reads only the program's own streams, and runs in the last stage.
type division struct {
	count    int
	queries  map[*sparql.Query]*plan.Division
	prefixes map[*sparql.Pipeline]prefix

	program   *sparql.Program
	layouts   map[string]Layout
	functions map[string]expr.Function
	names     write.Prefixes
	made      map[string]bool // the streams of the program
}

func divide(program *sparql.Program, layouts map[string]Layout, functions map[string]expr.Function) (*division, *diag.Error) {
	d := &division{
		queries: map[*sparql.Query]*plan.Division{}, prefixes: map[*sparql.Pipeline]prefix{}, made: map[string]bool{},
		program: program, layouts: layouts, functions: functions, names: write.NewPrefixes(term.WithWellKnown(program.Prefixes)),
	}
	for _, q := range program.Statements {
		d.made[q.Name] = true
	}
	for _, written := range boxesOf(program) {
		for _, name := range sparql.Names(written) {
			d.made[name.Name] = true
		}
	}
	if reason := d.checkInputs(); reason != nil {
		return nil, reason
	}
	for _, q := range program.Statements {
		if reason := d.query(q); reason != nil {
			return nil, reason
		}
	}
	for _, line := range program.Pipelines {
		if reason := d.pipeline(line); reason != nil {
			return nil, reason
		}
	}
	return d, d.checkBoxes()
}

func boxesOf(program *sparql.Program) (boxes []sparql.Box) {
	for _, line := range program.Pipelines {
		boxes = append(boxes, line.Boxes...)
	}
	return boxes
}

// streamsOf returns the streams that a box reads by name.
func streamsOf(written sparql.Box) []sparql.StreamName {
	switch written := written.(type) {
	case *sparql.From:
		return []sparql.StreamName{written.Stream}
	case *sparql.Match:
		return []sparql.StreamName{streamOf(written.Query.Windows[0])}
	default:
		return pipeline.Reads(written)
	}
}

func streamOf(w *sparql.Window) sparql.StreamName {
	return sparql.StreamName{Pos: w.StreamPos, Name: w.Stream}
}

// reads returns each mention of a stream by a statement.
func (d *division) reads() (streams []sparql.StreamName) {
	for _, q := range d.program.Statements {
		for _, w := range q.Windows {
			streams = append(streams, streamOf(w))
		}
	}
	for _, written := range boxesOf(d.program) {
		streams = append(streams, streamsOf(written)...)
	}
	return streams
}

func (d *division) isMade(stream sparql.StreamName) bool { return d.made[stream.Name] }

func (d *division) refuse(pos diag.Pos, cause, remedy string) *diag.Error {
	return &diag.Error{File: d.program.File, Pos: pos, Cause: cause, Remedy: remedy}
}

// checkInputs finds the number of partitions, which all inputs must have.
func (d *division) checkInputs() *diag.Error {
	inputs := slices.DeleteFunc(d.reads(), d.isMade)
	if len(inputs) == 0 {
		return d.refuse(diag.Pos{}, "the program reads no stream", "give it a window or a pipeline on a partitioned stream")
	}
	for _, in := range inputs {
		if d.layouts[in.Name].Count < 2 {
			return d.refuse(in.Pos, "stream "+d.names.IRI(in.Name)+" is not partitioned", `give every stream that the program reads "partitions" in its settings`)
		}
	}
	d.count = d.layouts[inputs[0].Name].Count
	for _, in := range inputs {
		if count := d.layouts[in.Name].Count; count != d.count {
			return d.refuse(in.Pos, fmt.Sprintf("stream %s has %d partitions, and stream %s has %d", d.names.IRI(in.Name), count, d.names.IRI(inputs[0].Name), d.count),
				"give them the same count")
		}
	}
	return nil
}

func (d *division) query(q *sparql.Query) *diag.Error {
	if !slices.ContainsFunc(q.Windows, func(w *sparql.Window) bool { return !d.made[w.Stream] }) {
		return nil
	}
	var schemes []partition.Scheme
	for _, w := range q.Windows {
		if reason := d.checkWindow(w); reason != nil {
			return reason
		}
		schemes = append(schemes, d.layouts[w.Stream].Scheme)
	}
	if q.Form == sparql.Describe {
		return d.refuse(q.Pos, "DESCRIBE follows a resource through all partitions", "use CONSTRUCT")
	}
	var reason *diag.Error
	d.queries[q], reason = plan.Divide(d.planned(q), schemes)
	return reason
}

func (d *division) planned(q *sparql.Query) plan.Query {
	return plan.Query{Query: q, File: d.program.File, Functions: d.functions}
}

func (d *division) checkWindow(w *sparql.Window) *diag.Error {
	name, layout := d.names.IRI(w.Stream), d.layouts[w.Stream]
	switch {
	case d.made[w.Stream]:
		return d.refuse(w.StreamPos, "the query reads a partitioned stream beside "+name+", which only the last stage has", "read them in separate queries")
	case layout.Variable() != "":
		return d.refuse(w.StreamPos, "stream "+name+" is partitioned by the key of a record, and is read as RDF", `partition it by "graph" or by a predicate`)
	case w.Default:
		return d.refuse(w.Pos, "FROM STREAM mixes the stream with the static data, which every partition has", "use FROM NAMED WINDOW, and put the patterns about the stream inside WINDOW")
	case w.Spec.Kind == window.Triples:
		return d.refuse(w.Pos, "this window counts the triples of all partitions", "count ELEMENTS, or give it a RANGE of time")
	case w.By != "" && layout.Timestamp != "<"+w.By+">":
		return d.refuse(w.Pos, "this window follows "+d.names.IRI(w.By)+", and partitions keep in step only by the stream's first timestamp",
			`make that the first "timestamp" in the settings of `+name+", or remove BY")
	default:
		return nil
	}
}

// merges says what the last stage does with each kind of cut.
var merges = [...]string{
	plan.AllRows:      "collects the rows",
	plan.DistinctRows: "merges the distinct rows",
	plan.TopRows:      "picks the top rows from each part's own",
	plan.Partials:     "merges partial aggregates",
}

func (d *division) summary() string {
	var parts, last []string
	for _, q := range d.program.Statements {
		if divided := d.queries[q]; divided != nil {
			parts = plan.With(parts, "matches its own elements")
			for _, cut := range divided.Cuts {
				last = plan.With(last, merges[cut.Kind])
			}
		}
	}
	for _, line := range d.program.Pipelines {
		if p, ok := d.prefixes[line]; ok {
			end := line.Boxes[p.length-1].Source()
			parts = append(parts, fmt.Sprintf("runs the pipeline through %s on line %d", end.Keyword, end.Pos.Line))
			last = plan.With(last, "puts the rows in order")
		}
	}
	return fmt.Sprintf("each of %d parts %s, and the last stage %s", d.count, strings.Join(parts, " and "), strings.Join(last, " and "))
}
