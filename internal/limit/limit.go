// Package limit holds the limits on input that a user can raise. They lie far above real use, and keep a damaged
// or hostile document from taking all memory or stack. They hold for the whole process, and change only before anything is read.
package limit

import (
	"strconv"
	"strings"
)

// A Limit prints as the words that name it in a message.
type Limit struct {
	Max int
	// Flag sets it, up to Ceiling.
	Flag    string
	Ceiling int
	Bytes   bool
}

// The limits. docs/limits.md says what each covers.
var (
	Term    = Limit{Max: 64 << 20, Flag: "max-term", Ceiling: 1 << 30, Bytes: true}
	Element = Limit{Max: 128 << 20, Flag: "max-element", Ceiling: 1 << 30, Bytes: true}
	Record  = Limit{Max: 16 << 20, Flag: "max-record", Ceiling: 1 << 30, Bytes: true}
	Nesting = Limit{Max: 1000, Flag: "max-nesting", Ceiling: 5000} // the JSON decoder has its own of 10,000
)

func (l Limit) String() string {
	if l.Bytes {
		return "the limit of " + ShowSize(int64(l.Max)) + " (--" + l.Flag + ")"
	}
	return "the limit of " + strconv.Itoa(l.Max) + " (--" + l.Flag + ")"
}

// ShowSize writes a number of bytes for people to read.
func ShowSize(bytes int64) string {
	value, unit := float64(bytes), "bytes"
	for _, next := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value >= 1024 {
			value, unit = value/1024, next
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + unit
}
