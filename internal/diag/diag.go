// Package diag holds the one shape of every message about a user's input:
// where, what is wrong, and what to do about it.
package diag

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Pos is a place in a text. Both numbers start at 1, and columns count
// characters. The zero Pos is no place.
type Pos struct {
	Line, Column int
}

// Compare orders places as the text does.
func Compare(a, b Pos) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// An Error prints as "file:line:column: cause; remedy", less the parts it lacks.
type Error struct {
	File string
	Pos
	Cause  string
	Remedy string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = strings.TrimPrefix(fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column), ":")
	}
	text := e.Cause
	if place != "" {
		text = place + ": " + text
	}
	if e.Remedy != "" {
		text += "; " + e.Remedy
	}
	return text
}

// Quote returns a piece of input fit for a message: quoted, with control
// characters escaped, and cut if it is long.
func Quote(text string) string {
	const most = 60
	count := 0
	for i := range text {
		if count++; count > most {
			return strconv.Quote(text[:i]) + "…"
		}
	}
	return strconv.Quote(text)
}
