package turtle_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// Each want is a pattern for the message, from the line number on.
var mistakes = []struct {
	dialect    turtle.Dialect
	text, want string
}{
	{turtle.Turtle, "[] sosa:p 1 .", `1:4: the prefix "sosa:" is not declared; .*@prefix sosa: <http://www.w3.org/ns/sosa/> \.`},
	{turtle.Turtle, "[] a http://x/y .", `1:6: .*not declared; write a full IRI`},
	{turtle.Turtle, "PREFIX : <x:> [] a :b/c .", `1:22: .*; in a prefixed name, put a backslash`},
	{turtle.Turtle, "PREFIX : <x:> [] a :5%z .", `1:22: "%" in a name`},
	{turtle.Turtle, `PREFIX : <x:> [] a :a\b .`, `1:22: \\b is not a valid escape`},
	{turtle.Turtle, "PREFIX é <x:>", `1:8: expected a prefix and its colon, found "é"`},
	{turtle.Turtle, "PREFIX : <x:> .\n", `1:15: this dot ends no statement`},
	{turtle.Turtle, "@prefix : <x:>\n:a :b :c .", `2:1: expected "\.".*; end the @prefix at line 1`},
	{turtle.Turtle, "@PREFIX : <x:> .", `1:1: "@PREFIX" is not a directive`},
	{turtle.Turtle, "[] a 1\n[] a 2 .", `2:1: .*; add the missing dot .* on line 1`},
	{turtle.Turtle, "[] a [ a 1 .\n", `1:12: expected "]".* at line 1, column 6`},
	{turtle.Turtle, "[] a (1, 2) .", `1:8: .*only spaces`},
	{turtle.Turtle, "[] a word .", `1:6: expected an object, found "word"`},
	{turtle.Turtle, "[] a <x:é b> .", `1:10: an IRI cannot contain a space`},
	{turtle.Turtle, "[] a <x:a|b> .", `1:10: .*'\|'; write it as %7C`},
	{turtle.Turtle, `[] a <x:\u0020> .`, `1:9: .*even as an escape`},
	{turtle.Turtle, "[] a <x:a\n", `1:6: this IRI is not closed`},
	{turtle.Turtle, "[] a <b> .", `1:6: the IRI "b" is relative and there is no base`},
	{turtle.Turtle, "[] a 'a\n' .", `1:6: this string is not closed`},
	{turtle.Turtle, `[] a "C:\data" .`, `1:9: \\d is not a valid escape`},
	{turtle.Turtle, `[] a "\uD83D\uDE00" .`, `1:7: \\uD83D is half of a UTF-16 surrogate pair`},
	{turtle.Turtle, `[] a "a"@en_GB .`, `1:9: "@en_GB" is not a language tag`},
	{turtle.Turtle, `[] a "a"^<x:t> .`, `1:9: a single "\^"`},
	{turtle.Turtle, "[] a _b .", `1:6: "_b" is not a blank node label`},
	{turtle.Turtle, "[] a 'é\xe9' .", `1:8: byte 0xE9 is not valid UTF-8`},
	{turtle.Turtle, "#é\xff\n", `1:3: byte 0xFF is not valid UTF-8`},
	{turtle.Turtle, "[] a <x:\xc0\x80> .", `1:9: byte 0xC0`},
	{turtle.Turtle, "[] a _:a\xff .", `1:9: byte 0xFF`},
	{turtle.Turtle, "[] a 1 .\n\uFEFF[] a 1 .", `2:1: a byte order mark`},
	{turtle.Turtle, "<< _:a a 1 >> a 2 .", `1:1: this is RDF-star`},
	{turtle.TriG, "[] a 1 {| a 2 |} .", `1:8: this is RDF-star`},

	{turtle.Turtle, "<x:g> { [] a 1 }", `1:7: Turtle has no graphs.*--input-format trig`},
	{turtle.Turtle, "<x:s> <x:p> <x:o> <x:g> .", `1:19: .*--input-format nquads`},
	{turtle.NTriples, "<x:s> <x:p> <x:o> <x:g> .", `1:19: N-Triples has no fourth term.*--input-format nquads`},
	{turtle.NTriples, "@prefix : <x:> .", `1:1: N-Triples has no prefix declarations.*--input-format turtle`},
	{turtle.NQuads, "<x:s> ex:p 1 .", `1:7: N-Quads has no prefixed names.*--input-format trig`},
	{turtle.NQuads, "<x:s> <x:p> 1 .", `1:13: N-Quads has no short forms`},
	{turtle.NQuads, "<x:g> {\n", `1:7: N-Quads has no graphs in braces`},
	{turtle.NQuads, "<s> <x:p> <x:o> .", `1:1: .*relative, which N-Quads does not allow`},
	{turtle.NQuads, "<x:s>\n<x:s> <x:p> <x:o> .", `1:1: the line ends before this statement has its predicate`},
	{turtle.NQuads, "<x:s> <x:p> <x:o>\n<x:s> <x:p> <x:o> .", `1:1: .*its closing dot`},
	{turtle.TriG, "{\n \"@context\": {}}", `2:2: this looks like JSON`},
	{turtle.TriG, `[ {"id":1}]`, `1:3: this looks like JSON`},
	{turtle.Turtle, `{ "id": 1}`, `1:1: this looks like JSON`},
	{turtle.NQuads, `{"id":1}`, `1:1: this looks like JSON`},
	{turtle.TriG, `<?xml version="1.0"?>`, `1:1: this looks like XML`},
	{turtle.TriG, "\x1f\x8b\x08\x00", `1:1: this is gzip data`},

	{turtle.TriG, "<x:g> { [] a 1 .\n<x:h> { }", `2:7: a graph cannot stand inside another; close the graph at line 1, column 7`},
	{turtle.TriG, "VERSION '1.2-messages' {\nMESSAGE\n}", `2:1: a message directive cannot stand inside a graph`},
	{turtle.TriG, "MESSAGE\n", `1:1: .*has not announced messages`},
	{turtle.TriG, "{} VERSION '1.2-messages'", `1:4: .*comes after a statement`},
	{turtle.TriG, "{} }", `1:4: .*no graph is open`},

	{turtle.TriG, "<x:g> {\n[] a 1 .\n", `3:1: the input ends inside the graph that began at line 1, column 7`},
	{turtle.TriG, "[] a '''é\né", `2:2: the input ends inside the string that began at line 1, column 6`},
	{turtle.TriG, "[] a tr", `1:8: the input ends inside the statement that began at line 1, column 1`},
	{turtle.NQuads, "<x:s> <x:", `1:10: the input ends inside the IRI`},
}

func TestMistakesAreNamed(t *testing.T) {
	for _, m := range mistakes {
		_, err := record(strings.NewReader(m.text), m.dialect)
		var report *diag.Error
		require.ErrorAs(t, err, &report, m.text)
		assert.Regexp(t, "^in:"+m.want, err.Error(), m.text)
		assert.NotEmpty(t, report.Remedy, m.text)
	}
}
