package aggregate

import (
	"maps"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// concat is GROUP_CONCAT. It sorts for each result, which is as long as the group in any case.
type concat struct {
	dict      *store.Dict
	separator string
	counts    counts
	errors    int64
}

func (c *concat) Add(id store.ID, weight int64) {
	if c.dict.Key(id).Tag() > term.Blank { // it has a string form
		c.counts.add(id, weight)
	} else {
		c.errors += weight
	}
}

func (c *concat) Result() xsd.Value {
	if c.errors > 0 {
		return xsd.Value{}
	}
	var text strings.Builder
	separator := ""
	for _, id := range slices.SortedFunc(maps.Keys(c.counts), c.dict.Compare) {
		part := c.dict.Key(id).Value()
		for range c.counts[id] {
			text.WriteString(separator)
			text.WriteString(part)
			if separator = c.separator; text.Len() > xsd.MaxText {
				return xsd.Value{}
			}
		}
	}
	return xsd.String(text.String())
}
