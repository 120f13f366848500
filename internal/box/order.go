package box

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// An Order says that within each group rows ascend on a value, give or take some slack.
// The zero Order is on the timestamp, with no slack and one group.
type Order struct {
	// On returns the ordered value. If it is nil, that is the timestamp.
	On func(r row.Row) xsd.Value
	// Text names the value in messages, and Var is its variable if it is one.
	Text, Var string
	// Ticks says that a number which On returns counts the unit of the row's timestamp, so that durations can measure it.
	Ticks bool
	// Slack is how many earlier rows of its group may have a greater value than a row.
	Slack   int
	GroupBy []string
}

// Timed reports whether the ordered value is the timestamp, so that the frontier bounds every group.
func (o Order) Timed() bool { return o.On == nil }

// prepare sorts the input of a box if its order can be had that way.
func (o Order) prepare(b *Box, input Sink) Sink {
	if b.untimed = b.untimed || !o.Timed(); o.Timed() && o.Slack == 0 {
		return Sorted(b, input)
	}
	return input
}

// A Length is a distance between ordered values. One that is written as a bare number has both fields.
type Length struct {
	Number   xsd.Value     // a positive integer or decimal, for numbers
	Duration time.Duration // for times, and for timestamps that are integers
}

// An axis turns ordered values into places. The first row settles whether they are numbers or times.
type axis struct {
	box *Box
	// written holds the box's lengths, and lengths the same as distances between places.
	written []Length
	lengths []place

	settled, times bool
	unit           time.Duration // what places count, if they are timestamps
}

// place returns a row's place. If there is none, the row has been refused.
func (a *axis) place(o *Order, r *row.Row) (place, error) {
	var value xsd.Value
	switch {
	case !o.Timed():
		value = o.On(*r)
	case r.Unit == 0 && a.times:
		return xsd.Integer(int64(r.Time)), nil
	default:
		value = r.Value(r.Time)
	}
	if value.Kind() == term.String {
		if spelled := xsd.Cast(value, term.DateTime); !spelled.IsZero() {
			value = spelled
		}
	}
	at, isTime := placeOf(value)
	name := cmp.Or(o.Text, "the timestamp")
	switch {
	case value.IsZero():
		return place{}, a.box.Refuse(*r, fmt.Sprintf("%s orders rows on %s, which has no value here", a.box.Name, name),
			"give every row one, or put a FILTER before the box")
	case at.IsZero() && (value.Kind() == term.DateTime || value.Kind() == term.Date):
		return place{}, a.box.Refuse(*r, fmt.Sprintf("%s orders rows on %s, but %s is outside the years 1678 to 2261", a.box.Name, name, diag.Quote(value.Text())),
			"correct the value, or order on a number such as its YEAR")
	case at.IsZero():
		return place{}, a.box.Refuse(*r, fmt.Sprintf("%s orders rows on %s, but %s is neither a number nor a time", a.box.Name, name, diag.Quote(value.Text())),
			"correct the value, or convert it with a cast")
	case !a.settled && !a.settle(isTime, o.Timed() || o.Ticks && r.Unit != 0, r.Unit):
		return place{}, a.misfit(r, name, isTime)
	case isTime != a.times:
		return place{}, a.box.Refuse(*r, fmt.Sprintf("%s orders rows on %s, which is %s here but was %s before", a.box.Name, name, kinds[isTime], kinds[a.times]),
			"order all rows on one kind of value")
	}
	if o.Timed() && a.unit == 0 {
		a.unit = r.Unit
	}
	return at, nil
}

// misfit refuses a row whose value the box's lengths cannot measure. As a rule the fault is the box's, so that is named.
func (a *axis) misfit(r *row.Row, name string, isTime bool) error {
	box, size := a.box.Name, "a number"
	if pos := a.box.Pos; pos.Line > 0 {
		box += " at " + strings.TrimPrefix(fmt.Sprintf("%s:%d:%d", a.box.File, pos.Line, pos.Column), ":")
	}
	if isTime {
		size = "a duration"
	}
	return a.box.Refuse(*r, fmt.Sprintf("the size of %s is not of the same kind as %s, which is %s", box, name, kinds[isTime]),
		"if all rows are like this one, make the size "+size+"; if only some are, correct them")
}

var kinds = map[bool]string{false: "a number", true: "a time"}

func placeOf(v xsd.Value) (at place, isTime bool) {
	switch kind := v.Kind(); {
	case kind == term.Integer || kind == term.Decimal:
		return v, false
	case v.IsNumeric():
		return xsd.Cast(v, term.Decimal), false
	}
	if nanos, ok := v.UnixNano(); ok {
		return xsd.Integer(nanos), true
	}
	return place{}, false
}

func (a *axis) settle(times, ticks bool, unit time.Duration) bool {
	a.lengths = a.lengths[:0]
	for _, l := range a.written {
		switch {
		case times && l.Duration > 0:
			a.lengths = append(a.lengths, xsd.Integer(int64(l.Duration)))
		case !times && !l.Number.IsZero():
			a.lengths = append(a.lengths, l.Number)
		case !times && ticks:
			a.lengths = append(a.lengths, row.Stamp{Unit: unit}.Value(timestamp.Instant(l.Duration)))
		default:
			return false
		}
	}
	a.settled, a.times = true, times
	return true
}

// value is the inverse of place.
func (a *axis) value(at place) xsd.Value {
	if !a.times {
		return at
	}
	nanos, ok := at.Int64()
	if !ok {
		return xsd.Value{}
	}
	return xsd.DateTime(timestamp.Instant(nanos).Time())
}

// instant returns the earliest time whose place is at least the given one.
func (a *axis) instant(at place) timestamp.Instant {
	if !a.times && a.unit == 0 {
		return timestamp.Max // no timestamp has been seen yet
	}
	if !a.times {
		at = xsd.Multiply(at, xsd.Integer(int64(a.unit)))
	}
	if at.Kind() != term.Integer {
		at = xsd.Cast(xsd.Ceil(at), term.Integer)
	}
	if nanos, ok := at.Int64(); ok {
		return timestamp.Instant(nanos)
	}
	return timestamp.Max
}

// A lead holds the greatest values of a group, ascending: one more than its slack.
type lead []place

// floor returns the least value that a row can have without violating the order, or none if any will do.
func (l lead) floor(slack int) place {
	if len(l) <= slack {
		return place{}
	}
	return l[0]
}

// admit reports whether a value conforms to the order, and notes it if so.
func (l *lead) admit(at place, slack int) bool {
	if len(*l) > slack {
		if compare(at, (*l)[0]) < 0 {
			return false
		}
		if slack == 0 {
			(*l)[0] = at
			return true
		}
		*l = (*l)[1:]
	}
	i, _ := slices.BinarySearchFunc(*l, at, compare)
	*l = slices.Insert(*l, i, at)
	return true
}

// reaches reports whether a floor is known, and is at least a place.
func reaches(floor, at place) bool { return !floor.IsZero() && compare(floor, at) >= 0 }

// last returns the time from which on no row can be less than any of the values, which are timestamps.
func (l lead) last(a *axis) timestamp.Instant {
	if len(l) == 0 {
		return timestamp.Min
	}
	return a.instant(l[len(l)-1])
}
