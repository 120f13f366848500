package expr

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// cachedPatterns is how many patterns from the data each call keeps compiled.
const cachedPatterns = 256

// A pattern is a compiled regular expression.
type pattern struct {
	*regexp.Regexp
	literal      bool // has the flag q
	matchesEmpty bool
}

// A patternText is a regular expression and its flags.
type patternText struct{ source, flags string }

func (t patternText) compile() (*pattern, *mistake) {
	re, problem := compileXPath(t.source, t.flags)
	if problem != nil {
		return nil, &mistake{"regular expression " + diag.Quote(t.source) + " " + problem.cause, problem.remedy}
	}
	return &pattern{re, strings.Contains(t.flags, "q"), re.MatchString("")}, nil
}

// A patternArgument gives the pattern of a call, row by row.
type patternArgument struct {
	source, flags *Expr
	fixed         *pattern                 // if source and flags are constant strings
	cache         map[patternText]*pattern // nil for an unusable one
}

func newPatternArgument(source *Expr, flags []*Expr) (*patternArgument, *mistake) {
	a := &patternArgument{source: source, flags: ofConstant(xsd.String("")), cache: map[patternText]*pattern{}}
	if len(flags) > 0 {
		a.flags = flags[0]
	}
	var problem *mistake
	if a.source.constant && a.flags.constant {
		if text, ok := a.text(nil); ok {
			a.fixed, problem = text.compile()
		}
	}
	return a, problem
}

func (a *patternArgument) text(c *Context) (text patternText, ok bool) {
	source, flags := a.source.value(c), a.flags.value(c)
	return patternText{source.Text(), flags.Text()}, source.Kind() == term.String && flags.Kind() == term.String
}

// get returns nil on an error.
func (a *patternArgument) get(c *Context) *pattern {
	if a.fixed != nil {
		return a.fixed
	}
	text, ok := a.text(c)
	if !ok {
		return nil
	}
	p, ok := a.cache[text]
	if !ok {
		if len(a.cache) == cachedPatterns {
			clear(a.cache)
		}
		p, _ = text.compile()
		a.cache[text] = p
	}
	return p
}

func buildRegex(args []*Expr, _ Scope) (*Expr, *mistake) {
	patterns, problem := newPatternArgument(args[1], args[2:])
	return ofTest(func(c *Context) (holds, ok bool) {
		v, p := args[0].value(c), patterns.get(c)
		if !v.IsString() || p == nil {
			return false, false
		}
		text := v.Text()
		c.scanned(len(text))
		return p.MatchString(text), true
	}), problem
}

func buildReplace(args []*Expr, _ Scope) (*Expr, *mistake) {
	patterns, problem := newPatternArgument(args[1], args[3:])
	if patterns.fixed != nil {
		problem = patterns.fixed.checkReplace(args[2])
	}
	return ofValue(func(c *Context) xsd.Value {
		v, p, replacement := args[0].value(c), patterns.get(c), args[2].value(c)
		if !v.IsString() || p == nil || p.matchesEmpty || replacement.Kind() != term.String {
			return xsd.Value{}
		}
		text, ok := p.replace(v.Text(), replacement.Text())
		if c.scanned(len(v.Text()) + len(text)); !ok {
			return xsd.Value{}
		}
		return inLanguage(text, v.Language())
	}), problem
}

// checkReplace finds what would make REPLACE fail on every row.
func (p *pattern) checkReplace(replacement *Expr) *mistake {
	if p.matchesEmpty {
		return &mistake{"the pattern of REPLACE matches the empty string", "make it match at least one character, as with + for *"}
	}
	if replacement.constant {
		text := replacement.value(nil).Text()
		if _, ok := p.template(text); !ok {
			return &mistake{"replacement " + diag.Quote(text) + ` has a stray \ or $`, `write $1 for a group, and put a \ before a literal \ or $`}
		}
	}
	return nil
}

func (p *pattern) replace(text, replacement string) (replaced string, ok bool) {
	template, ok := p.template(replacement)
	if !ok {
		return "", false
	}
	var out []byte
	end := 0
	for _, match := range p.FindAllStringSubmatchIndex(text, -1) {
		out = append(out, text[end:match[0]]...)
		for _, piece := range template {
			if out = piece.append(out, text, match); len(out) > xsd.MaxText {
				return "", false
			}
		}
		end = match[1]
	}
	return string(out) + text[end:], true
}

// A piece of a replacement is some text, and then a group unless that is -1.
type piece struct {
	text  string
	group int
}

func (p piece) append(dst []byte, text string, match []int) []byte {
	dst = append(dst, p.text...)
	if at := 2 * p.group; at >= 0 && at < len(match) && match[at] >= 0 {
		dst = append(dst, text[match[at]:match[at+1]]...)
	}
	return dst
}

func (p *pattern) template(replacement string) (pieces []piece, ok bool) {
	for {
		at := strings.IndexAny(replacement, `\$`)
		if at < 0 || p.literal {
			return append(pieces, piece{replacement, -1}), true
		}
		before, rest := replacement[:at], replacement[at+1:]
		if replacement[at] == '$' {
			group, size := p.groupNumber(rest)
			if size == 0 {
				return nil, false
			}
			pieces, replacement = append(pieces, piece{before, group}), rest[size:]
			continue
		}
		if rest == "" || rest[0] != '\\' && rest[0] != '$' {
			return nil, false
		}
		pieces, replacement = append(pieces, piece{before + rest[:1], -1}), rest[1:]
	}
}

// groupNumber reads one digit, and more for as long as they name a group.
func (p *pattern) groupNumber(text string) (group, size int) {
	for ; size < len(text); size++ {
		digit, err := strconv.Atoi(text[size : size+1])
		if err != nil || group*10+digit > max(p.NumSubexp(), 9) {
			break
		}
		group = group*10 + digit
	}
	return group, size
}
