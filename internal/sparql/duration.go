package sparql

import (
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
)

const (
	day           = 24 * time.Hour
	durationForms = "write it as in PT10S, 500ms, 10s, 5m, 2h or 1d"
)

var (
	shortDuration = regexp.MustCompile(`^(\d+(?:\.\d+)?)([a-z]*)$`)
	shortUnits    = map[string]time.Duration{"": time.Millisecond, "ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}
)

// ParseDuration reads an xsd:dayTimeDuration such as PT10S, a number with one of
// the units ms, s, m, h and d, or a bare number of milliseconds. Letters take
// either case. The result may be zero but is never negative. An error is a
// [*diag.Error] with no place.
func ParseDuration(text string) (time.Duration, error) {
	d, err := parseDuration(text)
	if err != nil {
		return 0, err
	}
	return d, nil
}

func parseDuration(text string) (time.Duration, *diag.Error) {
	const maxLength = 64
	fail := func(fault, remedy string) (time.Duration, *diag.Error) {
		return 0, &diag.Error{Cause: diag.Quote(text) + " " + fault, Remedy: remedy}
	}
	if len(text) > maxLength {
		return fail("is longer than the limit of 64 characters for a duration", durationForms)
	}
	upper := strings.ToUpper(text)
	short := shortDuration.FindStringSubmatch(strings.ToLower(text))
	var iso lexical.Duration
	isISO := iso.Scan(upper) && iso.Weeks == ""
	total := new(big.Rat)
	switch {
	case short != nil && shortUnits[short[2]] != 0:
		addAmount(total, short[1], shortUnits[short[2]])
	case strings.HasPrefix(text, "-"):
		return fail("is negative", "leave out the sign")
	case isISO && iso.Years+iso.Months != "":
		return fail("counts months or years, which have no fixed length", "count days, as in P30D; minutes come after a T, as in PT1M")
	case isISO:
		addAmount(total, iso.Days, day)
		addAmount(total, iso.Hours, time.Hour)
		addAmount(total, iso.Minutes, time.Minute)
		addAmount(total, iso.Seconds, time.Second)
	case lacksT(upper):
		return fail("lacks the T before hours, minutes and seconds", "write PT"+upper[1:])
	default:
		return fail("is not a duration", durationForms)
	}
	switch {
	case !total.IsInt():
		return fail("is finer than the limit of one nanosecond", "round it")
	case !total.Num().IsInt64():
		return fail("is longer than the limit of 292 years", "use a shorter duration")
	}
	return time.Duration(total.Num().Int64()), nil
}

// lacksT reports whether text would be a duration with a T after its P.
func lacksT(text string) bool {
	clock, hasP := strings.CutPrefix(text, "P")
	return hasP && new(lexical.Duration).Scan("PT"+clock)
}

// addAmount adds a decimal number of units to a total of nanoseconds. An empty amount adds nothing.
func addAmount(total *big.Rat, amount string, unit time.Duration) {
	if n, ok := new(big.Rat).SetString(amount); ok {
		total.Add(total, n.Mul(n, big.NewRat(int64(unit), 1)))
	}
}
