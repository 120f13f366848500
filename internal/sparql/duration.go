package sparql

import (
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

const (
	day           = 24 * time.Hour
	durationForms = "write it as in PT10S, 500ms, 10s, 5m, 2h or 1d"
)

var (
	shortDuration = regexp.MustCompile(`^(\d+(?:\.\d+)?)([a-z]*)$`)
	shortUnits    = map[string]time.Duration{"": time.Millisecond, "ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}

	// isoDuration has a group for years and months, then one for each of isoUnits.
	isoDuration = regexp.MustCompile(`^p((?:\d+y)?(?:\d+m)?)(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+(?:\.\d*)?|\.\d+)s)?)?$`)
	isoUnits    = []time.Duration{day, time.Hour, time.Minute, time.Second}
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
	lower := strings.ToLower(text)
	short, iso := shortDuration.FindStringSubmatch(lower), isoDuration.FindStringSubmatch(lower)
	total := new(big.Rat)
	switch {
	case short != nil && shortUnits[short[2]] != 0:
		addAmount(total, short[1], shortUnits[short[2]])
	case iso != nil && iso[1] != "":
		return fail("counts months or years, which have no fixed length", "count days, as in P30D; minutes come after a T, as in PT1M")
	case iso != nil && lower != "p" && !strings.HasSuffix(lower, "t"):
		for i, unit := range isoUnits {
			addAmount(total, iso[2+i], unit)
		}
	case strings.HasPrefix(text, "-"):
		return fail("is negative", "leave out the sign")
	case len(text) > 1 && isoDuration.MatchString("pt"+lower[1:]) && lower[0] == 'p':
		return fail("lacks the T before hours, minutes and seconds", "write PT"+strings.ToUpper(text[1:]))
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

// addAmount adds a decimal number of units to a total of nanoseconds. An empty amount adds nothing.
func addAmount(total *big.Rat, amount string, unit time.Duration) {
	if n, ok := new(big.Rat).SetString(amount); ok {
		total.Add(total, n.Mul(n, big.NewRat(int64(unit), 1)))
	}
}
