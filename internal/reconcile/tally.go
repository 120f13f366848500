package reconcile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An Answer is what one side has within a constraint.
type Answer struct {
	// whole covers it all, and without the elements that lack the attribute.
	whole, without Digest
	// least and most are the bounds of the attribute, if any element has it.
	least, most key
	buckets     []bucket // in order
	items       []Item
	// Frontier is [timestamp.Max] for a stream that has ended. Nothing from Retained on has been removed.
	Frontier, Retained timestamp.Instant
	// Followed is the predicate whose times those are, if that is known.
	Followed term.Key
}

type bucket struct {
	lo key
	Digest
}

// maxListed limits the elements in one answer.
const maxListed = 1_000_000

// A Tally makes an answer of what it is given, in any order.
type Tally struct {
	Constraint
	answer         Answer
	whole, without Sum
	sums           map[key]*Sum
	// current is the sum of the latest bucket, which the next value is likely to share.
	current      *Sum
	currentRange [2]key
	err          error
}

// NewTally returns one that has nothing yet.
func NewTally(c Constraint) *Tally { return &Tally{Constraint: c, sums: map[key]*Sum{}} }

// AddGraph adds the elements of a graph, if the constraint, which must be by time, is about them.
func (t *Tally) AddGraph(g stream.Graph) {
	if t.Touches(g.At(), g.At()) && t.err == nil {
		eachItem(g, func(item Item) { t.add(&item, "", item.Sum()) })
	}
}

// AddCell adds elements by their sum, and reports whether it could: they must all belong in one bucket.
func (t *Tally) AddCell(cell Cell) bool {
	if t.function.kind == elements || cell.First < t.from || cell.Last >= t.until {
		return false
	}
	first, last := timeKey(cell.First), timeKey(cell.Last)
	if t.function.kind != all {
		if t.enter(first); last >= t.currentRange[1] {
			return false
		}
		t.current.Add(cell.Sum)
	}
	t.whole.Add(cell.Sum)
	t.widen(first)
	t.widen(last)
	return true
}

func (t *Tally) widen(k key) {
	if a := &t.answer; a.least == "" {
		a.least, a.most = k, k
	} else {
		a.least, a.most = min(a.least, k), max(a.most, k)
	}
}

func (t *Tally) enter(k key) {
	if lo, hi := t.currentRange[0], t.currentRange[1]; t.current != nil && lo <= k && (k < hi || hi == "") {
		return
	}
	lo, hi := t.function.bucket(k)
	if t.sums[lo] == nil {
		t.sums[lo] = &Sum{}
	}
	t.current, t.currentRange = t.sums[lo], [2]key{lo, hi}
}

// add takes an item that the constraint is about, with its value of the attribute unless that is the time.
func (t *Tally) add(item *Item, value key, sum Sum) {
	divided := value
	if t.function.kind == calendar || t.By == ByTime {
		divided = timeKey(item.At)
	}
	if t.whole.Add(sum); t.By == ByTime {
		t.widen(divided)
	} else if value != "" {
		t.widen(value)
	} else {
		t.without.Add(sum)
	}
	switch {
	case t.function.kind == elements && len(t.answer.items) == maxListed:
		t.err = &diag.Error{Cause: fmt.Sprintf("the answer passes the limit of %d elements", maxListed), Remedy: "narrow the bounds, or descend by another attribute"}
	case t.function.kind == elements:
		if t.answer.items = append(t.answer.items, *item); t.instants == nil {
			t.answer.items[len(t.answer.items)-1].Element = nil
		}
	case t.function.kind != all && divided != "":
		t.enter(divided)
		t.current.Add(sum)
	}
}

// Err returns why there will be no answer, if that is so.
func (t *Tally) Err() error { return t.err }

// Answer returns what has been added, as that of a stream that has ended and is whole.
func (t *Tally) Answer() (*Answer, error) {
	a := &t.answer
	a.whole, a.without, a.Frontier, a.Retained = t.whole.digest(), t.without.digest(), timestamp.Max, timestamp.Min
	for _, lo := range slices.Sorted(maps.Keys(t.sums)) {
		if t.sums[lo].Count > 0 {
			a.buckets = append(a.buckets, bucket{lo, t.sums[lo].digest()})
		}
	}
	return a, t.err
}
