package answer

import (
	"slices"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// describe returns the concise bounded descriptions of the resources: their
// statements, and those of the blank nodes that these lead to. It looks in the
// default graphs of all sources.
func (a *Answerer) describe() func() *store.Rows {
	data := store.NewDataset()
	for i := range a.sources {
		a.Reads[i].All, a.sources[i] = true, append(a.sources[i], store.DefaultOnly{Feed: data})
	}
	var constants []store.ID
	var columns []int
	for _, node := range a.query.Describe {
		if !node.IsVar() {
			constants = append(constants, a.dict.Constant(term.Encode(node.Term)))
		} else if column := slices.Index(a.query.Vars, node.Var); column >= 0 {
			columns = append(columns, column)
		}
	}
	out := &store.Rows{Width: 3}
	a.dict.Meter.Track(func() int64 { return data.Bytes() + out.Bytes() })
	return func() *store.Rows {
		resources, rows := slices.Clone(constants), a.rows()
		for i := range rows.Len {
			for _, column := range columns {
				resources = append(resources, rows.Row(i)[column])
			}
		}
		out.Clear()
		seen := map[store.ID]bool{0: true}
		for _, resource := range resources {
			a.describeOne(out, data.Default, resource, seen)
		}
		return out
	}
}

func (a *Answerer) describeOne(out *store.Rows, g *store.Graph, resource store.ID, seen map[store.ID]bool) {
	for queue := []store.ID{resource}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, t := range slices.SortedFunc(g.Find(store.Triple{queue[0]}), func(x, y store.Triple) int { return a.dict.CompareRows(x[:], y[:]) }) {
			if out.Append(t[:], 1); a.dict.Key(t[2]).Tag() == term.Blank {
				queue = append(queue, t[2])
			}
		}
	}
}
