package expr

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
)

// compileXPath compiles a regular expression in XPath's syntax. The cause of a
// mistake continues a sentence whose subject is the expression.
func compileXPath(source, flags string) (*regexp.Regexp, *mistake) {
	if strings.Trim(flags, "smixq") != "" {
		return nil, &mistake{"has the flags " + diag.Quote(flags), "use only s, m, i, x and q"}
	}
	t := translator{rest: source, fold: strings.Contains(flags, "i"), dotAll: strings.Contains(flags, "s")}
	if strings.Contains(flags, "m") {
		t.out.WriteString("(?m)")
	}
	if strings.Contains(flags, "q") {
		t.literal(source)
	} else {
		if strings.Contains(flags, "x") {
			t.rest = withoutSpace(source)
		}
		t.translate()
	}
	if t.problem != nil {
		return nil, t.problem
	}
	re, err := regexp.Compile(t.out.String())
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, explain(bad.Code)
	}
	return re, nil
}

func explain(code syntax.ErrorCode) *mistake {
	switch code {
	case syntax.ErrInvalidRepeatSize:
		return &mistake{"has a count that runs backwards or passes the limit of 1000 repeats", "correct the count, or use + or *"}
	case syntax.ErrLarge, syntax.ErrNestingDepth:
		return tooLarge
	default:
		return &mistake{"is not valid: " + string(code), `put a \ before a character that is meant literally`}
	}
}

var tooLarge = &mistake{"passes the limit of size or nesting", "split it into simpler ones"}

// withoutSpace removes the white space outside character classes.
func withoutSpace(source string) string {
	depth, escaped := 0, false
	return strings.Map(func(r rune) rune {
		switch {
		case depth == 0 && strings.ContainsRune(" \t\r\n", r):
			return -1
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '[':
			depth++
		case r == ']':
			depth--
		}
		return r
	}, source)
}

// A translator rewrites an XPath regular expression in Go's syntax. Its first
// mistake empties rest, which ends every loop.
type translator struct {
	rest         string
	fold, dotAll bool
	out          strings.Builder
	problem      *mistake
}

// maxTranslation bounds the bytes of Go's syntax, in which one class may take kilobytes.
const maxTranslation = 4 << 20

// maxGroupDepth is the limit of package regexp, which finds that out only after much work.
const maxGroupDepth = 1000

func (t *translator) fail(cause, remedy string) {
	if t.problem == nil {
		t.problem = &mistake{cause, remedy}
	}
	t.rest = ""
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

var count = regexp.MustCompile(`^0*([0-9]+)(?:(,)0*([0-9]+)|(,))?}`)

func (t *translator) translate() {
	for depth := 0; t.rest != ""; {
		switch r := t.next(); r {
		case '\\':
			if single, set := t.escape(); set != "" {
				t.out.WriteString("[" + set + "]")
			} else {
				t.literal(string(single))
			}
		case '[':
			t.out.WriteString("[" + t.class(0) + "]")
		case '.':
			t.dot()
		case '(':
			if depth++; depth > maxGroupDepth {
				t.fail(tooLarge.cause, tooLarge.remedy)
			}
			t.group()
		case '{':
			t.count()
		case ')':
			depth--
			t.out.WriteRune(r)
		case '|', '^', '$', '*', '+', '?':
			t.out.WriteRune(r)
		default:
			t.literal(string(r))
		}
		if t.out.Len() > maxTranslation {
			t.fail(tooLarge.cause, tooLarge.remedy)
		}
	}
}

// literal folds case character by character, since the flag i leaves escapes such as \p{Lu} alone.
func (t *translator) literal(text string) {
	if t.fold {
		t.out.WriteString("(?i:" + regexp.QuoteMeta(text) + ")")
	} else {
		t.out.WriteString(regexp.QuoteMeta(text))
	}
}

func (t *translator) dot() {
	if t.dotAll {
		t.out.WriteString(`(?s:.)`)
	} else {
		t.out.WriteString(`[^\n\r]`)
	}
}

func (t *translator) group() {
	switch {
	case t.accept("?:"):
		t.out.WriteString("(?:")
	case t.accept("?"):
		t.fail("has a look-around, a named group or inline flags, which XPath lacks", "give flags as the last argument, and join several tests with &&")
	default:
		t.out.WriteString("(")
	}
}

func (t *translator) count() {
	parts := count.FindStringSubmatch(t.rest)
	if parts == nil {
		t.fail("has a { that starts no count", `write {n}, {n,} or {n,m}, or \{ for the character`)
		return
	}
	t.rest = t.rest[len(parts[0]):]
	t.out.WriteString("{" + strings.Join(parts[1:], "") + "}")
}

// escape reads what follows a backslash: a single character, or else a set.
func (t *translator) escape() (single rune, set string) {
	if t.rest == "" {
		t.fail(`ends with a \`, `write \\ for the character`)
		return 0, ""
	}
	switch r := t.next(); {
	case r == 'n':
		return '\n', ""
	case r == 'r':
		return '\r', ""
	case r == 't':
		return '\t', ""
	case r == 'p':
		return 0, t.property()
	case r == 'P':
		return 0, complement(t.property())
	case escapeSets[r] != "":
		return 0, escapeSets[r]
	case 'A' <= r && r <= 'Z' && escapeSets[r-'A'+'a'] != "":
		return 0, complement(escapeSets[r-'A'+'a'])
	case '1' <= r && r <= '9':
		t.fail("has a back-reference, which is not supported because matching takes linear time", "take the parts out with REPLACE and compare them with =")
	case strings.ContainsRune(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", r):
		return r, ""
	default:
		t.fail(`has the escape \`+string(r)+", which XPath lacks", `use \n \r \t \d \s \w \i \c or \p{…}, or the character itself`)
	}
	return 0, ""
}
