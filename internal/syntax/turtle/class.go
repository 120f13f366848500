package turtle

import (
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/lexical"
)

// Classes of ASCII bytes. A byte of a longer character is in none, so every
// fast loop stops at it.
const (
	boundary   uint8 = 1 << iota // may end the window
	iriByte                      // stands for itself in an IRI
	stringByte                   // stands for itself in every kind of string
	nameByte                     // may stand in a prefix or a blank node label
	localByte                    // stands for itself in a local name
	letter
	digit
	hexDigit
)

var class = classes()

func classes() (table [256]uint8) {
	for c := range rune(utf8.RuneSelf) {
		for set, member := range map[uint8]bool{
			boundary:   strings.ContainsRune(" \t\r\n>", c),
			iriByte:    lexical.IsIRIChar(c),
			stringByte: !strings.ContainsRune("\"'\\\r\n", c),
			nameByte:   lexical.IsNameChar(c) || c == '.',
			localByte:  lexical.IsNameChar(c) || c == '.' || c == ':',
			letter:     lexical.IsNameStart(c),
			digit:      '0' <= c && c <= '9',
			hexDigit:   strings.ContainsRune("0123456789abcdefABCDEF", c),
		} {
			if member {
				table[c] |= set
			}
		}
	}
	return table
}
