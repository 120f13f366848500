package read_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
)

// A log lists objects with their lines, the ends of messages, and what was skipped.
type log struct {
	events []string
	kept   int // those that a discarded message does not take back
}

func (l *log) OpenGraph(term.Bytes, diag.Pos) error { return nil }
func (l *log) DiscardMessage()                      { l.events = l.events[:l.kept] }
func (l *log) EndMessage() error                    { return l.keep("|") }

func (l *log) Quad(q *syntax.Quad) error {
	l.events = append(l.events, fmt.Sprintf("%s@%d:%d", q.Object.View().Value(), q.ObjectPos.Line, q.ObjectPos.Column))
	return nil
}

func (l *log) keep(event string) error {
	l.events = append(l.events, event)
	l.kept = len(l.events)
	return nil
}

func skipping(t *testing.T, name string, r io.Reader) (string, error) {
	format, ok := read.Named(name)
	require.True(t, ok)
	var l log
	err := format.Read(r, syntax.Document{File: "in", Skip: func(reason *diag.Error, text []byte) error {
		return l.keep(fmt.Sprintf("skip@%d[%s]", reason.Line, text))
	}}, &l)
	return strings.Join(l.events, " "), err
}

func TestMalformedLinesAndMessagesAreSkipped(t *testing.T) {
	const messages = "VERSION \"1.2-messages\" PREFIX : <x:>\n"
	for _, c := range []struct{ name, format, text, want string }{
		{"a line cut short leaves the next alone", "nq", "<x:s> <x:p> \"a\" .\n<x:s> <x:p>\n\n<x:s> <x:p> \"b\" .\n", "a@1:13 skip@2[<x:s> <x:p>] b@4:13"},
		{"an open string", "nt", "<x:s> <x:p> \"a .\r\n<x:s> <x:p> \"b\" .\r\n", "skip@1[<x:s> <x:p> \"a .] b@2:13"},
		{"an open long string", "nq", "<x:s> <x:p> \"\"\"a .\n<x:s> <x:p> \"b\" .\n", "skip@1[<x:s> <x:p> \"\"\"a .] b@2:13"},
		{"rubbish after the dot", "nq", "<x:s> <x:p> \"a\" . oops\n<x:s> <x:p> \"b\" .", "a@1:13 skip@1[oops] b@2:13"},
		{"the last line", "nq", "<x:s> <x:p> \"a\" .\n<x:s> <x:", "a@1:13 skip@2[<x:s> <x:]"},
		{"bytes that are no text", "nq", "\xff\xfd\x00\n<x:s> <x:p> \"b\" .\n", "skip@1[\xff\xfd\x00] b@2:13"},
		{
			"a message is taken back whole", "trig", messages + ":s :p 1 .\nMESSAGE\n:s :p 2 .\n:s :p [ oops ] .\nMESSAGE\n:s :p 3 .",
			"1@2:7 | skip@5[:s :p 2 .\n:s :p [ oops ] .] 3@7:7 |",
		},
		{
			"open braces", "trig", messages + "MESSAGE :g { :s :p 1 .\r\n@message . :s :p 2 .\r\n",
			"| skip@3[:g { :s :p 1 .] 2@3:18 |",
		},
		{
			"a separator inside a sound string", "ttl", messages + "MESSAGE :s :p '''\nMESSAGE\n''', oops . MESSAGE\n:s :p 2 .",
			"| skip@4[:s :p '''\nMESSAGE\n''', oops .] 2@5:7 |",
		},
		{
			"a string that never ends", "ttl", messages + "MESSAGE :s :p '''a .\nMESSAGE\n:s :p 2 .",
			"| skip@4[:s :p '''a .] 2@4:7 |",
		},
		{
			"JSON lines keep their context", "ndjsonld", `{"@context":{"p":"x:p"}}` + "\n" + `{"p":"a"}` + "\n" + `{"p":` + "\r\n\n" + `{"p":"b"} x` + "\n" + `{"p":"c"}`,
			`a@2:6 | skip@3[{"p":] skip@5[{"p":"b"} x] c@6:6 |`,
		},
		{
			"a JSON line that is no JSON-LD", "ndjsonld", `[{"x:p":"a"},{"@id":1}]` + "\n" + `{"x:p":"b"}`,
			`skip@1[[{"x:p":"a"},{"@id":1}]] b@2:8 |`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, r := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
				got, err := skipping(t, c.format, r)
				require.NoError(t, err)
				assert.Equal(t, c.want, got)
			}
		})
	}
}

func TestADocumentWithoutLinesOrMessagesCannotBeResumed(t *testing.T) {
	_, err := skipping(t, "trig", strings.NewReader("<x:s> <x:p> oops .\n<x:s> <x:p> 1 ."))
	require.ErrorContains(t, err, "in:1:13: ")
	require.ErrorContains(t, err, "this cannot be skipped")
}

func TestAFailureToReadIsNotSkipped(t *testing.T) {
	for _, format := range []string{"nq", "ndjsonld"} {
		got, err := skipping(t, format, iotest.ErrReader(io.ErrClosedPipe))
		require.ErrorIs(t, err, io.ErrClosedPipe)
		assert.Empty(t, got)
	}
}
