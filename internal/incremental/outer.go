package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// An outer join counts the matches of each left row, and reacts when that
// count leaves or reaches zero. It serves OPTIONAL, MINUS and EXISTS.
type outer struct {
	*join
	kind    plan.JoinKind
	matches []int64 // by place on the left: the different right rows that match
	// mustOverlap is set in a MINUS whose keys do not already give the sides a common variable.
	mustOverlap bool

	alone   []move // from a left row by itself into buffer
	buffer  []store.ID
	mark    int // the output column of a Mark, or −1
	yes, no store.ID
}

func (c *circuit) newOuter(j *join, n *plan.Join, columns []string) *outer {
	o := &outer{join: j, kind: n.Kind, alone: moves(columns, j.left.columns), buffer: make([]store.ID, len(columns)), mark: -1}
	switch n.Kind {
	case plan.Minus:
		keys, _ := n.Keys()
		o.mustOverlap = len(plan.Without(keys, []string{n.Var})) == 0
	case plan.Mark:
		o.mark = slices.Index(columns, n.Var)
		o.yes, o.no = c.dict.Constant(term.Make(term.Boolean, "true")), c.dict.Constant(term.Make(term.Boolean, "false"))
	default:
	}
	return o
}

func (o *outer) match(left, right []store.ID, weight int64) bool {
	overlap := !o.mustOverlap
	for i := o.keys; !overlap && i < o.keys+o.loose; i++ {
		overlap = left[i] != 0 && right[i] != 0
	}
	o.meter.Tick()
	return overlap && o.merge(left, right, weight)
}

func (o *outer) fromLeft(row []store.ID, weight int64) {
	place, weight, presence := o.left.add(row, weight)
	if weight == 0 {
		return
	}
	if int(place) >= len(o.matches) {
		o.matches = append(o.matches, make([]int64, int(place)+1-len(o.matches))...)
	}
	if presence > 0 || o.kind == plan.Optional {
		o.matches[place] = 0
		for at := o.right.rows.First(row[:o.keys]); at != 0; at = o.right.rows.Next(at) {
			if o.match(row, o.right.rows.Row(at), weight) {
				o.matches[place]++
				o.pair(weight * o.right.count(at))
			}
		}
	}
	o.single(row, o.matches[place] > 0, weight)
}

func (o *outer) fromRight(row []store.ID, weight int64) {
	_, weight, presence := o.right.add(row, weight)
	if weight == 0 || presence == 0 && o.kind != plan.Optional {
		return
	}
	for at := o.left.rows.First(row[:o.keys]); at != 0; at = o.left.rows.Next(at) {
		left, copies := o.left.rows.Row(at), o.left.count(at)
		if !o.match(left, row, weight) {
			continue
		}
		o.pair(weight * copies)
		had := o.matches[at] > 0
		if o.matches[at] += presence; had != (o.matches[at] > 0) {
			o.single(left, had, -copies)
			o.single(left, !had, copies)
		}
	}
}

// pair emits the rows just merged, if this kind of join yields pairs.
func (o *outer) pair(weight int64) {
	if o.kind == plan.Optional {
		o.out(o.merged[:o.width], weight)
	}
}

// single emits what a left row yields apart from pairs.
func (o *outer) single(row []store.ID, matched bool, weight int64) {
	if o.kind != plan.Mark && matched != (o.kind == plan.Semi) {
		return
	}
	for _, m := range o.alone {
		o.buffer[m.to] = row[m.from]
	}
	if o.mark >= 0 {
		if o.buffer[o.mark] = o.no; matched {
			o.buffer[o.mark] = o.yes
		}
	}
	o.out(o.buffer, weight)
}
