package records_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

type reader func(io.Reader, records.Options, func(row.Row) error) error

// show writes the bound cells as Turtle does, but dates and date-times in angle brackets.
func show(r row.Row) string {
	var cells []string
	for i, name := range r.Shape.Names() {
		switch v := r.Cells[i]; v.Kind() {
		case term.None:
		case term.Date, term.DateTime:
			cells = append(cells, name+"=<"+v.Text()+">")
		default:
			cells = append(cells, name+"="+string(write.Prefixes{}.AppendTerm(nil, v.Key())))
		}
	}
	return strings.Join(cells, " ")
}

// An example is an input and what comes of it. Of a message, it has the start.
type example struct {
	name, input  string
	named        string
	skip, stored bool
	rows         string // with " / " between them
	messages     []string
}

func says(messages ...string) []string { return messages }

// check reads each example all at once, and byte by byte.
func check(t *testing.T, read reader, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			e.check(t, read, strings.NewReader(e.input))
			e.check(t, read, iotest.OneByteReader(strings.NewReader(e.input)))
		})
	}
}

func (e example) check(t *testing.T, read reader, r io.Reader) {
	var rows []row.Row
	var shown, messages []string
	o := records.Options{Named: strings.Fields(e.named), Stored: e.stored, Warn: func(w *diag.Error) { messages = append(messages, "warn "+w.Error()) }}
	if e.skip {
		o.Skip = func(reason *diag.Error, text []byte) error {
			messages = append(messages, "skip «"+string(text)+"» "+reason.Error())
			return nil
		}
	}
	if err := read(r, o, func(r row.Row) error { rows = append(rows, r); return nil }); err != nil {
		messages = append(messages, err.Error())
	}
	for _, r := range rows {
		shown = append(shown, show(r))
	}
	for i := range min(len(messages), len(e.messages)) {
		if strings.HasPrefix(messages[i], e.messages[i]) {
			messages[i] = e.messages[i]
		}
	}
	assert.Equal(t, e.rows, strings.Join(shown, " / "))
	assert.Equal(t, e.messages, messages)
}

var errStop = errors.New("stop")

// endless repeats a byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}
