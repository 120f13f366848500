package network

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// RecordTime returns what the input's first TIMESTAMP BY makes of a record, without pushing it.
func (in *Input) RecordTime(r row.Row) (timestamp.Instant, bool) {
	for _, timer := range in.timers {
		if timer.Text != "" {
			reading, reason := timer.Read(r, in.parser())
			return reading.End, reason == nil
		}
	}
	return 0, false
}

func (in *Input) parser() timestamp.Parser {
	return timestamp.Parser{Zone: in.Zone, Unit: cmp.Or(in.Unit, time.Millisecond)}
}

func (in *Input) stamp(track int, r *row.Row) *diag.Error {
	if in.timers[track].Text == "" {
		if !in.Arrival {
			r.Time, r.Unit = timestamp.Instant(in.position*int64(time.Millisecond)), time.Millisecond
		}
		return nil
	}
	parser := in.parser()
	reading, reason := in.timers[track].Read(*r, parser)
	if r.Time, r.Unit = reading.End, 0; reading.Integer {
		r.Unit = parser.Unit
	}
	if reading.Slip != "" {
		in.warn(reading.Slip, r, fmt.Sprintf("read the time as %s: %s", r.Time, reading.Slip), "others like it are read in the same way")
	}
	if reading.Integer && in.Unit == 0 && framing.LooksLikeSeconds(r.Time) && !slices.Contains(in.warned, "seconds") {
		in.warn("seconds", r, fmt.Sprintf("the time is read as milliseconds, which is %s, but looks like seconds", r.Time), "if it is, pass --time-unit s")
	}
	if reading.Integer && in.Unit == 0 && in.Elements == 0 {
		if like := dateLike(r.Time); like != "" {
			in.warn("date", r, fmt.Sprintf("the time is read as milliseconds, which is %s, but looks like %s", r.Time, like),
				"if it is, save the column as YYYY-MM-DD hh:mm:ss; if not, pass --time-unit ms")
		}
	}
	return reason
}

// dateLike says what a number that has been read as milliseconds is, if it is a date from 1990 to 2049 in disguise.
func dateLike(t timestamp.Instant) string {
	count := time.Duration(t).Milliseconds()
	if 32_874 <= count && count < 54_789 {
		return "a spreadsheet's count of days"
	}
	digits := strconv.FormatInt(count, 10)
	for _, layout := range []string{"20060102", "200601021504"} {
		if date, err := time.Parse(layout, digits); err == nil && 1990 <= date.Year() && date.Year() < 2050 {
			return "the digits of a date"
		}
	}
	return ""
}

func (in *Input) warn(kind string, r *row.Row, cause, remedy string) {
	if slices.Contains(in.warned, kind) {
		return
	}
	if in.warned = append(in.warned, kind); in.Warn != nil {
		in.Warn(&diag.Error{Pos: r.Pos(), Cause: cause, Remedy: remedy})
	}
}
