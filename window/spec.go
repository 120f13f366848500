package window

import (
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// A Kind is what a window's extent is measured in.
type Kind uint8

// The kinds of window, each with what it holds at the time t.
const (
	Range      Kind = iota // [t − Range, t − Lag) with a Step; (t − Range, t] without
	Now                    // t alone
	Landmark               // [Start, t)
	Timestamps             // the elements with the last Count distinct timestamps
	Elements               // the last Count elements
	Triples                // the last Count triples of the elements' graphs
	All                    // everything, once, at the end of input
)

// A Side is the end at which a stepped window includes its bound.
type Side uint8

// The sides. With the zero Side, a window is closed on the left.
const (
	Left  Side = iota + 1 // [t − Range, t)
	Right                 // (t − Range, t]
)

// A Spec says when a window is evaluated and what it holds then. RSP-QL's
// [RANGE PT10S STEP PT5S] is Spec{Range: 10 * time.Second, Step: 5 * time.Second}.
type Spec struct {
	Kind Kind
	// Range and Lag say how long before the evaluation a Range window begins and ends.
	Range time.Duration
	Lag   time.Duration
	// Start is where a Landmark window begins.
	Start timestamp.Instant
	// Count is the size of a Timestamps, Elements or Triples window.
	Count int
	// Stride makes an Elements window evaluate at every Stride-th element. 0 means 1.
	Stride int
	// Step makes a Range or Landmark window evaluate at each multiple of it since
	// 1970, shifted by Offset. With no Step, it evaluates at each distinct timestamp.
	Step   time.Duration
	Offset time.Duration
	// Closed is the end of a window with a Step that includes its bound.
	Closed Side
	// ReportEmpty evaluates at every step, even through a gap in the stream.
	ReportEmpty bool
}
