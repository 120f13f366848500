package wire

import (
	"strings"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// Key handles a term, or the lack of one.
func Key(c *Codec, key *term.Key) {
	if Text(c, key); !c.reading {
		return
	}
	tag := key.Tag()
	suffixed := tag == term.LangString || tag == term.Typed
	if !c.Require(*key == "" || tag != term.None && tag <= term.YearMonthDuration && (!suffixed || strings.IndexByte(string(*key), 0xFF) > 0)) {
		*key = ""
	}
}

// Triple handles a triple.
func Triple(c *Codec, t *term.Triple) {
	Key(c, &t.Subject)
	Key(c, &t.Predicate)
	Key(c, &t.Object)
}

// Triples handles a list of triples.
func Triples(c *Codec, list *[]term.Triple) { List(c, list, Triple) }

// Value handles a value, as its term. One that is read shares no memory with the others.
func Value(c *Codec, v *xsd.Value) {
	key := v.Key()
	if Key(c, &key); c.reading {
		*v = xsd.Parse(term.Key(strings.Clone(string(key))))
	}
}

// shapeOf handles the names of a row's cells.
func shapeOf(c *Codec, shape **row.Shape) {
	switch number := c.uvarint(c.shapeNumbers[*shape]); {
	case number > 0 && c.reading && c.Require(number <= uint64(len(c.shapes))):
		*shape = c.shapes[number-1]
	case number > 0:
	case c.reading:
		var names []string
		List(c, &names, Name)
		*shape = row.NewShape(names...)
		c.shapes = append(c.shapes, *shape)
	default:
		names := (*shape).Names()
		List(c, &names, Text)
		c.shapeNumbers[*shape] = uint64(len(c.shapeNumbers) + 1)
	}
}

// Stamp handles a row's time and origin.
func Stamp(c *Codec, s *row.Stamp) {
	Int(c, &s.Time)
	Int(c, &s.Unit)
	Int(c, &s.Line)
	Int(c, &s.Column)
	Int(c, &s.Input)
	c.Bool(&s.Partial)
}

// Row handles a row.
func Row(c *Codec, r *row.Row) { rowOf(c, r, Value) }

func rowOf(c *Codec, r *row.Row, cell func(*Codec, *xsd.Value)) {
	if shapeOf(c, &r.Shape); c.reading {
		r.Cells = make([]xsd.Value, len(r.Shape.Names()))
	}
	for i := range r.Cells {
		cell(c, &r.Cells[i])
	}
	Stamp(c, &r.Stamp)
}
