package service

import (
	"bytes"
	"strconv"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/results"
)

// A renderer writes results as subscribers get them. Whatever else is shown of a stream or a query has the same form, with no ID.
type renderer struct {
	text     bytes.Buffer
	tables   results.Writer
	elements syntax.ElementWriter
}

func newRenderer() *renderer {
	r := &renderer{}
	r.tables, r.elements = results.NewJSON(&r.text), jsonld.NewWriter(&r.text)
	return r
}

// line returns JSON and a line feed. Of a result with no content, that has only the time.
func (to *renderer) line(r *stored.Result) []byte {
	line := []byte{'{'}
	if r.ID > 0 {
		line = append(strconv.AppendUint(append(line, `"id":`...), r.ID, 10), ',')
	}
	if r.Stream != "" {
		line = append(line, `"stream":`+records.Quote(r.Stream)+","...)
	}
	line = append(line, `"time":"`+framing.Format(r.Time, r.Unit)+`"`...)
	if to.text.Reset(); r.Table != nil {
		_ = to.tables.WriteTable(r.Table) // only its writer could fail
	} else if r.Element == nil {
		return append(line, "}\n"...)
	} else if err := to.elements.WriteElement(r.Element); err != nil {
		to.text.WriteString(`{"error":` + records.Quote(err.Error()) + "}\n")
	} else { // so that a reader of JSON-LD knows to pass over these members
		line = append(line, `,"@context":{"id":null,"stream":null,"time":null}`...)
	}
	return append(append(line, ','), to.text.Bytes()[1:]...)
}
