package reconcile

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/timestamp"
)

// A Function loses precision: it puts each value in a bucket. The zero Function leaves all in one.
type Function struct {
	kind functionKind
	// n is Prefix's length, Divisor's power of ten, or the index of a unit of time. stride is how the next differs.
	n, stride int
}

type functionKind uint8

const (
	all functionKind = iota
	elements
	calendar
	prefix
	divisor
)

// units are the functions of time, in UTC. Fraction(n) is a second to n decimal places.
var units = []string{
	"Year", "Month", "Day", "Hour", "Minute", "Second",
	"Fraction(1)", "Fraction(2)", "Fraction(3)", "Fraction(4)", "Fraction(5)", "Fraction(6)", "Fraction(7)", "Fraction(8)", "Fraction(9)",
}

const (
	year = iota
	month
	day
	hour
	minute
	second
)

var (
	byYear    = Function{calendar, year, 1}
	listing   = Function{kind: elements}
	narrowing = regexp.MustCompile(`^(prefix|divisor)\((\d{1,4})(?:,(\d{1,4}))?\)$`)
)

func (f Function) String() string {
	switch f.kind {
	case elements:
		return "Elements"
	case calendar:
		return units[f.n]
	case prefix:
		return fmt.Sprintf("Prefix(%d)", f.n)
	case divisor:
		return fmt.Sprintf("Divisor(%d)", f.n)
	default:
		return "All"
	}
}

// ParseNarrowing reads Prefix(n) or Divisor(n), either with a stride after a comma.
func ParseNarrowing(text string) (Function, error) {
	match := narrowing.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if match == nil {
		return Function{}, &diag.Error{Cause: diag.Quote(text) + " is no way to narrow", Remedy: "write Prefix(n) for strings or Divisor(n) for integers, with a stride as in Divisor(6,2)"}
	}
	f := Function{kind: map[string]functionKind{"prefix": prefix, "divisor": divisor}[match[1]], stride: 1}
	if f.n, _ = strconv.Atoi(match[2]); match[3] != "" { // they have a few digits
		f.stride, _ = strconv.Atoi(match[3])
	}
	switch {
	case f.stride == 0:
		return f, &diag.Error{Cause: "a stride of 0 would never narrow", Remedy: "give 1 or more"}
	case f.kind == prefix && f.n == 0:
		return f, &diag.Error{Cause: "a prefix of no characters tells nothing apart", Remedy: "start at Prefix(1) or more"}
	case f.kind == divisor && f.n > 1000:
		return f, &diag.Error{Cause: "10 to that power passes the limit of 1,000 digits", Remedy: "Divisor(6) divides by a million"}
	}
	return f, nil
}

func parseFunction(text string) (Function, error) {
	if at := slices.IndexFunc(units, func(unit string) bool { return strings.EqualFold(unit, text) }); at >= 0 {
		return Function{calendar, at, 1}, nil
	}
	for _, f := range []Function{{}, listing} {
		if strings.EqualFold(f.String(), text) {
			return f, nil
		}
	}
	f, err := ParseNarrowing(text)
	if err != nil {
		return f, &diag.Error{Cause: diag.Quote(text) + " is no function", Remedy: "use All, Elements, " + strings.Join(units[:second+1], ", ") + ", Fraction(1) to Fraction(9), Prefix(n) or Divisor(n)"}
	}
	return f, nil
}

// takes returns the type of the values that it divides, or 0.
func (f Function) takes() valueType {
	return map[functionKind]valueType{calendar: times, prefix: texts, divisor: integers}[f.kind]
}

// bucket returns that of a value of the right type. hi is the first value past it, or empty if there is none.
func (f Function) bucket(k key) (lo, hi key) {
	switch f.kind {
	case calendar:
		from, until := period(f.n, k.time())
		return timeKey(from), timeKey(until)
	case divisor:
		size := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(f.n)), nil)
		from := new(big.Int).Div(k.integer(), size) // which rounds down, for a negative number too
		from.Mul(from, size)
		return integerKey(from), integerKey(size.Add(size, from))
	default:
		return prefixBucket(k, f.n)
	}
}

// prefixBucket leaves a text that is shorter than the prefix in a bucket by itself.
func prefixBucket(k key, length int) (lo, hi key) {
	end := 1
	for range length {
		if end == len(k) {
			return k, k + "\x00"
		}
		_, size := utf8.DecodeRuneInString(string(k[end:]))
		end += size
	}
	stem := []rune(strings.TrimRight(string(k[1:end]), string(utf8.MaxRune)))
	if len(stem) == 0 {
		return k[:end], ""
	}
	last := &stem[len(stem)-1]
	for *last++; !utf8.ValidRune(*last); {
		*last++
	}
	return k[:end], textKey(string(stem))
}

func period(unit int, at timestamp.Instant) (from, until timestamp.Instant) {
	t := at.Time()
	if unit <= month {
		start := time.Date(t.Year(), []time.Month{time.January, t.Month()}[unit], 1, 0, 0, 0, 0, time.UTC)
		return instant(start), instant(start.AddDate(1-unit, unit, 0))
	}
	length := []time.Duration{day: 24 * time.Hour, hour: time.Hour, minute: time.Minute, second: time.Second}[min(unit, second)]
	for range unit - second {
		length /= 10
	}
	start := t.Truncate(length)
	return instant(start), instant(start.Add(length))
}

// finer returns the function for the buckets of this one, or reports that they hold one value each.
func (f Function) finer() (_ Function, ok bool) {
	switch ok = true; f.kind {
	case calendar:
		f.n, ok = f.n+1, f.n+1 < len(units)
	case prefix:
		f.n += f.stride
	default:
		f.n, ok = max(0, f.n-f.stride), f.n > 0
	}
	return f, ok
}

// dividing returns the coarsest function that is sure to tell two values of one type apart.
func dividing(least, most key) Function {
	if least.valueType() == integers {
		return Function{divisor, len(new(big.Int).Sub(most.integer(), least.integer()).String()) - 1, 1}
	}
	a, b, common := []rune(least.String()), []rune(most.String()), 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	return Function{prefix, common + 1, 1}
}
