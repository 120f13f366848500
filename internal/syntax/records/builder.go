package records

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A builder makes rows, cell by cell. It gathers the keys of a record's terms in one text, which its cells share.
type builder struct {
	Options
	named     map[string]bool
	variables map[string]*variable
	names     []string // of the variables, by number
	// where returns the place of the value that is being added.
	where func() diag.Pos

	text  []byte
	ends  []int    // of each cell's key in text
	order []uint32 // the variables' numbers

	shape     *row.Shape
	lastOrder []uint32
	shapes    map[string]*row.Shape
	shaped    int // the names in shapes
	shapeKey  []byte
}

func newBuilder(o Options, where func() diag.Pos) *builder {
	b := &builder{Options: o, where: where, named: map[string]bool{}, variables: map[string]*variable{}, shapes: map[string]*row.Shape{}}
	for _, name := range o.Named {
		b.named[name] = true
	}
	return b
}

func (b *builder) begin() { b.text, b.ends, b.order = b.text[:0], b.ends[:0], b.order[:0] }

// endCell gives v what has been appended to the text since the last cell. If that is nothing, v is unbound.
func (b *builder) endCell(v *variable) {
	b.ends = append(b.ends, len(b.text))
	b.order = append(b.order, v.number)
}

func (b *builder) add(v *variable, tag term.Tag, text string) {
	b.text = append(b.text, byte(tag))
	b.text = append(b.text, text...)
	b.endCell(v)
}

func (b *builder) addString(v *variable, text string) {
	b.add(v, term.String, text)
	if v.named && !v.hadText {
		v.hadText, v.firstText = true, diag.Quote(text)
		b.checkMixture(v)
	}
}

func (b *builder) addNumber(v *variable, tag term.Tag, text string) {
	if len(text) > maxNumber {
		b.doubt(v, longNumber, text)
		b.add(v, term.String, text)
		return
	}
	b.add(v, tag, text)
	if !v.hadNumber {
		v.hadNumber = true
		b.checkMixture(v)
	}
}

// checkMixture warns of "n/a" and the like, which comparisons and sums cannot use.
func (b *builder) checkMixture(v *variable) {
	if v.hadNumber && v.hadText {
		b.warn(faultf("leave a missing value empty, and put units in the heading or key",
			"?%s has both numbers and text, such as %s", v.name, v.firstText), b.where())
	}
}

func (b *builder) row(at diag.Pos) row.Row {
	r := row.Row{Stamp: row.Stamp{Line: narrow(at.Line), Column: narrow(at.Column)}}
	if len(b.order) == 0 {
		return r
	}
	if !slices.Equal(b.order, b.lastOrder) {
		b.reshape()
	}
	r.Shape, r.Cells = b.shape, make([]xsd.Value, len(b.ends))
	text, start := term.Key(b.text), 0
	for i, end := range b.ends {
		r.Cells[i], start = xsd.Parse(text[start:end]), end
	}
	return r
}

func (b *builder) reshape() {
	const mostShaped = 1 << 16
	b.lastOrder, b.shapeKey = append(b.lastOrder[:0], b.order...), b.shapeKey[:0]
	for _, number := range b.order {
		b.shapeKey = binary.AppendUvarint(b.shapeKey, uint64(number))
	}
	if b.shape = b.shapes[string(b.shapeKey)]; b.shape != nil {
		return
	}
	if b.shaped += len(b.order); b.shaped > mostShaped {
		clear(b.shapes)
		b.shaped = len(b.order)
	}
	names := make([]string, len(b.order))
	for i, number := range b.order {
		names[i] = b.names[number]
	}
	b.shape = row.NewShape(names...)
	b.shapes[string(b.shapeKey)] = b.shape
}

// A doubt is a reason why a value may not be read as it was meant. Each is voiced once for a variable.
type doubt uint16

const (
	dayOrMonth doubt = 1 << iota
	shortYear
	noSuchDate
	clockChange
	longNumber
	commaUnknown
	takenAsFraction
	takenAsThousands
)

const (
	writeDate   = "write dates as YYYY-MM-DD"
	writeNumber = "write numbers with a decimal point and no thousands separator"
)

var doubts = map[doubt]fault{
	dayOrMonth:       {cause: "is kept as text, since either the day or the month may come first", remedy: writeDate},
	shortYear:        {cause: "is kept as text, since as a date it has no four-digit year", remedy: writeDate},
	noSuchDate:       {cause: "is kept as text, since there is no such date or time", remedy: "correct it"},
	clockChange:      {cause: "is skipped or repeated when the clocks change, and gets the offset from before the change", remedy: "write times with their offset"},
	longNumber:       {cause: "is kept as text, since it passes the limit of 1000 characters in a number", remedy: "round it"},
	commaUnknown:     {cause: "is kept as text, since its comma may mark either decimals or thousands", remedy: writeNumber},
	takenAsFraction:  {cause: "is read as a number with decimals, though its mark may be a separator", remedy: "if it is one, save the file without such separators"},
	takenAsThousands: {cause: "is read as a whole number, since other numbers have another decimal mark", remedy: writeNumber},
}

func (b *builder) doubt(v *variable, d doubt, text string) {
	if v.doubts&d != d {
		v.doubts |= d
		cause := strings.Join([]string{diag.Quote(text), "in ?" + v.name, doubts[d].cause}, " ")
		b.warn(&fault{cause: cause, remedy: doubts[d].remedy}, b.where())
	}
}
