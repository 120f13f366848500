package results

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
)

func init() { testenv.Seed() }

const (
	ex   = "http://example.org/"
	noon = "2026-01-01T12:00:00Z"
)

func str(text string) term.Key { return term.Make(term.String, text) }

func newText(w io.Writer) Writer { return NewText(w, map[string]string{"": ex}) }

var formats = map[string]func(io.Writer) Writer{"json": NewJSON, "csv": NewCSV, "tsv": NewTSV, "text": newText}

func table(stream, time, vars string, cells ...term.Key) *Table {
	names := strings.Fields(vars)
	return &Table{Stream: stream, Time: time, Vars: names, Rows: len(cells) / len(names), Cells: cells}
}

type countingWriter struct {
	strings.Builder
	writes int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.writes++
	return c.Builder.Write(p)
}

func written(t require.TestingT, format string, tables ...*Table) string {
	var out countingWriter
	w := formats[format](&out)
	for _, table := range tables {
		require.NoError(t, w.WriteTable(table))
	}
	require.Equal(t, len(tables), out.writes)
	return out.String()
}

var mixed = table(ex+"out", noon, "a b",
	term.Make(term.IRI, ex+"ann"), term.Make(term.Integer, "-2"),
	term.Make(term.Blank, "n"), "",
	"", str("x,\t\"y\""),
	term.InLanguage("日本", "ja"), term.Literal("1", ex+"unit"))

func TestJSON(t *testing.T) {
	assert.Equal(t, `{"stream":"http://example.org/out","time":"2026-01-01T12:00:00Z","head":{"vars":["a","b"]},"results":{"bindings":[`+
		`{"a":{"type":"uri","value":"http://example.org/ann"},"b":{"type":"literal","value":"-2","datatype":"http://www.w3.org/2001/XMLSchema#integer"}},`+
		`{"a":{"type":"bnode","value":"n"}},{"b":{"type":"literal","value":"x,\t\"y\""}},`+
		`{"a":{"type":"literal","value":"日本","xml:lang":"ja"},"b":{"type":"literal","value":"1","datatype":"http://example.org/unit"}}]}}
{"time":"4","partial":true,"head":{},"boolean":false}
{"head":{"vars":[]},"results":{"bindings":[{},{}]}}
{"head":{"vars":["a"]},"results":{"bindings":[]}}
`, written(t, "json", mixed, &Table{Time: "4", Partial: true, Ask: true}, &Table{Rows: 2}, table("", "", "a")))
}

func TestCSV(t *testing.T) {
	assert.Equal(t, strings.ReplaceAll(`time,a,b
2026-01-01T12:00:00Z,http://example.org/ann,-2
2026-01-01T12:00:00Z,_:n,
2026-01-01T12:00:00Z,,"x,	""y"""
2026-01-01T12:00:00Z,日本,1
-4,p,q
`, "\n", "\r\n"), written(t, "csv", mixed, table("", "-4", "a b", str("p"), str("q"))))
	assert.Equal(t, "time3,time,time2\r\n", written(t, "csv", table("", "1", "time time2")))
	assert.Equal(t, "a\r\n\"\"\r\n", written(t, "csv", table("", "", "a", "")))
	assert.Equal(t, "boolean\r\ntrue\r\n", written(t, "csv", &Table{Ask: true, Boolean: true}))
}

func TestCSVCarriesNoFormula(t *testing.T) {
	for k, want := range map[term.Key]string{
		str("=1+1"):                     "'=1+1",
		str("@SUM(A1,A2)"):              `"'@SUM(A1,A2)"`,
		str("\tx"):                      "\"'\tx\"",
		str("a;=1"):                     `"a;=1"`,
		str("\rx"):                      "\"'\rx\"",
		str("-"):                        "'-",
		str("+1.5e3"):                   "+1.5e3",
		term.Make(term.IRI, "=A1"):      "'=A1",
		term.Make(term.Integer, "-1+1"): "'-1+1",
		term.Make(term.Decimal, "-5."):  "-5.",
		term.Make(term.Double, "-INF"):  "-INF",
	} {
		assert.Equal(t, "a\r\n"+want+"\r\n", written(t, "csv", table("", "", "a", k)))
	}
}

