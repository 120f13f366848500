package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// patience is how many failures a warm-up excuses while the input is open.
const patience = 100_000

// A watch finds out whether something has gone wrong for every row.
type watch struct {
	warning        *diag.Error
	failed, worked bool
	// A failure while one of warmups is cold is only counted.
	warmups           []*warmup
	excused, patience int64
	// expression is the text of what is watched, if that is one, and errors counts its failures. They are not saved.
	expression string
	errors     int64
}

// watch returns one whose warning the box will give.
func (s *scope) watch(pos diag.Pos, cause, remedy string) *watch {
	w := &watch{warning: s.errorAt(pos, cause, remedy), warmups: slices.Concat(s.inherited, s.warmups), patience: patience}
	s.watches = append(s.watches, w)
	return w
}

func (w *watch) note(worked bool) {
	if w.worked = w.worked || worked; !worked {
		w.noteFailure()
	}
}

func (w *watch) noteFailure() {
	cold := slices.ContainsFunc(w.warmups, (*warmup).cold)
	if !cold {
		w.errors++
	}
	switch {
	case w.worked:
	case cold:
		w.excused++
	default:
		w.failed = true
	}
}

// Errors passes on each of the box's conditions and computed columns that has been an error, with how often.
func (n *Node) Errors(each func(pos diag.Pos, text string, count int64)) {
	for _, w := range n.watches {
		if w.expression != "" && w.errors > 0 {
			each(w.warning.Pos, w.expression, w.errors)
		}
	}
}

// warns reports whether nothing has worked, and that is no longer for want of earlier rows.
func (w *watch) warns(ended bool) bool {
	return !w.worked && (w.failed || w.excused > w.patience || w.excused > 0 && ended)
}

// A warmup is a value that is unbound until there have been enough rows.
type warmup struct {
	latest   func() *xsd.Value
	argument *watch
}

// cold reports whether the value was unbound when last computed, unless its argument is to blame.
func (w *warmup) cold() bool { return w.latest().IsZero() && !w.argument.warns(false) }

// warmUp excuses the failures of what s compiles from now on, while a value is cold.
func (s *scope) warmUp(latest func() *xsd.Value, argument *watch) {
	w := &warmup{latest, argument}
	s.warmups, s.warming = append(s.warmups, w), append(s.warming, w)
}

// An argument watches the values that an aggregate, LAG or a reading is given.
type argument struct {
	valued watch
	check  func(xsd.Value) // nil if any value will do
	// These say what check has been given.
	numbers, durations bool
}

func (a *argument) note(v xsd.Value) {
	if a.valued.note(!v.IsZero()); a.check != nil && !v.IsZero() {
		a.check(v)
	}
}

// through returns a function like value, whose results are noted.
func (a *argument) through(value func(row.Row) xsd.Value) func(row.Row) xsd.Value {
	return func(r row.Row) xsd.Value {
		v := value(r)
		a.note(v)
		return v
	}
}

// argument returns one that warns of the first value which leaves an aggregate unbound.
func (s *scope) argument(of sparql.Aggregate) *argument {
	a := &argument{valued: watch{warmups: s.inherited, patience: patience}}
	blame := func(what, remedy string) {
		cause := of.Name + "(" + s.format(of.Arg) + ") has been given " + what + ", and is unbound wherever it includes that"
		s.watch(of.Pos, cause, remedy).failed, a.check = true, nil
	}
	s.watched = append(s.watched, a)
	switch of.Name {
	case "SUM", "AVG", "VARIANCE", "STDDEV", "MEDIAN", "PERCENTILE":
		sums := of.Name == "SUM" || of.Name == "AVG"
		a.check = func(v xsd.Value) {
			number, duration := v.IsNumeric(), sums && v.Kind() == term.DayTimeDuration
			switch a.numbers, a.durations = a.numbers || number, a.durations || duration; {
			case !number && !duration:
				blame(s.Prefixes.Term(v.Key())+", which is no number", "cast a number that is stored as text with xsd:double(…), or take such rows out with FILTER (isNumeric(…))")
			case a.numbers && a.durations:
				blame("a mix of numbers and durations", "convert one kind to the other, or take it out with FILTER")
			}
		}
	case "GROUP_CONCAT":
		a.check = func(v xsd.Value) {
			if v.Kind() == term.Blank {
				blame("a blank node, which has no text", "take such rows out with FILTER (!isBlank(…))")
			}
		}
	}
	return a
}
