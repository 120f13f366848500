// Package results writes the answers of SELECT and ASK queries, one evaluation
// at a time: as JSON lines, CSV, TSV, or a table for a terminal.
package results

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
)

// A Table is the answer of one evaluation.
type Table struct {
	// Stream is the IRI of the output stream, if it has one.
	Stream string
	// Time is a UTC date-time or an integer, and empty for a one-off query.
	Time string
	// Partial marks an evaluation of windows that the input did not fill.
	Partial bool
	// Vars names the columns, without "?".
	Vars []string
	Rows int
	// Cells holds Rows × len(Vars) terms, row by row. The empty key is unbound.
	Cells []term.Key
	// Ask says that the answer is Boolean, and not rows.
	Ask, Boolean bool
}

// A Writer writes tables. Each call makes one Write, of whole lines,
// and keeps none of the cells.
type Writer interface {
	WriteTable(*Table) error
}

func (t *Table) row(i int) []term.Key { return t.Cells[i*len(t.Vars):][:len(t.Vars)] }

var (
	askVars  = []string{"boolean"}
	askCells = map[bool][]term.Key{
		false: {term.Make(term.Boolean, "false")},
		true:  {term.Make(term.Boolean, "true")},
	}
)

// asRows returns t with the answer of an ASK as one cell, for the formats that have only rows.
func (t *Table) asRows() Table {
	rows := *t
	if t.Ask {
		rows.Vars, rows.Rows, rows.Cells = askVars, 1, askCells[t.Boolean]
	}
	return rows
}

// columns names the columns of a format that has only rows.
type columns struct {
	names []string
	timed bool // the first column is the time
}

func columnsOf(t *Table) *columns {
	c := &columns{timed: t.Time != ""}
	if c.timed {
		name := "time"
		for n := 2; slices.Contains(t.Vars, name); n++ {
			name = "time" + strconv.Itoa(n)
		}
		c.names = append(c.names, name)
	}
	c.names = append(c.names, t.Vars...)
	return c
}

// fit reports whether t has these columns.
func (c *columns) fit(t *Table) bool {
	vars := c.names
	if c.timed {
		vars = vars[1:]
	}
	return c.timed == (t.Time != "") && slices.Equal(vars, t.Vars)
}
