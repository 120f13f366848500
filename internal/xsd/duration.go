package xsd

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

// The limits of a duration exceed the distance between any two dates, and
// leave room in a machine word for sums.
const (
	maxMonths  = 100_000_000_000
	maxSeconds = 100_000_000_000_000_000
)

// A duration is months and seconds. A Value has room for one of the two, so
// one of the kind Duration is always keyed, and is read again on each use.
type duration struct {
	months int64
	span
}

func (v Value) isDuration() bool { return v.kind >= term.Duration }

// isOrderedDuration reports whether v is one of the durations that have a single unit.
func (v Value) isOrderedDuration() bool { return v.kind > term.Duration }

func (v Value) duration() duration {
	switch v.kind {
	case term.DayTimeDuration:
		return duration{span: v.span()}
	case term.YearMonthDuration:
		return duration{months: v.n}
	default:
		d, _ := parseDuration(term.Duration, v.text[1:])
		return d
	}
}

// value returns the part of d that kind keeps.
func (d duration) value(kind term.Tag) Value {
	size := d
	if d.isNegative() {
		size = d.negated()
	}
	switch {
	case size.isNegative() || size.months > maxMonths || size.seconds > maxSeconds:
		return Value{}
	case kind == term.DayTimeDuration:
		return Value{n: d.seconds, details: details{kind: kind, nanos: d.nanos}}
	case kind == term.YearMonthDuration:
		return newValue(kind, d.months, 0)
	default:
		return Value{text: string(d.append([]byte{byte(kind)}, kind)), details: details{kind: kind, keyed: true}}
	}
}

func (d duration) isNegative() bool { return d.months < 0 || d.seconds < 0 }

func (d duration) negated() duration { return duration{-d.months, d.span.negated()} }