func TestTSV(t *testing.T) {
	assert.Equal(t, strings.NewReplacer("|", "\t", "NOON", `"`+noon+`"^^<`+term.XSD+`dateTime>`).Replace(`?time|?a|?b
NOON|<http://example.org/ann>|-2
NOON|_:n|
NOON||"x,\t\"y\""
NOON|"日本"@ja|"1"^^<http://example.org/unit>
4|"p"|
`), written(t, "tsv", mixed, table("", "4", "a b", str("p"), "")))
}

func TestOneHeaderTakesOneSetOfColumns(t *testing.T) {
	for _, w := range []Writer{NewCSV(io.Discard), NewTSV(io.Discard)} {
		require.NoError(t, w.WriteTable(mixed))
		assert.ErrorContains(t, w.WriteTable(table("", noon, "c")), "(time, c) cannot follow the header (time, a, b)")
	}
}

func TestText(t *testing.T) {
	partial := table(ex+"out", "5", "a b", str("x"), str(""))
	partial.Partial = true
	assert.Equal(t, `:out
time  a     b
----  ----  --
1     :ann  -2
1     日本
2           7

time  a        b
----  -------  --
3     "hi"@en  8

:alarm
time  boolean
----  -------
4     true

:out
time  a        b
----  -------  --
5     x        ""  (partial)
`, written(t, "text",
		table(ex+"out", "1", "a b", mixed.Cells[0], mixed.Cells[1], str("日本"), ""),
		table(ex+"out", "2", "a b", "", term.Literal("7", term.XSD+"int")),
		table(ex+"out", "3", "a b", term.InLanguage("hi", "en"), str("8")),
		&Table{Stream: ex + "alarm", Time: "4", Ask: true, Boolean: true},
		partial))
	assert.Equal(t, "a\n-\n", written(t, "text", table("", "", "a")))
}

func TestLongCellDoesNotWidenItsColumnFurther(t *testing.T) {
	long := strings.Repeat("x", 5*widestColumn)
	lines := strings.Split(written(t, "text", table("", "", "a b", str(long), str("1"), str("y"), str("2"))), "\n")
	assert.Equal(t, long+"  1", lines[2])
	assert.Len(t, lines[3], widestColumn+gap+1)
}

func TestNothingActsOnTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\r\n\u009b\x9b\x7f\u202e\u2066\u2028"
	out := written(t, "text", &Table{Stream: hostile, Time: hostile, Vars: []string{hostile}, Rows: 5, Cells: []term.Key{
		str(hostile), term.Make(term.IRI, ex+hostile), term.Make(term.Blank, hostile),
		term.InLanguage(hostile, hostile), term.Literal(hostile, hostile),
	}})
	assert.Equal(t, 3+5, strings.Count(out, "\n"))
	assert.NotContains(t, out, "\x9b")
	for _, r := range out {
		require.True(t, r == '\n' || unicode.IsPrint(r), "%U", r)
	}
}

func TestStandardReadersGetTheTextBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The x keeps off the guard against formulas, and package csv reads CRLF as LF.
		text := "x" + strings.ReplaceAll(rapid.String().Draw(t, "text"), "\r\n", `",`)
		one := table("", "", "a b", str(text), str("end"))

		records, err := csv.NewReader(strings.NewReader(written(t, "csv", one))).ReadAll()
		require.NoError(t, err)
		require.Equal(t, [][]string{{"a", "b"}, {text, "end"}}, records)

		var document struct {
			Results struct {
				Bindings []map[string]map[string]string
			}
		}
		require.NoError(t, json.Unmarshal([]byte(written(t, "json", one)), &document))
		require.Equal(t, text, document.Results.Bindings[0]["a"]["value"])
	})
}

func TestWriteErrorIsReturned(t *testing.T) {
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	for _, newWriter := range formats {
		assert.ErrorIs(t, newWriter(closed).WriteTable(mixed), io.ErrClosedPipe)
	}
}

func TestWritersDoNotAllocate(t *testing.T) {
	for name, newWriter := range formats {
		w := newWriter(io.Discard)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _ = w.WriteTable(mixed) }), name)
	}
}

func BenchmarkWrite100Rows(b *testing.B) {
	var cells []term.Key
	for range 100 {
		cells = append(cells, term.Make(term.IRI, ex+"sensor17"), term.Make(term.Decimal, "21.5"), str("north gate"))
	}
	rows := table(ex+"out", noon, "sensor value place", cells...)
	for name, newWriter := range formats {
		b.Run(name, func(b *testing.B) {
			w := newWriter(io.Discard)
			for b.Loop() {
				_ = w.WriteTable(rows)
			}
		})
	}
}
