package xsd

import "cmp"

const (
	nanosPerSecond = 1_000_000_000
	nanoDigits     = 9
)

// A span is a number of seconds, to the nanosecond.
type span struct {
	seconds int64 // rounded down
	nanos   int32 // from 0 to 999,999,999
}

// span returns the seconds of a moment or a dayTimeDuration.
func (v Value) span() span { return span{v.n, v.nanos} }

// nanosOf reads the digits after a point, as far as the nanoseconds.
func nanosOf(fraction string) int32 {
	fraction = fraction[:min(len(fraction), nanoDigits)]
	return int32(accumulate(0, fraction) * powersOfTen[nanoDigits-len(fraction)])
}

func (s span) plus(t span) span {
	nanos := s.nanos + t.nanos
	return span{s.seconds + t.seconds + int64(nanos/nanosPerSecond), nanos % nanosPerSecond}
}

func (s span) negated() span {
	if s.nanos == 0 {
		return span{seconds: -s.seconds}
	}
	return span{-s.seconds - 1, nanosPerSecond - s.nanos}
}

func (s span) compare(t span) int {
	if s.seconds != t.seconds {
		return cmp.Compare(s.seconds, t.seconds)
	}
	return cmp.Compare(s.nanos, t.nanos)
}
