// Package pace says how long to wait before each element of a stream that is
// being played back. It reads no clock of its own.
package pace

import (
	"math"
	"time"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Pacer spaces elements by their times or at a fixed rate. Each is due at an
// offset from the first, so that delays do not add up.
type Pacer struct {
	// Speed is how much event time passes in a unit of real time. It may be infinite.
	Speed float64
	// Rate, if positive, is the number of elements a second, and Speed does not count.
	Rate  float64
	Now   func() time.Time
	Sleep func(time.Duration)

	count     int
	start     time.Time
	predicate term.Key
	first     timestamp.Instant
}

// Wait returns when an element is due. By Speed, only the first element's
// predicate keeps time: an element with another, like a late one, is due at once.
func (p *Pacer) Wait(e *framing.Element) {
	if p.count == 0 {
		p.start, p.predicate, p.first = p.Now(), e.Predicate, e.Time.End
	}
	var offset float64
	if p.Rate > 0 {
		offset = float64(p.count) * float64(time.Second) / p.Rate
	} else if e.Predicate == p.predicate {
		offset = float64(e.Time.End.Time().Sub(p.first.Time())) / p.Speed
	}
	p.count++
	const longest = math.MaxInt64 / 2
	if wait := time.Duration(min(max(offset, 0), longest)) - p.Now().Sub(p.start); wait > 0 {
		p.Sleep(wait)
	}
}
