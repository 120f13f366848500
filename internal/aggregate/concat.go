package aggregate

import (
	"iter"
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
	return joined(c.separator, func(yield func(string, int64) bool) {
		for _, id := range slices.SortedFunc(maps.Keys(c.counts), c.dict.Compare) {
			if !yield(c.dict.Key(id).Value(), c.counts[id]) {
				return
			}
		}
	})
}

// joined joins texts, each with its number of copies.
func joined(between string, parts iter.Seq2[string, int64]) xsd.Value {
	var text strings.Builder
	separator := ""
	for part, copies := range parts {
		for range copies {
			text.WriteString(separator)
			text.WriteString(part)
			if separator = between; text.Len() > xsd.MaxText {
				return xsd.Value{}
			}
		}
	}
	return xsd.String(text.String())
}
