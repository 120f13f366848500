package reconcile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Difference is an element on the left, on the right, or on both in different versions.
type Difference [2]*Item

// Kind returns "only-left", "only-right" or "changed".
func (d Difference) Kind() string {
	switch {
	case d[1] == nil:
		return "only-left"
	case d[0] == nil:
		return "only-right"
	default:
		return "changed"
	}
}

// Item returns the left one, if there is one.
func (d Difference) Item() *Item {
	if d[0] == nil {
		return d[1]
	}
	return d[0]
}

// match cancels the items that both sides have listed. That is done for all buckets
// together, since an element whose attribute has changed lies in two.
func (d *descent) match() error {
	type listed struct {
		*Item
		side int
	}
	var items []listed
	for side := range d.items {
		for i := range d.items[side] {
			items = append(items, listed{&d.items[side][i], side})
		}
	}
	slices.SortFunc(items, func(a, b listed) int {
		if order := a.compare(b.Identity); order != 0 {
			return order
		}
		return strings.Compare(string(a.Version[:]), string(b.Version[:]))
	})
	var left [2][]*Item // of the identity at hand
	for i, item := range items {
		if other := left[1-item.side]; len(other) > 0 && other[len(other)-1].Version == item.Version {
			left[1-item.side] = other[:len(other)-1]
		} else {
			left[item.side] = append(left[item.side], item.Item)
		}
		if i+1 == len(items) || items[i+1].Identity != item.Identity {
			if err := d.report(left); err != nil {
				return err
			}
			left = [2][]*Item{}
		}
	}
	return nil
}

// report takes the versions of one identity that the other side lacks. One on each side is a change; more cannot be paired.
func (d *descent) report(left [2][]*Item) error {
	for side, items := range left {
		left[side] = slices.DeleteFunc(items, func(item *Item) bool { return item.At < d.From })
	}
	if len(left[0]) > 0 && len(left[1]) > 0 {
		if loose := slices.IndexFunc(slices.Concat(left[:]...), func(item *Item) bool { return item.Loose }); loose >= 0 {
			return &diag.Error{
				Cause:  fmt.Sprintf("an element at %s has so many blank nodes alike that telling whether it differs passes the limit of %d steps", left[0][0].Time, maxSearch),
				Remedy: "give some of its nodes IRIs",
			}
		}
	}
	// What one side has at the other's frontier may yet come there.
	settled := func(side int, item *Item) bool { return item.At < d.frontiers[1-side] }
	if len(left[0]) == 1 && len(left[1]) == 1 && (left[0][0].Name != "" || settled(0, left[0][0]) && settled(1, left[1][0])) {
		d.Differences = append(d.Differences, Difference{left[0][0], left[1][0]})
		return nil
	}
	for side, items := range left {
		for _, item := range items {
			var only Difference
			if only[side] = item; settled(side, item) {
				d.Differences = append(d.Differences, only)
			}
		}
	}
	return nil
}

// Fetch gives their elements to the items of the differences that are wanted.
func (r *Report) Fetch(ctx context.Context, wanted func(Difference) bool) error {
	type exact struct {
		Identity
		Version
	}
	for side := range r.sides {
		waiting, instants := map[exact][]*Item{}, []timestamp.Instant(nil)
		for _, d := range r.Differences {
			if item := d[side]; item != nil && wanted(d) {
				which := exact{item.Identity, item.Version}
				waiting[which], instants = append(waiting[which], item), append(instants, item.At)
			}
		}
		if len(instants) == 0 {
			continue
		}
		slices.Sort(instants)
		cost, err := r.sides[side].Fetch(ctx, slices.Compact(instants), func(found Item) {
			which := exact{found.Identity, found.Version}
			if items := waiting[which]; len(items) > 0 {
				if items[0].Element, waiting[which] = found.Element, items[1:]; len(items) == 1 {
					delete(waiting, which)
				}
			}
		})
		if r.Cost[side].add(cost); err != nil {
			return err
		}
		if len(waiting) > 0 {
			return &diag.Error{Cause: "an element that differs has gone from its stream since the digests were compared", Remedy: "compare them again"}
		}
	}
	return nil
}

// Triples returns those that only the left element has, and those that only the right has. Blank nodes are told apart
// only if nothing else differs, and then all the triples with one are given. The elements must have been fetched.
func (d Difference) Triples() (only [2][]term.Triple) {
	var all [2][]statement
	for side, item := range d {
		if item != nil {
			all[side] = content(item.Element)
		}
	}
	for side := range d {
		others := map[statement]int{}
		for _, s := range all[1-side] {
			others[s.masked()]++
		}
		for _, s := range all[side] {
			if others[s.masked()]--; others[s.masked()] < 0 {
				only[side] = append(only[side], s.triple())
			}
		}
	}
	if len(only[0])+len(only[1]) > 0 {
		return only
	}
	for side := range d {
		for _, s := range slices.DeleteFunc(all[side], statement.ground) {
			only[side] = append(only[side], s.triple())
		}
	}
	return only
}

// content returns the statements that count for an element's version.
func content(e *framing.Element) []statement {
	return substitute(statements(e, nil), map[term.Key]term.Key{ownName: e.Name})
}

func (s statement) triple() term.Triple {
	return term.Triple{Subject: s.terms[0], Predicate: s.terms[1], Object: s.terms[2]}
}

func (s statement) masked() statement {
	for i, key := range s.terms {
		if key.Tag() == term.Blank {
			s.terms[i] = ownName
		}
	}
	return s
}
