package expr

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"

	"github.com/rdfstream/rsp/internal/diag"
)

// A set of characters is kept as the text between the brackets of a Go class
// that is not negated, so that two sets are united by joining them.

const (
	noCharacter   = `\P{Any}`
	anyCharacter  = `\p{Any}`
	xmlNameStarts = `:A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}\x{2070}-\x{218F}` +
		`\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`
	maxSubtractions = 32
)

// escapeSets has the sets of \d and its kin. In upper case they are the complements.
var escapeSets = map[rune]string{
	'd': `\p{Nd}`,
	's': ` \t\n\r`,
	'w': `\p{L}\p{M}\p{N}\p{S}`,
	'i': xmlNameStarts,
	'c': xmlNameStarts + `\-.0-9\xB7\x{300}-\x{36F}\x{203F}\x{2040}`,
}

// blocks has the first Unicode blocks and those of widely used scripts; Go has no table of them.
var blocks = map[string][2]rune{
	"IsBasicLatin":                {0x0000, 0x007F},
	"IsLatin-1Supplement":         {0x0080, 0x00FF},
	"IsLatinExtended-A":           {0x0100, 0x017F},
	"IsLatinExtended-B":           {0x0180, 0x024F},
	"IsCombiningDiacriticalMarks": {0x0300, 0x036F},
	"IsGreek":                     {0x0370, 0x03FF},
	"IsGreekandCoptic":            {0x0370, 0x03FF},
	"IsCyrillic":                  {0x0400, 0x04FF},
	"IsArmenian":                  {0x0530, 0x058F},
	"IsHebrew":                    {0x0590, 0x05FF},
	"IsArabic":                    {0x0600, 0x06FF},
	"IsDevanagari":                {0x0900, 0x097F},
	"IsBengali":                   {0x0980, 0x09FF},
	"IsThai":                      {0x0E00, 0x0E7F},
	"IsGeneralPunctuation":        {0x2000, 0x206F},
	"IsCurrencySymbols":           {0x20A0, 0x20CF},
	"IsHiragana":                  {0x3040, 0x309F},
	"IsKatakana":                  {0x30A0, 0x30FF},
	"IsCJKUnifiedIdeographs":      {0x4E00, 0x9FFF},
	"IsHangulSyllables":           {0xAC00, 0xD7AF},
}

func runeRange(low, high rune) string { return fmt.Sprintf(`\x{%X}-\x{%X}`, low, high) }

func complement(set string) string { return members("[^"+set+"]", 0) }

// members returns the set that a valid Go class matches.
func members(class string, flags syntax.Flags) string {
	// A class of one letter is parsed as a literal, which two surrogates, that no text holds, prevent.
	re, err := syntax.Parse(class+`|[\x{D800}\x{D802}]`, syntax.Perl|flags)
	switch {
	case err != nil:
		return noCharacter
	case re.Op == syntax.OpAnyChar:
		return anyCharacter
	case re.Op == syntax.OpAnyCharNotNL:
		return runeRange(0, '\n'-1) + runeRange('\n'+1, unicode.MaxRune)
	}
	var set strings.Builder
	for i := 0; i < len(re.Rune); i += 2 {
		set.WriteString(runeRange(re.Rune[i], re.Rune[i+1]))
	}
	return set.String()
}

// property reads the braces after \p or \P.
func (t *translator) property() string {
	opened := t.accept("{")
	name, rest, closed := strings.Cut(t.rest, "}")
	t.rest = rest
	block, isBlock := blocks[name]
	switch {
	case !opened || !closed:
		t.fail(`has a \p without braces`, `write it like \p{Lu}`)
	case isBlock:
		return runeRange(block[0], block[1])
	case unicode.Categories[name] != nil:
		return `\p{` + name + `}`
	default:
		t.fail("has the unsupported category or block "+diag.Quote(name), "use a category such as Lu, or a range of characters")
	}
	return noCharacter
}

// class reads a character class, after its opening bracket, within depth others.
func (t *translator) class(depth int) string {
	negated := t.accept("^")
	set := t.classItems()
	if negated {
		set = complement(set)
	}
	if t.accept("-[") {
		if depth == maxSubtractions {
			t.fail(tooLarge.cause, tooLarge.remedy)
		}
		set = complement(complement(set) + t.class(depth+1))
	}
	if !t.accept("]") {
		t.fail("has a [ that is not closed", `add the ], or write \[ for the character`)
	}
	return set
}

func (t *translator) atClassEnd() bool {
	return t.rest == "" || t.rest[0] == ']' || strings.HasPrefix(t.rest, "-[")
}

func (t *translator) classItems() string {
	if strings.HasPrefix(t.rest, "]") || strings.HasPrefix(t.rest, "-[") {
		t.fail("has an empty character class", `write \] or \[ for the character`)
	}
	var ranges, escapes strings.Builder
	for !t.atClassEnd() {
		low, set := t.classCharacter()
		if set != "" {
			if escapes.WriteString(set); escapes.Len() > maxTranslation {
				t.fail(tooLarge.cause, tooLarge.remedy)
			}
			continue
		}
		ranges.WriteString(runeRange(low, t.rangeEnd(low)))
	}
	if t.fold && ranges.Len() > 0 {
		return members("["+ranges.String()+"]", syntax.FoldCase) + escapes.String()
	}
	return cmp.Or(ranges.String()+escapes.String(), noCharacter)
}

// rangeEnd reads the rest of a range that starts at low, if there is one.
func (t *translator) rangeEnd(low rune) rune {
	if t.atClassEnd() || strings.HasPrefix(t.rest, "-]") || strings.HasPrefix(t.rest, "--[") || t.rest == "-" || !t.accept("-") {
		return low
	}
	high, set := t.classCharacter()
	if set != "" || high < low {
		t.fail("has a range that does not run from a character up to another", `swap its ends, or write \- for a hyphen`)
		return low
	}
	return high
}

func (t *translator) classCharacter() (single rune, set string) {
	switch r := t.next(); r {
	case '\\':
		return t.escape()
	case '[':
		t.fail("has a [ inside a character class", `write \[ for the character, and \p{L} or the like for [:alpha:]`)
		return 0, ""
	default:
		return r, ""
	}
}
