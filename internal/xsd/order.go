package xsd

import (
	"cmp"
	"math"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// A class is a run of the total order whose members are compared by value.
type class uint8

const (
	unbound class = iota
	blanks
	iris
	numbers
	dateTimes
	dates
	times
	durations
	booleans
	texts
	others
)

var classes = [...]class{
	term.None:              unbound,
	term.Blank:             blanks,
	term.IRI:               iris,
	term.Integer:           numbers,
	term.Decimal:           numbers,
	term.Float:             numbers,
	term.Double:            numbers,
	term.DateTime:          dateTimes,
	term.Date:              dates,
	term.Time:              times,
	term.Duration:          durations,
	term.DayTimeDuration:   durations,
	term.YearMonthDuration: durations,
	term.Boolean:           booleans,
	term.String:            texts,
	term.LangString:        texts,
	term.Typed:             others,
}

// Order is the total order of terms: it is 0 only for the same term, and
// otherwise agrees with [OrderByValue].
func Order(a, b Value) int {
	if order := OrderByValue(a, b); order != 0 {
		return order
	}
	return compareKeys(a, b)
}

// OrderByValue is the preorder of ORDER BY, in which different spellings of one
// value tie. Whenever [Compare] says Less or Greater, it agrees.
func OrderByValue(a, b Value) int {
	class := classes[a.kind]
	if other := classes[b.kind]; class != other {
		return cmp.Compare(class, other)
	}
	switch class {
	case numbers:
		return orderNumbers(a, b)
	case dateTimes, dates, times:
		return a.span().compare(b.span())
	case durations:
		return a.duration().order(b.duration())
	case booleans:
		return cmp.Compare(a.n, b.n)
	case texts:
		return cmp.Or(strings.Compare(a.Text(), b.Text()), strings.Compare(a.Language(), b.Language()))
	default:
		return strings.Compare(a.text, b.text)
	}
}

// Rank is a summary of v that settles most comparisons: if the ranks of two
// values differ, [Order] agrees with them.
func (v Value) Rank() uint64 {
	class, place := classes[v.kind], 0.0
	switch class {
	case numbers:
		if place = v.Float64(); math.IsNaN(place) {
			place = math.Inf(1)
		}
	case dateTimes, dates, times:
		place = float64(v.n) + float64(v.nanos)/nanosPerSecond
	}
	const classBits, sign = 4, 1 << 63
	bits := math.Float64bits(place) | sign // which also makes the two zeros one
	if place < 0 {
		bits = ^bits
	}
	return uint64(class)<<(64-classBits) | bits>>classBits
}

// orderNumbers compares exact values, with NaN last. Promoting them, as Compare
// does, would make one double tie with two different decimals.
func orderNumbers(a, b Value) int {
	if a.kind < term.Float && b.kind < term.Float {
		return compareDecimals(a, b)
	}
	// Rounding keeps order, so only a tie needs a closer look. cmp.Compare puts NaN first.
	order := cmp.Compare(-b.Float64(), -a.Float64())
	switch {
	case order != 0 || a.isFloating() && b.isFloating():
		return order
	case !a.IsFinite():
		return cmp.Compare(a.float(), 0)
	case !b.IsFinite():
		return cmp.Compare(0, b.float())
	default:
		return a.Rat().Cmp(b.Rat())
	}
}
