package slide

import (
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// A Kind is what a window's extent is measured in.
type Kind uint8

// The kinds of window.
const (
	Range Kind = iota
	Now
	Landmark
	Timestamps
	Elements
	Triples
	All
)

// A Side is the end at which a stepped window includes its bound.
type Side uint8

// The sides. Unless a window says which, it is closed on the left.
const (
	Unspecified Side = iota
	Left
	Right
)

// A Spec has the fields of window.Spec, which documents them and converts to it.
type Spec struct {
	Kind        Kind
	Range       time.Duration
	Lag         time.Duration
	Start       timestamp.Instant
	Count       int
	Stride      int
	Step        time.Duration
	Offset      time.Duration
	Closed      Side
	ReportEmpty bool
}
