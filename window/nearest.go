package window

import (
	"maps"
	"slices"

	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// An Anchor chooses the Count distinct timestamps of one predicate that are nearest to a time.
type Anchor struct {
	// Predicate is a timestamp predicate. The zero Term means prov:generatedAtTime.
	Predicate rdf.Term
	Time      timestamp.Interval
	Count     int
	// After chooses among the timestamps t with Time ≤ t. Otherwise it is those with t ≤ Time.
	After bool
}

// Nearest is the temporal-count-based window function. It returns the elements
// of s whose timestamp an anchor chooses, in their order, once s has ended.
// A timestamp is chosen if fewer than Count others lie between it and the anchor,
// the anchor's own time included; so incomparable ones tie, and may make more than Count.
// Predicates and orders are treated as in [Between].
func Nearest(orders *partialorder.Bindings, s rdfstream.Stream, anchors ...Anchor) rdfstream.Stream {
	return func(yield func(rdfstream.Element, error) bool) {
		window, err := nearest(orders, s, anchors)
		if err != nil {
			yield(rdfstream.Element{}, err)
			return
		}
		rdfstream.Of(window...)(yield)
	}
}

func nearest(orders *partialorder.Bindings, s rdfstream.Stream, anchors []Anchor) ([]rdfstream.Element, error) {
	kept := map[int]rdfstream.Element{} // by place in s
	contests := map[rdf.Term]*contest{}
	for _, anchor := range anchors {
		predicate := orDefault(anchor.Predicate)
		if contests[predicate] != nil {
			return nil, chosenTwice(predicate)
		}
		if anchor.Count < 0 {
			return nil, &rdfstream.Error{Cause: "the anchor's Count is negative", Remedy: "give 0 or more"}
		}
		contests[predicate] = &contest{Anchor: anchor, order: orders.Of(predicate.Value()), places: map[timestamp.Interval][]int{}, kept: kept}
	}
	place := 0
	for e, err := range s {
		if err != nil {
			return nil, err
		}
		if c := contests[orDefault(e.Predicate)]; c != nil {
			c.enter(place, e)
		}
		place++
	}
	for _, c := range contests {
		c.prune()
	}
	var window []rdfstream.Element
	for _, place := range slices.Sorted(maps.Keys(kept)) {
		window = append(window, kept[place])
	}
	return window, nil
}

// A contest holds the times that may yet be among an anchor's nearest. Dropping
// a beaten time changes no verdict: all that it beats, Count others beat too.
type contest struct {
	Anchor
	order     partialorder.Order
	times     []timestamp.Interval // in order of arrival
	places    map[timestamp.Interval][]int
	kept      map[int]rdfstream.Element
	survivors int // of the latest pruning
}

// outward reports whether y is x or lies beyond it, as seen from the anchor.
func (c *contest) outward(x, y timestamp.Interval) bool {
	if c.After {
		return c.order.LessEq(x, y)
	}
	return c.order.LessEq(y, x)
}

func (c *contest) enter(place int, e rdfstream.Element) {
	if !c.outward(c.Time, e.Time) {
		return
	}
	if c.places[e.Time] == nil {
		c.times = append(c.times, e.Time)
	}
	c.places[e.Time], c.kept[place] = append(c.places[e.Time], place), e
	if len(c.times) > 2*c.survivors {
		c.prune()
	}
}

func (c *contest) prune() {
	chain := true // the times rise, so their places are their ranks
	for i := 1; i < len(c.times) && chain; i++ {
		chain = c.order.LessEq(c.times[i-1], c.times[i])
	}
	var survivors []timestamp.Interval
	for i, t := range c.times {
		nearer := 0
		switch {
		case chain && c.After:
			nearer = i
		case chain:
			nearer = len(c.times) - 1 - i
		default:
			for _, other := range c.times {
				if other != t && c.outward(other, t) {
					nearer++
				}
			}
		}
		if nearer < c.Count {
			survivors = append(survivors, t)
			continue
		}
		for _, place := range c.places[t] {
			delete(c.kept, place)
		}
		delete(c.places, t)
	}
	c.times, c.survivors = survivors, len(survivors)
}
