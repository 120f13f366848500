package turtle_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// A chunked reader gives at most size bytes at a time.
type chunked struct {
	io.Reader
	size int
}

func (c chunked) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), c.size)]) }

func requireChunkingIsInvisible(t *testing.T, text string, d turtle.Dialect, sizes ...int) {
	t.Helper()
	want, wantErr := record(iotest.DataErrReader(strings.NewReader(text)), d)
	if wantErr != nil {
		var report *diag.Error
		require.ErrorAs(t, wantErr, &report)
		require.Positive(t, min(report.Line, report.Column))
	}
	for _, size := range sizes {
		got, err := record(chunked{strings.NewReader(text), size}, d)
		require.Equal(t, want, got, "chunks of %d", size)
		require.Equal(t, wantErr, err, "chunks of %d", size)
	}
}

// The seeds of FuzzRead put the samples and the mistakes through the same check.
func TestChunkingOfLongInput(t *testing.T) {
	requireChunkingIsInvisible(t, trigStream(400), turtle.TriG, 1, 7, 4096, 1<<20)
	requireChunkingIsInvisible(t, quadStream(200), turtle.NQuads, 1, 7, 4096, 1<<20)
}

func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text, uint8(s.dialect))
	}
	for _, m := range mistakes {
		f.Add(m.text, uint8(m.dialect))
	}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		requireChunkingIsInvisible(t, text, turtle.Dialect(dialect%4), 1, 2, 3, 5, 11)
		_ = requireMemoryIsInvisible(t, text, turtle.Dialect(dialect%4)) // most texts are malformed
	})
}

func TestReadErrorIsNeverBadSyntax(t *testing.T) {
	broken := errors.New("connection reset")
	for _, s := range samples {
		for n := range len(s.text) + 1 {
			got, err := record(io.MultiReader(strings.NewReader(s.text[:n]), iotest.ErrReader(broken)), s.dialect)
			require.Same(t, broken, err, "%q", s.text[:n])
			require.True(t, slices.Equal(s.want[:len(got)], got), "%q gave %q", s.text[:n], got)
		}
	}
}

func TestCutInputYieldsNoTruncatedTerm(t *testing.T) {
	const head = "PREFIX ex: <x:>\n"
	for text, d := range map[string]turtle.Dialect{
		`ex:g { ex:a.b ex:é 12.5, -1.e+3, false, "é\u00e9"@en-GB, """x"""^^ex:t.u, _:b.c, ex:%20\., (1.5e-2 ex:c.d) }`: turtle.TriG,
		`<x:s> <x:p> "v"^^<x:t> _:g1 .`: turtle.NQuads,
	} {
		start := 0
		if d == turtle.TriG {
			text, start = head+text, len(head)
		}
		want, err := record(strings.NewReader(text), d)
		require.NoError(t, err)
		for n := start + 1; n < len(text); n++ {
			got, err := record(strings.NewReader(text[:n]), d)
			require.ErrorContains(t, err, "cut short", text[:n])
			require.True(t, slices.Equal(want[:len(got)], got), "%q gave %q", text[:n], got)
		}
	}
}

// A pipe gives one line for each read, and notes how many calls the sink had had by then.
type pipe struct {
	lines []string
	sink  *recorder
	seen  []int
}

func (p *pipe) Read(buf []byte) (int, error) {
	p.seen = append(p.seen, len(p.sink.calls))
	if len(p.seen) > len(p.lines) {
		return 0, io.EOF
	}
	return copy(buf, p.lines[len(p.seen)-1]), nil
}

func TestNothingWaitsForTheNextLine(t *testing.T) {
	for d, lines := range map[turtle.Dialect][]string{
		turtle.TriG:   {"VERSION '1.2-messages' [] a 1.\n", "<x:g> {\r", "\n[] a 'v' ;\n", "a _:b }\n<x:", "s> a <x:o> . # note\n", "MESSAGE\n"},
		turtle.NQuads: {"VERSION \"1.2-messages\"\n_:s <x:p> _:o.\r", "\n_:s <x:p> \"v\" <x:g> .\n", "@message .\n"},
	} {
		p := pipe{lines: lines, sink: new(recorder)}
		require.NoError(t, turtle.Read(&p, d, document, p.sink))
		assert.Equal(t, []int{0, 1, 2, 3, 4, 5, 6}[:len(lines)+1], p.seen, d)
	}
}

// An endless reader repeats its text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func repeated(before, unit string, size int64, after string) io.Reader {
	middle := io.LimitReader(&endless{text: strings.Repeat(unit, 1024)}, size)
	return io.MultiReader(strings.NewReader(before), middle, strings.NewReader(after))
}

func TestTermLimit(t *testing.T) {
	for _, unit := range []string{"abcd", "abc "} {
		size := 0
		measure := syntax.QuadFunc(func(q *syntax.Quad) error {
			size = len(q.Object.View().Value())
			return nil
		})
		require.NoError(t, turtle.Read(repeated("[] a '", unit, int64(limit.Term.Max), "' ."), turtle.Turtle, document, measure))
		assert.Equal(t, limit.Term.Max, size)
		_, err := record(repeated("[] a '", unit, 1<<50, ""), turtle.Turtle)
		assert.Regexp(t, `^in:1:6: .* limit of 64 MiB`, err)
	}
}

func TestNestingLimit(t *testing.T) {
	for open, closer := range map[string]string{"[ a ": "]", "( ": ")"} {
		nest := func(depth int) io.Reader {
			return strings.NewReader("[] a " + strings.Repeat(open, depth) + "1" + strings.Repeat(closer, depth) + ".")
		}
		_, err := record(nest(limit.Nesting.Max), turtle.Turtle)
		require.NoError(t, err)
		_, err = record(nest(limit.Nesting.Max+1), turtle.Turtle)
		require.ErrorContains(t, err, "limit of 1000")
	}
}
