package squal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// An Order says that within each group, rows ascend on a number or a time.
// The zero Order is on the timestamp, with no slack and one group.
//
// Only on the timestamp does time free the state of all groups. On a variable,
// a group not yet seen may bring any value, so a grouped input of Join or
// Resample makes it keep all rows of the other.
type Order struct {
	// On names the ordered variable. A row in which it is neither a number nor a time is an error.
	On string
	// Slack is how many earlier rows of its group may have a greater value than
	// a row. If more have, Aggregate, Join and Resample discard it.
	Slack   int
	GroupBy []string
}

func (o Order) check() error {
	if o.Slack < 0 {
		return &diag.Error{Cause: fmt.Sprintf("the slack %d is negative", o.Slack), Remedy: "give 0 for rows that are in order"}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(o.GroupBy)))) < len(o.GroupBy) {
		return &diag.Error{Cause: fmt.Sprintf("GroupBy %q has a variable twice", o.GroupBy), Remedy: "keep one"}
	}
	return nil
}

func (o Order) compile() box.Order {
	compiled := box.Order{Var: o.On, Slack: o.Slack, GroupBy: slices.Clone(o.GroupBy)}
	if v := row.NewVar(o.On); o.On != "" {
		compiled.Text, compiled.On = "?"+o.On, func(r row.Row) xsd.Value { return v.In(&r) }
	}
	return compiled
}

// A Length is a distance between ordered values, or a count of rows. It must be positive.
type Length struct {
	distance box.Length
	rows     int
}

// Duration returns a distance between times.
func Duration(d time.Duration) Length { return Length{distance: box.Length{Duration: d}} }

// Number returns a distance between numbers. It is the shortest decimal that reads as x, so ten steps of 0.1 make 1.
func Number(x float64) Length {
	return Length{distance: box.Length{Number: xsd.Parse(term.Make(term.Decimal, strconv.FormatFloat(x, 'f', -1, 64)))}}
}

// Rows returns a count of rows.
func Rows(n int) Length { return Length{rows: n} }

// kind returns the function that made a length, or "" if the length is not positive.
func (l Length) kind() string {
	switch {
	case l.rows > 0:
		return "Rows"
	case l.distance.Duration > 0:
		return "Duration"
	case l.distance.Number.IsNumeric() && l.distance.Number.Float64() > 0:
		return "Number"
	default:
		return ""
	}
}

// check reports whether a length can be measured along an order.
func (l Length) check(name string, along Order) error {
	switch kind := l.kind(); {
	case kind == "":
		return &diag.Error{Cause: name + " is not a finite length greater than zero", Remedy: "make one with Duration, Number or Rows"}
	case kind == "Number" && along.On == "":
		return &diag.Error{Cause: name + " is a number, but the order is on the timestamp", Remedy: "give a Duration, or set the order's On"}
	default:
		return along.check()
	}
}

// Windows say how Aggregate cuts the rows of each group. Set Size and Advance, or else When.
type Windows struct {
	// Distances make the windows [k·Advance, k·Advance + Size) of the ordered value.
	// Counts make a window of Size rows at every Advance-th, and only full ones are emitted at the end.
	Size, Advance Length
	// When starts a new window at each row for which it holds.
	When Predicate
	// Timeout, if positive, emits a window once time is that far past its first row. A row that comes too late for it
	// counts as discarded, and still enters its other windows.
	Timeout time.Duration
}

func (w Windows) check(order Order) error {
	switch {
	case w.Timeout < 0:
		return &diag.Error{Cause: "Timeout is negative", Remedy: "give 0 for none"}
	case w.When != nil && (w.Size != Length{} || w.Advance != Length{}):
		return &diag.Error{Cause: "windows that When advances have no Size or Advance", Remedy: "set either"}
	case w.When != nil:
		return order.check()
	}
	err := cmp.Or(w.Size.check("Size", order), w.Advance.check("Advance", order))
	if err == nil && w.Size.kind() != w.Advance.kind() {
		return &diag.Error{Cause: "Size and Advance are of different kinds", Remedy: "make both with " + w.Size.kind()}
	}
	return err
}

func (w Windows) compile() box.Windows {
	return box.Windows{Size: w.Size.distance, Advance: w.Advance.distance, Rows: w.Size.rows, Stride: w.Advance.rows, When: w.When.compile(), Timeout: w.Timeout}
}

// A Band pairs the rows of two streams that have the same terms for the
// variables that both bind, and whose ordered values differ by less than Size.
type Band struct {
	Size        Length
	Left, Right Order
}

func (b Band) check() error {
	if b.Size.kind() == "Rows" {
		return &diag.Error{Cause: "a band's Size is a distance, and cannot count rows", Remedy: "give a Duration or a Number"}
	}
	return cmp.Or(b.Size.check("Size", b.Left), b.Size.check("Size", b.Right))
}

func (b Band) compile() box.Band {
	return box.Band{Size: b.Size.distance, Left: b.Left.compile(), Right: b.Right.compile()}
}
