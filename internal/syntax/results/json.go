package results

import (
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/term"
)

// NewJSON returns a writer of one line for each table: a SPARQL 1.1 JSON results
// document, with the members "stream", "time" and "partial" where they apply.
func NewJSON(w io.Writer) Writer { return &jsonWriter{w: w} }

type jsonWriter struct {
	w   io.Writer
	buf []byte
}

func (j *jsonWriter) WriteTable(t *Table) error {
	j.buf = appendJSONLine(j.buf[:0], t)
	_, err := j.w.Write(j.buf)
	return err
}

func appendJSONLine(dst []byte, t *Table) []byte {
	dst = append(dst, '{')
	if t.Stream != "" {
		dst = append(appendJSONString(append(dst, `"stream":`...), t.Stream), ',')
	}
	if t.Time != "" {
		dst = append(appendJSONString(append(dst, `"time":`...), t.Time), ',')
	}
	if t.Partial {
		dst = append(dst, `"partial":true,`...)
	}
	if t.Ask {
		dst = strconv.AppendBool(append(dst, `"head":{},"boolean":`...), t.Boolean)
	} else {
		dst = appendJSONRows(dst, t)
	}
	return append(dst, "}\n"...)
}

func appendJSONRows(dst []byte, t *Table) []byte {
	dst = append(dst, `"head":{"vars":[`...)
	for _, name := range t.Vars {
		dst = append(appendJSONString(dst, name), ',')
	}
	dst = append(closeList(dst, ']'), `},"results":{"bindings":[`...)
	for i := range t.Rows {
		dst = append(dst, '{')
		for column, cell := range t.row(i) {
			if cell != "" {
				dst = append(appendJSONString(dst, t.Vars[column]), ':')
				dst = append(appendJSONTerm(dst, cell), ',')
			}
		}
		dst = append(closeList(dst, '}'), ',')
	}
	return append(closeList(dst, ']'), '}')
}

// closeList ends an array or an object in which a comma follows each item.
func closeList(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

func appendJSONTerm(dst []byte, k term.Key) []byte {
	switch k.Tag() {
	case term.IRI:
		dst = append(dst, `{"type":"uri","value":`...)
	case term.Blank:
		dst = append(dst, `{"type":"bnode","value":`...)
	default:
		dst = append(dst, `{"type":"literal","value":`...)
	}
	dst = appendJSONString(dst, k.Value())
	switch k.Tag() {
	case term.IRI, term.Blank, term.String:
	case term.LangString:
		dst = appendJSONString(append(dst, `,"xml:lang":`...), k.Language())
	case term.Typed:
		dst = appendJSONString(append(dst, `,"datatype":`...), k.Datatype())
	default: // an XSD datatype, which needs no escapes
		dst = append(append(append(dst, `,"datatype":"`...), k.Datatype()...), '"')
	}
	return append(dst, '}')
}

func appendJSONString(dst []byte, text string) []byte {
	// The only error is for bytes that are not UTF-8, which become U+FFFD.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
