// Package row is what pipelines carry: variable bindings with a timestamp.
//
// Records need not have the same keys, so each row points to a [Shape] that
// names its cells. Rows that are made alike share one, and whoever reads rows
// remembers what it worked out for the latest.
package row

import (
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A Row never changes once it has been passed on, so it may be kept.
type Row struct {
	// Shape is nil if there are no cells. A cell with the zero Value is unbound.
	Shape *Shape
	Cells []xsd.Value
	Stamp
}

// A Stamp says when a row is, and where it came from.
type Stamp struct {
	Time timestamp.Instant
	// Unit is what the input's timestamps count if they are integers, and else 0.
	Unit time.Duration
	// Input numbers the input from 1, and is 0 if the row comes from no place in one.
	Line, Column int32
	Input        uint16
	// Partial is set if the row sums up a window that the input did not fill.
	Partial bool
}

// Pos returns the row's place in its input.
func (s Stamp) Pos() diag.Pos { return diag.Pos{Line: int(s.Line), Column: int(s.Column)} }

// Value returns t in the way of the row's own time: as a number of units, or as a date-time.
func (s Stamp) Value(t timestamp.Instant) xsd.Value {
	switch {
	case s.Unit == 0:
		return xsd.DateTime(t.Time())
	case time.Duration(t)%s.Unit == 0:
		return xsd.Integer(int64(time.Duration(t) / s.Unit))
	default:
		return xsd.Divide(xsd.Integer(int64(t)), xsd.Integer(int64(s.Unit)))
	}
}

// Oldest returns the stamp of a row that is made of two.
func Oldest(a, b Stamp) Stamp {
	partial := a.Partial || b.Partial
	if b.Time < a.Time {
		a = b
	}
	a.Partial = partial
	return a
}

// Hidden reports whether a name is one that no program can write, such as that of a message's topic.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") }

// A Shape names the cells of rows. It never changes. The nil Shape has no names.
type Shape struct {
	names []string
	index map[string]int // nil if there are few names
}

// NewShape returns the shape with the given names, which must differ. It keeps the slice.
func NewShape(names ...string) *Shape {
	s := &Shape{names: names}
	if len(names) > 16 {
		s.index = make(map[string]int, len(names))
		for i, name := range names {
			s.index[name] = i
		}
	}
	return s
}

// Names returns the variables, which the caller must not change.
func (s *Shape) Names() []string {
	if s == nil {
		return nil
	}
	return s.names
}

// Index returns a variable's cell, or −1.
func (s *Shape) Index(name string) int {
	if s == nil || s.index == nil {
		return slices.Index(s.Names(), name)
	}
	if i, ok := s.index[name]; ok {
		return i
	}
	return -1
}
