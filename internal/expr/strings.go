package expr

import (
	"encoding/hex"
	"hash"
	"math"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// inLanguage returns a string, which is plain if the language is "".
func inLanguage(text, language string) xsd.Value {
	if language == "" {
		return xsd.String(text)
	}
	return xsd.Parse(term.InLanguage(text, language))
}

// compatible reports whether SPARQL lets part be sought in whole.
func compatible(whole, part xsd.Value) bool {
	return whole.IsString() && (part.Kind() == term.String || part.IsString() && part.Language() == whole.Language())
}

func textTest(test func(whole, part string) bool) builtin {
	return binary(func(whole, part xsd.Value) xsd.Value {
		if !compatible(whole, part) {
			return xsd.Value{}
		}
		return xsd.Boolean(test(whole.Text(), part.Text()))
	})
}

func textCut(pick func(before, after string) string) builtin {
	return binary(func(whole, part xsd.Value) xsd.Value {
		if !compatible(whole, part) {
			return xsd.Value{}
		}
		before, after, found := strings.Cut(whole.Text(), part.Text())
		if !found {
			return xsd.String("")
		}
		return inLanguage(pick(before, after), whole.Language())
	})
}

func strLen(v xsd.Value) xsd.Value {
	if !v.IsString() {
		return xsd.Value{}
	}
	return xsd.Integer(int64(utf8.RuneCountInString(v.Text())))
}

func substr(args []*Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value {
		v, start := args[0].value(c), xsd.Round(args[1].value(c))
		if !v.IsString() || start.IsZero() {
			return xsd.Value{}
		}
		from, to := start.Float64(), math.Inf(1)
		if len(args) == 3 {
			length := xsd.Round(args[2].value(c))
			if length.IsZero() {
				return xsd.Value{}
			}
			to = from + length.Float64()
		}
		return inLanguage(characters(v.Text(), from, to), v.Language())
	})
}

// characters returns those of text whose position, counted from 1, is in [from, to).
func characters(text string, from, to float64) string {
	if from < to { // and so neither is NaN
		return text[offsetOf(text, from):offsetOf(text, to)]
	}
	return ""
}

// offsetOf returns where the first character at or after a position starts.
func offsetOf(text string, position float64) int {
	for offset := range text {
		if position--; position <= 0 {
			return offset
		}
	}
	return len(text)
}

func upperCase(v xsd.Value) xsd.Value { return changeCase(v, strings.ToUpper, cases.Upper) }

func lowerCase(v xsd.Value) xsd.Value { return changeCase(v, strings.ToLower, cases.Lower) }

// changeCase uses Unicode's full mappings, in which one character may become several.
func changeCase(v xsd.Value, ascii func(string) string, full func(language.Tag, ...cases.Option) cases.Caser) xsd.Value {
	if !v.IsString() {
		return xsd.Value{}
	}
	text := v.Text()
	if utf8.RuneCountInString(text) == len(text) {
		return inLanguage(ascii(text), v.Language())
	}
	return inLanguage(full(language.Und).String(text), v.Language())
}

func encodeForURI(v xsd.Value) xsd.Value {
	if !v.IsString() {
		return xsd.Value{}
	}
	return xsd.String(strings.ReplaceAll(url.QueryEscape(v.Text()), "+", "%20"))
}

func concat(args []*Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value {
		text, shared := make([]byte, 0, 128), ""
		for i, arg := range args {
			v := arg.value(c)
			if !v.IsString() || len(text)+len(v.Text()) > xsd.MaxText {
				return xsd.Value{}
			}
			text = append(text, v.Text()...)
			if i == 0 {
				shared = v.Language()
			} else if v.Language() != shared {
				shared = ""
			}
		}
		c.scanned(len(text))
		return inLanguage(string(text), shared)
	})
}

// langMatches is the basic filtering of RFC 4647.
func langMatches(language, pattern xsd.Value) xsd.Value {
	if language.Kind() != term.String || pattern.Kind() != term.String {
		return xsd.Value{}
	}
	tag, prefix := language.Text(), pattern.Text()
	if prefix == "*" {
		return xsd.Boolean(tag != "")
	}
	if len(tag) > len(prefix) && tag[len(prefix)] == '-' {
		tag = tag[:len(prefix)]
	}
	return xsd.Boolean(strings.EqualFold(tag, prefix))
}

func digest(newHash func() hash.Hash) builtin {
	return unary(func(v xsd.Value) xsd.Value {
		if v.Kind() != term.String {
			return xsd.Value{}
		}
		h := newHash()
		h.Write([]byte(v.Text()))
		return xsd.String(hex.EncodeToString(h.Sum(nil)))
	})
}
