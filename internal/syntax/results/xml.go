package results

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
)

// NewXML returns a writer of a SPARQL Query Results XML document for each table.
func NewXML(w io.Writer) Writer { return xmlWriter{w} }

type xmlWriter struct{ w io.Writer }

type xmlDocument struct {
	XMLName xml.Name `xml:"http://www.w3.org/2005/sparql-results# sparql"`
	Head    struct {
		Variables []xmlBinding `xml:"variable"`
	} `xml:"head"`
	Boolean *bool       `xml:"boolean"`
	Results *xmlResults `xml:"results"`
}

type xmlResults struct {
	Rows []xmlRow `xml:"result"`
}

type xmlRow struct {
	Bindings []xmlBinding `xml:"binding"`
}

type xmlBinding struct {
	Name string `xml:"name,attr"`
	Term *xmlTerm
}

type xmlTerm struct {
	XMLName  xml.Name
	Language string `xml:"xml:lang,attr,omitempty"`
	Datatype string `xml:"datatype,attr,omitempty"`
	Value    string `xml:",chardata"`
}

func (x xmlWriter) WriteTable(t *Table) error {
	doc := xmlDocument{Results: &xmlResults{}}
	for _, name := range t.Vars {
		doc.Head.Variables = append(doc.Head.Variables, xmlBinding{Name: name})
	}
	for i := range t.Rows {
		var row xmlRow
		for column, cell := range t.row(i) {
			if strings.ContainsFunc(cell.Value(), func(c rune) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xFFFE || c == 0xFFFF }) {
				return &diag.Error{Cause: "XML cannot hold a character of " + diag.Quote(cell.Value()), Remedy: "ask for JSON"}
			}
			if cell != "" {
				row.Bindings = append(row.Bindings, xmlBinding{t.Vars[column], termInXML(cell)})
			}
		}
		doc.Results.Rows = append(doc.Results.Rows, row)
	}
	if t.Ask {
		doc.Boolean, doc.Results = &t.Boolean, nil
	}
	text, err := xml.Marshal(doc)
	if err == nil {
		_, err = x.w.Write(append(append([]byte(xml.Header), text...), '\n'))
	}
	return err
}

func termInXML(k term.Key) *xmlTerm {
	t := &xmlTerm{XMLName: xml.Name{Local: "literal"}, Value: k.Value(), Language: k.Language()}
	switch k.Tag() {
	case term.IRI:
		t.XMLName.Local = "uri"
	case term.Blank:
		t.XMLName.Local = "bnode"
	case term.String, term.LangString:
	default:
		t.Datatype = k.Datatype()
	}
	return t
}
