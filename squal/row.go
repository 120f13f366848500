package squal

import (
	"math"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// Values binds variables, whose names must not start with a full stop. One with the zero Term is unbound.
type Values = map[string]rdf.Term

// A Row is a tuple with a timestamp. A function that is given one may keep it and change it.
type Row struct {
	// Time, in a row that is made of several, is that of the oldest.
	Time   timestamp.Instant
	Values Values
	// Partial is set if the row sums up a window that was cut short by the end of input.
	Partial bool
}

func decode(r row.Row) Row { return Row{r.Time, r.Decode(), r.Partial} }

// Number returns a variable's value, or NaN if that is not a number.
func (r Row) Number(name string) float64 {
	if v := xsd.Parse(term.Encode(r.Values[name])); v.IsNumeric() {
		return v.Float64()
	}
	return math.NaN()
}

// Term returns the literal for a Go value: an xsd:integer, double, string, boolean or dateTime.
func Term[T int | int64 | float64 | string | bool | time.Time](value T) rdf.Term {
	var v xsd.Value
	switch value := any(value).(type) {
	case int:
		v = xsd.Integer(int64(value))
	case int64:
		v = xsd.Integer(value)
	case float64:
		v = xsd.Double(value)
	case string:
		v = xsd.String(value)
	case bool:
		v = xsd.Boolean(value)
	case time.Time:
		v = xsd.DateTime(value)
	}
	return v.Key().Term()
}

// A Predicate is a condition on a row. Nil holds for all.
type Predicate func(Row) bool

func (p Predicate) compile() func(row.Row) bool {
	if p == nil {
		return nil
	}
	return func(r row.Row) bool { return p(decode(r)) }
}

// A WindowFunc is called for each new window. add is then given its rows as they
// arrive, and result is called once, if the window is emitted, for the values to add to its row.
type WindowFunc func() (add func(Row), result func() Values)

// Whole returns a window function that keeps the rows of each window, of which there is at least one, and passes them to f.
// They do not count towards the operator's limit.
func Whole(f func(rows []Row) Values) WindowFunc {
	if f == nil {
		return nil
	}
	return func() (func(Row), func() Values) {
		var rows []Row
		return func(r Row) { rows = append(rows, r) }, func() Values { return f(rows) }
	}
}

func (f WindowFunc) compile() func() box.Fold {
	var encoder row.Encoder
	var merger row.Merger
	extend := func(base row.Row, values Values) row.Row {
		added := encoder.Encode(values)
		return merger.Extend(base, added.Shape, added.Cells)
	}
	return func() box.Fold {
		add, result := f()
		return fold{add, result, extend}
	}
}

type fold struct {
	add    func(Row)
	result func() Values
	extend func(row.Row, Values) row.Row
}

func (f fold) Add(r row.Row) error {
	if f.add == nil || f.result == nil {
		return &diag.Error{Cause: "a window function returned a nil add or result", Remedy: "return both"}
	}
	f.add(decode(r))
	return nil
}

func (f fold) Finish(base row.Row) row.Row { return f.extend(base, f.result()) }
