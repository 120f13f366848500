package slide

import (
	"fmt"
	"strings"
	"time"
)

// String says in words when the window is evaluated and what it holds.
func (s Spec) String() string {
	when := "at each timestamp"
	switch {
	case s.Stepped():
		if when = "every " + short(s.Step); s.Offset != 0 {
			when += " with offset " + short(s.Offset)
		}
		if s.ReportEmpty {
			when += ", even if empty"
		}
	case s.Kind == Elements:
		when = fmt.Sprintf("every %d elements", max(1, s.Stride))
	case s.Kind == All:
		when = "at the end of input"
	}
	return s.extent() + ", " + strings.Replace(when, "every 1 elements", "at each element", 1)
}

func (s Spec) extent() string {
	open, shut, end := "[", ")", "t"
	if s.shift() > 0 {
		open, shut = "(", "]"
	}
	if s.Lag > 0 {
		end += " − " + short(s.Lag)
	}
	switch s.Kind {
	case Range:
		return open + "t − " + short(s.Range) + ", " + end + shut
	case Landmark:
		return "[" + s.Start.String() + ", t" + shut
	case Now:
		return "t alone"
	case All:
		return "everything"
	default:
		return fmt.Sprintf("the last %d %s", s.Count, [...]string{Timestamps: "timestamps", Elements: "elements", Triples: "triples"}[s.Kind])
	}
}

// short writes 1h for 1h0m0s.
func short(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
