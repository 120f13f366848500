package turtle_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// requireMemoryIsInvisible reads a short text after so many statements that the parser
// remembers phrases, and after too few. It returns the text's error.
func requireMemoryIsInvisible(t require.TestingT, text string, d turtle.Dialect) error {
	const statement, many = "<x:s> <x:p> <x:o> .\n", 100
	var head string
	if d == turtle.TriG || d == turtle.Turtle {
		head = "PREFIX : <x:> PREFIX a: <y:> BASE <x://h/>\n"
	}
	want, wantErr := record(strings.NewReader(head+statement+strings.Repeat("\n", many-1)+text), d)
	got, err := record(strings.NewReader(head+strings.Repeat(statement, many)+text), d)
	require.Equal(t, wantErr, err)
	require.Equal(t, want[1:], got[many:])
	return err
}

func TestRememberedPhrasesChangeNothing(t *testing.T) {
	full := []string{"<x:p>", "<x:p1>", "<x:é>", `<x:\u0070>`, "<http://www.w3.org/2001/XMLSchema#string>", "<http://www.w3.org/2001/XMLSchema#double>"}
	short := append([]string{":", ":p", ":p1", ":p.q", `:p\,`, ":p%20", ":pé", ":p:", "a:p", "<p>"}, full...)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
		d, names := turtle.NQuads, full
		if rapid.Bool().Draw(t, "TriG") {
			d, names = turtle.TriG, short
		}
		names = rapid.SliceOfN(rapid.SampledFrom(names), 2, 3).Draw(t, "names")
		var lines []string
		for range 30 {
			object := pick(pick(names...), pick(names...), "_:b", `"1"^^`+pick(names...))
			line := pick(names...) + " " + pick(names...) + " " + object + " " + pick(pick(names...), "_:g", "") + " .\n"
			if d == turtle.TriG {
				line = pick(names...) + " " + pick(pick(names...), "a") + " " + object + pick(".\n", " .\n", ";.\n", ","+object+" .\n")
			}
			lines = append(lines, line)
		}
		if d == turtle.TriG {
			lines[rapid.IntRange(0, 29).Draw(t, "at")] += pick("", "PREFIX : <z:>\n", "BASE <z://h/>\n", "PREFIX a: <y:>\n")
		}
		require.NoError(t, requireMemoryIsInvisible(t, strings.Join(lines, ""), d))
	})
}

func TestALabelIsNotRememberedIntoTheNextMessage(t *testing.T) {
	got, err := record(strings.NewReader("VERSION \"1.2-messages\"\n"+strings.Repeat("_:a <x:p> _:a _:a .\nMESSAGE\n", 100)), turtle.NQuads)
	require.NoError(t, err)
	require.Equal(t, "_:d-100_a <x:p> _:d-100_a _:d-100_a {200 1} {200 11}", got[198])
}