// after returns t plus d. A day that the new month lacks becomes its last.
func (d duration) after(t time.Time) time.Time {
	if d.months != 0 {
		year, month, day := t.Date()
		first := time.Date(year, month+time.Month(d.months), 1, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
		t = first.AddDate(0, 0, min(day, daysIn(first.Year(), first.Month()))-1)
	}
	return time.Unix(t.Unix()+d.seconds, int64(t.Nanosecond())+int64(d.nanos)).UTC()
}

// referenceDates are the four from which XML Schema measures durations to compare them.
var referenceDates = [...]time.Time{
	time.Date(1696, time.September, 1, 0, 0, 0, 0, time.UTC),
	time.Date(1697, time.February, 1, 0, 0, 0, 0, time.UTC),
	time.Date(1903, time.March, 1, 0, 0, 0, 0, time.UTC),
	time.Date(1903, time.July, 1, 0, 0, 0, 0, time.UTC),
}

// order is a total order of durations that extends the partial one of relate.
func (d duration) order(e duration) int {
	if d.months == e.months {
		return d.compare(e.span)
	}
	return cmp.Or(d.after(referenceDates[0]).Compare(e.after(referenceDates[0])), cmp.Compare(d.months, e.months))
}

// relate compares two durations, unless the answer depends on the lengths of months.
func (d duration) relate(e duration) Relation {
	order := d.order(e)
	if d.months != e.months {
		for _, date := range referenceDates {
			if d.after(date).Compare(e.after(date)) != order {
				return Incomparable
			}
		}
	}
	return relation(order)
}

func addDurations(a, b Value) Value {
	kind := a.kind
	if b.kind != kind {
		kind = term.Duration
	}
	d, e := a.duration(), b.duration()
	return duration{d.months + e.months, d.plus(e.span)}.value(kind)
}

// durationAmount returns the seconds of a dayTimeDuration, or the months of a yearMonthDuration.
func (v Value) durationAmount() Value {
	return addDecimals(term.Decimal, Integer(v.n), newValue(term.Decimal, int64(v.nanos), nanoDigits))
}

// durationOfRat rounds an amount to nanoseconds or to months, halves toward positive infinity.
func durationOfRat(kind term.Tag, amount *big.Rat) Value {
	steps := big.NewInt(1)
	if kind == term.DayTimeDuration {
		steps.SetInt64(nanosPerSecond)
	}
	rounded := new(big.Rat).SetInt(steps)
	rounded.Mul(rounded, amount).Add(rounded, big.NewRat(1, 2))
	whole := new(big.Int).Div(rounded.Num(), rounded.Denom())
	whole, nanos := whole.DivMod(whole, steps, new(big.Int))
	switch {
	case whole.BitLen() > 62:
		return Value{}
	case kind == term.DayTimeDuration:
		return duration{span: span{whole.Int64(), int32(nanos.Int64())}}.value(kind)
	default:
		return duration{months: whole.Int64()}.value(kind)
	}
}

func multiplyDuration(d, factor Value) Value {
	if !factor.IsFinite() {
		return Value{}
	}
	amount := d.durationAmount().Rat()
	return durationOfRat(d.kind, amount.Mul(amount, factor.toDecimal().Rat()))
}

func divideDuration(d, divisor Value) Value {
	switch nonzero, _ := divisor.Truth(); {
	case divisor.kind == d.kind:
		return divideDecimals(d.durationAmount(), divisor.durationAmount())
	case !divisor.IsNumeric() || !nonzero:
		return Value{}
	case !divisor.IsFinite():
		return duration{}.value(d.kind)
	default:
		amount := d.durationAmount().Rat()
		return durationOfRat(d.kind, amount.Quo(amount, divisor.toDecimal().Rat()))
	}
}

// A unit is a field of a duration's lexical form, with its size in months or seconds.
type unit struct {
	letter byte
	size   int64
}

var (
	monthUnits = []unit{{'Y', 12}, {'M', 1}}
	dayUnits   = []unit{{'D', secondsPerDay}}
	clockUnits = []unit{{'H', 3600}, {'M', 60}, {'S', 1}}
)

func parseDuration(kind term.Tag, text string) (d duration, ok bool) {
	var written lexical.Duration
	ok = written.Scan(text)
	hasMonths := written.Years != "" || written.Months != ""
	hasSeconds := written.Days != "" || written.Hours != "" || written.Minutes != "" || written.Seconds != ""
	if !ok || written.Weeks != "" || kind == term.DayTimeDuration && hasMonths || kind == term.YearMonthDuration && hasSeconds {
		return duration{}, false
	}
	amount := func(digits string, size int64) int64 {
		if digits == "" {
			return 0
		}
		digits = strings.TrimLeft(digits, "0")
		n := accumulate(0, digits)
		ok = ok && len(digits) <= wordDigits && n <= maxSeconds/size
		return n * size
	}
	seconds, fraction, _ := strings.Cut(written.Seconds, ".")
	d.months = amount(written.Years, 12) + amount(written.Months, 1)
	d.seconds = amount(written.Days, secondsPerDay) + amount(written.Hours, 3600) + amount(written.Minutes, 60) + amount(seconds, 1)
	d.nanos = nanosOf(fraction)
	if written.Negative {
		d = d.negated()
	}
	return d, ok
}

func (d duration) append(dst []byte, kind term.Tag) []byte {
	switch {
	case d == duration{} && kind == term.YearMonthDuration:
		return append(dst, "P0M"...)
	case d == duration{}:
		return append(dst, "PT0S"...)
	case d.isNegative():
		dst, d = append(dst, '-'), d.negated()
	}
	dst = appendAmount(append(dst, 'P'), span{seconds: d.months}, monthUnits)
	dst = appendAmount(dst, span{seconds: d.seconds}, dayUnits)
	if clock := (span{d.seconds % secondsPerDay, d.nanos}); clock != (span{}) {
		dst = appendAmount(append(dst, 'T'), clock, clockUnits)
	}
	return dst
}

func appendAmount(dst []byte, amount span, units []unit) []byte {
	for _, u := range units {
		n, nanos := amount.seconds/u.size, int64(0)
		if amount.seconds %= u.size; u.letter == 'S' {
			nanos = int64(amount.nanos)
		}
		if n != 0 || nanos != 0 {
			dst = append(appendFraction(strconv.AppendInt(dst, n, 10), nanos, nanosPerSecond), u.letter)
		}
	}
	return dst
}
