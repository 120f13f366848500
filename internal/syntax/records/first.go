package records

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

type plain struct {
	Options
	kept  map[string]bool
	names []string
	cells []xsd.Value
	shape *row.Shape
}

func (p *plain) add(name, text string, tags ...term.Tag) {
	keep, ok := p.kept[name]
	if !ok {
		keep = p.Keep == nil || p.Keep(name)
		p.kept[name] = keep
	}
	if !keep || text == "" {
		return
	}
	value := xsd.String(text)
	for _, tag := range tags {
		if v := xsd.Parse(term.Make(tag, strings.Replace(text, " ", "T", 1))); v.Kind() == tag {
			value = v
			break
		}
	}
	p.names, p.cells = append(p.names, name), append(p.cells, value)
}

func (p *plain) row(line int) row.Row {
	if strings.Join(p.names, " ") != strings.Join(p.shape.Names(), " ") {
		p.shape = row.NewShape(p.names...)
	}
	r := row.Row{Shape: p.shape, Cells: p.cells, Stamp: row.Stamp{Line: narrow(line), Column: 1}}
	p.names, p.cells = nil, nil
	return r
}

var bare = []term.Tag{term.Integer, term.Decimal, term.Double, term.Boolean, term.DateTime, term.Date}

// ReadJSON yields the objects of JSON Lines or of an array.
func ReadJSON(r io.Reader, o Options, yield func(row.Row) error) error {
	p, d := plain{Options: o, kept: map[string]bool{}}, jsontext.NewDecoder(r)
	var path []string
	for n := 1; ; {
		t, err := d.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return o.refuse(faultf("mend it", "%v", err).final(), diag.Pos{Line: n, Column: 1}, nil)
		}
		kind, length := d.StackIndex(d.StackDepth())
		switch k := t.Kind(); {
		case k == '{' || k == '[' || k == ']':
			continue
		case k == '"' && kind == '{' && length%2 == 1:
			path = append(path, t.String())
			continue
		case k == '}' && len(path) == 0:
			if err := yield(p.row(n)); err != nil {
				return err
			}
			n++
		case k == '"':
			p.add(strings.Join(path, "_"), t.String(), term.DateTime, term.Date)
		case k != '}' && k != 'n':
			p.add(strings.Join(path, "_"), t.String(), bare...)
		}
		path = path[:max(len(path)-1, 0)]
	}
}

// ReadCSV yields the records below a header.
func ReadCSV(r io.Reader, o Options, yield func(row.Row) error) error {
	p, c := plain{Options: o, kept: map[string]bool{}}, csv.NewReader(r)
	header, err := c.Read()
	for err == nil {
		var cells []string
		if cells, err = c.Read(); err == nil {
			for i, cell := range cells {
				p.add(header[i], cell, bare...)
			}
			line, _ := c.FieldPos(0)
			err = yield(p.row(line))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
