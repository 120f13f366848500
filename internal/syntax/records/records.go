// Package records reads JSON and CSV as rows. Keys and headings become variables,
// and values become terms, as docs/records.md sets out. Rows get no time here.
package records

import (
	"fmt"
	"math"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

// Options say how to read an input. The zero Options keep everything and stop at the first fault.
type Options struct {
	// File names the input in messages.
	File string
	// Keep is asked once about each variable, before the first record that has it is
	// yielded. A variable that it refuses gets no cell. If it is nil, all are kept.
	Keep func(variable string) bool
	// Named lists the variables that the program mentions.
	Named []string
	// Stored says that reading never waits for a writer, so that CSV may be read ahead to settle a doubt.
	Stored bool
	// Zone, if not nil, gives its offset to each date-time that has none.
	Zone *time.Location
	// Skip, if not nil, takes each malformed record, and reading goes on if there is
	// a safe place to resume. The text is valid during the call.
	Skip func(reason *diag.Error, text []byte) error
	// Warn, if not nil, is told of what may have been read otherwise than it was meant.
	Warn func(*diag.Error)
}

const (
	maxKeys   = 1 << 16 // different ones in an input
	maxKey    = 1 << 10 // bytes, with those of the keys around it
	maxNumber = 1000    // characters
)

// A fault is an error that has yet to be given its place.
type fault struct {
	cause, remedy string
	// fatal is set if the next record would fare no better.
	fatal bool
}

func (f *fault) Error() string { return f.cause }

func faultf(remedy, cause string, args ...any) *fault {
	return &fault{cause: fmt.Sprintf(cause, args...), remedy: remedy}
}

func (f *fault) final() *fault {
	f.fatal = true
	return f
}

func (o *Options) place(f *fault, at diag.Pos) *diag.Error {
	return &diag.Error{File: o.File, Pos: at, Cause: f.cause, Remedy: f.remedy}
}

// refuse returns nil if the record has been skipped.
func (o *Options) refuse(f *fault, at diag.Pos, text []byte) error {
	if o.Skip == nil || f.fatal {
		return o.place(f, at)
	}
	return o.Skip(o.place(f, at), text)
}

func (o *Options) warn(f *fault, at diag.Pos) {
	if o.Warn != nil {
		o.Warn(o.place(f, at))
	}
}

func narrow(n int) int32 { return int32(min(n, math.MaxInt32)) }

func notUTF8(b byte) *fault {
	return faultf("save the file as UTF-8, or convert it, as with iconv -f WINDOWS-1252 -t UTF-8", `the byte \x%02X is not UTF-8`, b)
}
