// Package recognize finds patterns in the rows of each partition, with the
// meaning of SQL:2016's MATCH_RECOGNIZE. Rows go in, and a row for each match
// comes out as soon as it is certain. Conditions and measures are the caller's.
//
// Every row begins an attempt. An attempt is a list of threads in order of
// preference, and nothing backtracks. Threads with the same future become one,
// and attempts with the same threads move as one cohort. That forgets which
// symbol each row had, so a match is traced again, alone, when it is reported.
package recognize

import (
	"time"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
)

// Limits on a pattern and on its search.
const (
	// maxStates bounds the symbols of a pattern, and maxSteps the ways between them, once its counts are written out.
	maxStates, maxSteps = 10_000, 1_000_000
	// MaxRemembered bounds the readings, in all definitions, that depend on earlier rows of the match.
	MaxRemembered = 64
	// MaxPartial bounds the partial matches of one partition that differ in their future, and its matches that overlap on a row.
	MaxPartial = 10_000
	// maxKept bounds the values that the definitions keep for one partial match, and maxKeptInAll for one partition. Each row may copy them.
	maxKept, maxKeptInAll = 10_000, 100_000
)

// A Spec says what to look for. Symbols are indexes into Definitions.
type Spec struct {
	PartitionBy []string
	Pattern     *Pattern
	Definitions []Definition
	// Overlap resumes after a match's first row, and not after its last.
	Overlap bool
	// Within, unless it is 0, is more than the time from a match's first row to its last.
	Within time.Duration
	// Quiet, unless it is 0, is how long after a match no row may satisfy the symbol Absent.
	Quiet  time.Duration
	Absent int

	Measures *Readings
	// Result is called once Measures has its values. It gets the partition's
	// variables and the match's last row, which for an empty match has just those.
	Result func(partition, last row.Row) row.Row
}

// A Definition is the condition of a symbol.
type Definition struct {
	Readings
	// Holds is called once the readings have their values, and must depend on nothing else. If it is nil, every row will do.
	Holds func(r row.Row) bool
}

// Readings are what some expressions need to know of a match. The matcher puts each one's value in Values.
type Readings struct {
	List   []Reading
	Values []xsd.Value
}

// AnySymbol stands for all the rows of a match.
const AnySymbol = -1

// A Reading is one value, taken from the rows that a match has so far given a symbol.
type Reading struct {
	Symbol int
	Take   Take
	// Offset counts the symbol's rows inwards from the [First] or the [Last]. From there, Back counts the partition's rows backwards.
	Offset, Back int
	Value        func(r row.Row) xsd.Value
	// New makes the aggregate of a [Fold], and Empty is its result for no values.
	New   func() aggregate.Growing
	Empty xsd.Value
}

// A Take is a way to get one value from many rows.
type Take uint8

// Count and Fold skip unbound values.
const (
	Last Take = iota
	First
	Count
	Fold
)

func (r *Reading) covers(symbol int) bool { return r.Symbol == symbol || r.Symbol == AnySymbol }

// replacedBy reports whether a row of the symbol decides the reading, whatever came before.
func (r *Reading) replacedBy(symbol int) bool {
	return r.Take == Last && r.Offset == 0 && r.covers(symbol)
}
