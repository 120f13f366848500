package sparql

import (
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

// A Pipeline is a statement that passes rows through boxes.
type Pipeline struct {
	Pos  diag.Pos
	Base string // for IRI()
	// Boxes starts with the source: a [*From], a [*Match] or a [*Heartbeat].
	Boxes []Box
}

// A Box is a pointer to a type that embeds [Written].
type Box interface {
	Source() *Written
}

// Written is a box as it stands in the text.
type Written struct {
	Pos diag.Pos
	// Keyword is in upper case, and Text has the whole box on one line.
	Keyword, Text string
	// Unit is the place of its first duration that has a unit and is measured against timestamps, if it has one.
	Unit diag.Pos
}

// Source returns w.
func (w *Written) Source() *Written { return w }

// A StreamName is an IRI or a plain word, with its place.
type StreamName struct {
	Pos  diag.Pos
	Name string
}

// Names returns the names that a box gives to its outputs.
func Names(box Box) []StreamName {
	var names []StreamName
	switch box := box.(type) {
	case *Into:
		names = append(names, box.Stream)
	case *Split:
		for _, route := range box.Routes {
			names = append(names, route.Stream)
		}
	}
	return names
}

// From is the rows of another statement, or the records of an input.
type From struct {
	Written
	Stream    StreamName
	Timestamp Expr // nil without TIMESTAMP BY
}

// Match is the solutions in each element of a stream. Query selects them from a window of one element.
type Match struct {
	Written
	Query *Query
}

// Heartbeat is an empty row at each multiple of a period.
type Heartbeat struct {
	Written
	Period time.Duration
}

// Into names the arrow that enters it.
type Into struct {
	Written
	Stream StreamName
}

// Keep is FILTER with one condition and no INTO.
type Keep struct {
	Written
	Condition Expr
}

// Split is FILTER with named outputs. It ends its pipeline.
type Split struct {
	Written
	Routes []Route
}

// A Route is one output of a [Split]. ELSE has no Condition.
type Route struct {
	Condition Expr
	Stream    StreamName
}

// A Column is (Expr AS Var), or a variable that stands for itself.
type Column struct {
	Pos  diag.Pos
	Var  string
	Expr Expr
}

// Map computes columns. With All, it keeps the other variables too.
type Map struct {
	Written
	All     bool
	Columns []Column
}

// Merge is UNION.
type Merge struct {
	Written
	Streams []StreamName
}

// Lookup joins each row with the solutions of Query over the static data.
type Lookup struct {
	Written
	// Pattern is that of Query without its own FILTERs. They make up Condition, which sees the row too and may be nil.
	Pattern   Op
	Condition Expr
	Optional  bool
	Query     *Query
}

// Template is CONSTRUCT. Its blank nodes are terms, to be minted for each row.
type Template struct {
	Written
	Triples []TriplePattern
}

// An Order is SQuAl's order specification. On is nil for the timestamp.
type Order struct {
	On      Expr
	Slack   int
	GroupBy []*Variable
}

// A Length is a SIZE or an ADVANCE: a count of Rows, or else a distance. A
// distance has a Number if it is written bare, and a Duration if it can be one.
type Length struct {
	Pos      diag.Pos
	Rows     int
	Number   rdf.Term
	Duration time.Duration
}

// A Summary is columns computed from aggregates, whose hidden variables they use.
type Summary struct {
	Columns    []Column
	Aggregates []Aggregate
}

// BSort is BSORT.
type BSort struct {
	Written
	Order Order
}

// Summarize is AGGREGATE. It has either When, or Size and Advance of one kind.
type Summarize struct {
	Written
	Summary
	Order         Order
	Size, Advance Length
	When          Expr
	Timeout       time.Duration
}

// A Band is what JOIN and RESAMPLE have in common.
type Band struct {
	Stream      StreamName
	Size        Length
	Left, Right Order
}

// BandJoin is JOIN. Condition may be nil.
type BandJoin struct {
	Written
	Band
	Condition Expr
}

// Resample is RESAMPLE.
type Resample struct {
	Written
	Band
	Summary
}
