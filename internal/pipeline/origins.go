package pipeline

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
)

// Origins gives records the topic and the key of their message. Successive records with the same names
// share a shape, though each message has a reader of its own. The zero value is ready for use.
type Origins struct{ plain, extended *row.Shape }

// Add returns a record with two more cells. A broker's key is any bytes, so those that are no UTF-8 are replaced.
func (o *Origins) Add(r row.Row, topic, key string) row.Row {
	if o.extended == nil || !slices.Equal(r.Shape.Names(), o.plain.Names()) {
		o.plain, o.extended = r.Shape, row.NewShape(slices.Concat(r.Shape.Names(), []string{Topic, Key})...)
	}
	var origin [2]xsd.Value
	for i, text := range [...]string{topic, key} {
		if text != "" {
			origin[i] = xsd.String(strings.ToValidUTF8(text, "\uFFFD"))
		}
	}
	r.Shape, r.Cells = o.extended, append(slices.Clip(r.Cells), origin[:]...)
	return r
}
