package timestamp

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/lexical"
)

// A unit is a number of calendar months, or else of seconds. Whole days of a
// unit of a day or more are calendar days.
type unit struct {
	property, individual string // its names in OWL-Time
	months, seconds      int64
}

const secondsPerDay = 24 * 3600

// units is in the order in which a duration writes them.
var units = []unit{
	{"years", "unitYear", 12, 0},
	{"months", "unitMonth", 1, 0},
	{"weeks", "unitWeek", 0, 7 * secondsPerDay},
	{"days", "unitDay", 0, secondsPerDay},
	{"hours", "unitHour", 0, 3600},
	{"minutes", "unitMinute", 0, 60},
	{"seconds", "unitSecond", 0, 1},
}

const writeDuration = "write a duration such as PT1H30M or P2D"

var (
	// missingT finds where a T belongs. P5M30S has no match, since its M could be months or minutes.
	missingT      = regexp.MustCompile(`^(P(?:[\dYMW]*[DW])?)(\d+H.*|[\d.]+S)$`)
	amountPattern = regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?$`)
)

// A duration is calendar months, then calendar days, then exact time.
type duration struct {
	months, days int
	exact        time.Duration
	slip         string
}

func parseDuration(text string) (duration, error) {
	var d duration
	clean := strings.Trim(text, spaces)
	if clean != text {
		d.slip = slipSpaces
	}
	if strings.HasPrefix(clean, "-P") {
		return d, malformed(text, "is a negative duration", "let the interval begin at its earlier bound")
	}
	if parts := missingT.FindStringSubmatch(clean); parts != nil {
		clean, d.slip = parts[1]+"T"+parts[2], cmp.Or(d.slip, slipNoT)
	}
	var written lexical.Duration
	if !written.Scan(clean) {
		return d, malformed(text, "is not a valid duration", writeDuration)
	}
	if written.Weeks != "" {
		d.slip = cmp.Or(d.slip, slipWeeks)
	}
	for i, amount := range [...]string{written.Years, written.Months, written.Weeks, written.Days, written.Hours, written.Minutes, written.Seconds} {
		if amount == "" {
			continue
		}
		if err := d.add(amount, units[i]); err != nil {
			return d, err
		}
	}
	return d, nil
}

// add lengthens d by a decimal number of units.
func (d *duration) add(amount string, u unit) error {
	const (
		mostDigits = 100
		mostYears  = 290 // within a time.Duration
	)
	tooLong := func() error {
		return malformed(amount, u.property+" is beyond the limit of 290 years and 100 digits for a duration", "correct the duration")
	}
	if len(amount) > mostDigits {
		return tooLong()
	}
	if !amountPattern.MatchString(amount) {
		return malformed(amount, "is not a valid number of "+u.property, "write a number that is not negative")
	}
	n, _ := new(big.Rat).SetString(amount)
	if u.months > 0 {
		switch n.Mul(n, big.NewRat(u.months, 1)); {
		case n.Cmp(big.NewRat(mostYears*12, 1)) > 0:
			return tooLong()
		case !n.IsInt():
			return malformed(amount, u.property+" is not a whole number of months, so it has no one length", "give the duration in days")
		}
		d.months += int(n.Num().Int64())
		return nil
	}
	n.Mul(n, big.NewRat(u.seconds*1e9, 1))
	if n.Cmp(big.NewRat(mostYears*366*secondsPerDay*1e9-int64(d.exact), 1)) > 0 {
		return tooLong()
	}
	if !n.IsInt() {
		d.slip = cmp.Or(d.slip, slipPrecision)
	}
	length := time.Duration(new(big.Int).Quo(n.Num(), n.Denom()).Int64())
	if u.seconds >= secondsPerDay {
		d.days += int(length / (24 * time.Hour))
		length %= 24 * time.Hour
	}
	d.exact += length
	return nil
}

// after returns the time d after begin, on zone's calendar. A month after 31
// January is the last day of February, as in XML Schema.
func (d duration) after(begin Instant, zone *time.Location) (end time.Time, slip string) {
	end = begin.Time()
	if d.months > 0 || d.days > 0 {
		local := end.In(zone)
		year, month, day := local.Date()
		month += time.Month(d.months)
		day = min(day, daysIn(year, month)) + d.days
		wall := time.Date(year, month, day, local.Hour(), local.Minute(), local.Second(), 0, time.UTC)
		var seconds int64
		seconds, slip = fromWall(wall.Unix(), zone)
		end = time.Unix(seconds, int64(local.Nanosecond())).UTC()
	}
	return end.Add(d.exact), slip
}
