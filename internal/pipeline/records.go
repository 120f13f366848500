package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Records is what a program wants of an input whose keys are not known until it is read.
type Records struct {
	// named holds each variable that may be a key, with a place where nothing else could bind it.
	named map[string]*need
	all   bool
	seen  []string
	has   map[string]bool
}

// A need is the use of a variable that only the keys of some inputs can bind.
type need struct {
	pos    diag.Pos
	inputs []*Records
}

func (r *Records) name(variable string, n *need) {
	if r.named == nil {
		r.named = map[string]*need{}
	}
	r.named[variable] = cmp.Or(r.named[variable], n)
}

// Wanted returns a function that reports whether a key can matter, as things stand. Any goroutine may call that.
func (r *Records) Wanted() func(key string) bool {
	all, named := r.all, r.named
	return func(key string) bool {
		_, has := named[key]
		return all || has
	}
}

// Named returns the variables by which the program may mean keys.
func (r *Records) Named() []string { return slices.Sorted(maps.Keys(r.named)) }

// listed is how many keys a message shows.
const listed = 40

// Saw notes a key that a record had.
func (r *Records) Saw(key string) {
	if _, named := r.named[key]; r.has[key] || !named && len(r.seen) > listed {
		return
	}
	if r.has == nil {
		r.has = map[string]bool{}
	}
	r.has[key], r.seen = true, append(r.seen, key)
}

// Keys lists the keys seen so far, for a message.
func (r *Records) Keys() string {
	if len(r.seen) == 0 {
		return "none"
	}
	text := "?" + strings.Join(r.seen[:min(len(r.seen), listed)], " ?")
	if len(r.seen) > listed {
		text += " …"
	}
	return text
}

// Missing returns a warning for each variable that only a key could bind, if no record has had that key.
func (r *Records) Missing(file, stream string) []*diag.Error {
	var warnings []*diag.Error
	for _, name := range r.Named() {
		if n := r.named[name]; n != nil && !slices.ContainsFunc(n.inputs, func(in *Records) bool { return in.has[name] }) {
			warnings = append(warnings, &diag.Error{
				File: file, Pos: n.pos, Cause: fmt.Sprintf("no record of %s has had the key ?%s", stream, name), Remedy: "the keys seen are " + r.Keys(),
			})
		}
	}
	return warnings
}

// A Timer gives records their times, by the expression after TIMESTAMP BY.
type Timer struct {
	// Flow carries the records, once the caller has put them in order.
	Flow *Flow
	// Text is the expression, or empty if there is none.
	Text string

	records *Records
	value   func(row.Row) xsd.Value
}

// Timer compiles the source of a pipeline that reads records.
func (c *Compiler) Timer(from *sparql.From, base string, keys *Records) (*Timer, error) {
	t := &Timer{Flow: &Flow{Arrow: &box.Arrow{}, Open: []*Records{keys}}, records: keys}
	if from.Timestamp == nil {
		return t, nil
	}
	if v, ok := from.Timestamp.(*sparql.Variable); ok {
		t.Flow.times, t.Flow.moments = []string{v.Name}, []string{v.Name}
	}
	s := (&Node{Compiler: c, base: base}).over(t.Flow)
	s.untimed = true
	t.Text, t.value = c.format(from.Timestamp), s.value(from.Timestamp)
	return t, s.err
}

// Read returns a record's time, and what it counts if it is a number. An error has no place.
func (t *Timer) Read(r row.Row, parser timestamp.Parser) (timestamp.Reading, *diag.Error) {
	v := t.value(r)
	if v.Kind() == term.String {
		v = records.AsTime(v)
	}
	if nanos, ok := v.UnixNano(); ok && (v.HasZone() || parser.Zone == nil) {
		if at, err := timestamp.FromTime(time.Unix(0, nanos)); err == nil {
			return timestamp.Reading{Interval: timestamp.At(at)}, nil
		}
	}
	if v.IsZero() {
		return timestamp.Reading{}, &diag.Error{
			Cause: "this record has no timestamp, since " + t.Text + " has no value", Remedy: "give it one, or name another key after TIMESTAMP BY (the keys seen are " + t.records.Keys() + ")",
		}
	}
	if nanos, ok := nanoseconds(v, parser.Unit); ok {
		if at, err := timestamp.FromTime(time.Unix(0, nanos)); err == nil {
			return timestamp.Reading{Interval: timestamp.At(at), Integer: true}, nil
		}
	}
	reading, err := parser.Parse(v.Key().Term(), nil)
	if err == nil {
		return reading, nil
	}
	if cause, ok := errors.AsType[*diag.Error](err); ok {
		return reading, &diag.Error{Cause: cause.Cause, Remedy: cause.Remedy}
	}
	return reading, &diag.Error{Cause: err.Error()}
}

// nanoseconds converts a number of units, if it is a number and the result fits.
func nanoseconds(v xsd.Value, unit time.Duration) (int64, bool) {
	switch each := xsd.Integer(int64(unit)); {
	case v.Kind() == term.Integer:
		return xsd.Multiply(v, each).Int64()
	case v.IsNumeric():
		return xsd.Cast(xsd.Round(xsd.Multiply(xsd.Cast(v, term.Decimal), each)), term.Integer).Int64()
	default:
		return 0, false
	}
}
