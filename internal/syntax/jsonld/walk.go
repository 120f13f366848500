package jsonld

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
	"github.com/rdfstream/rsp/internal/term"
)

// errUnusual is the walker's answer to input that is invalid, or that uses
// scoped contexts, container maps or nesting keys. Valid expanded JSON-LD never is.
var errUnusual = errors.New("unusual JSON-LD")

var (
	rdfType  = term.Bytes(term.Type)
	rdfFirst = term.Bytes(term.First)
	rdfRest  = term.Bytes(term.Rest)
	rdfNil   = term.Bytes(term.Nil)
)

// A walker turns an item on a tape into statements.
type walker struct {
	contexts *contexts
	out      *batch

	t          *tape.Tape
	first      int         // the item's first token
	properties []*property // of the key at first+index, once its object has been surveyed
	stuck      int         // the value behind errUnusual
	surveys    uint64
}

// A slot is a statement that lacks its object.
type slot struct {
	subject, predicate term.Bytes // nil if dropped
	pos                diag.Pos
	reverse            bool
	list               bool // each object gets a new list cell, and the slot moves on to that cell's rest
	free               bool // there is no statement: objects stand directly in a graph
}

// A shape says which keys an object has.
type shape struct {
	at   [kwProperty]int32 // the value of each keyword, or 0
	keys uint32            // a bit for each keyword and for kwProperty
	// moreTypes is set if several keys stand for "@type", as they may in a node.
	moreTypes bool
}

func (s *shape) has(kw keyword) bool { return s.keys&(1<<kw) != 0 }

// only reports whether the object has no keys but those in the set.
func (s *shape) only(set uint32) bool { return s.keys&^set == 0 }

var noProperty = &property{keyword: kwProperty}

// walk adds the statements of value i to the batch.
func (w *walker) walk(t *tape.Tape, i int, ctx *context, root bool) error {
	w.t, w.first = t, i
	w.properties = slices.Grow(w.properties[:0], t.End(i)-i)[:t.End(i)-i]
	free := slot{free: true}
	if !root {
		return w.value(i, ctx, noProperty, &free)
	}
	var s shape
	ctx, err := w.survey(i, ctx, &s)
	switch {
	case err != nil:
		return err
	case s.keys == 1<<kwGraph:
		return w.value(int(s.at[kwGraph]), ctx, noProperty, &free)
	case s.has(kwGraph) && !s.has(kwID) && !w.keepsValue(i):
		return w.unusual(i) // whether the graph is named depends on which keys survive expansion
	default:
		return w.object(i, ctx, &s, noProperty, &free)
	}
}

// keepsValue reports whether some property of object i plainly survives expansion.
func (w *walker) keepsValue(i int) bool {
	for key := range w.t.Keys(i) {
		kind := w.t.Kind(key + 1)
		if w.properties[key-w.first].keyword == kwProperty && kind != tape.Null &&
			(kind != tape.Object || w.t.Member(key+1, "@value") != 0 && w.t.Kind(w.t.Member(key+1, "@value")) != tape.Null) {
			return true
		}
	}
	return false
}

func (w *walker) unusual(i int) error {
	w.stuck = i
	return errUnusual
}

func (w *walker) errorAt(i int, cause, remedy string) error {
	return &diag.Error{File: w.out.doc.File, Pos: w.t.Pos(i), Cause: cause, Remedy: remedy}
}

// survey looks up the keys of object i, and returns its context.
func (w *walker) survey(i int, ctx *context, s *shape) (*context, error) {
	for key := range w.t.Keys(i) {
		if w.t.Kind(key+1) == tape.Raw {
			var err error
			if ctx, err = w.contexts.extend(ctx.outer, w.t, key+1); err != nil {
				return nil, err
			}
			break
		}
	}
	if ctx.outer != ctx {
		return nil, w.unusual(i)
	}
	w.surveys++
	for key := range w.t.Keys(i) {
		p := ctx.property(w.t.Text(key))
		w.properties[key-w.first] = p
		repeated := p.seenIn == w.surveys
		p.seenIn = w.surveys
		switch kw := p.keyword; {
		case kw == kwProperty:
			s.keys |= 1 << kw
			if repeated { // TripleWave, for one, writes several values so
				w.out.warn(repeatedKey, w.t.Text(key), w.t.Pos(key))
			}
		case kw == kwUndefined:
			w.out.warn(undefinedKey, w.t.Text(key), w.t.Pos(key))
		case kw == kwType && !repeated && s.has(kw): // json-gold would let a later array replace the earlier types
			s.moreTypes = true
		case kw == kwUnusual || repeated || s.has(kw):
			return nil, w.unusual(key)
		case kw < kwProperty:
			s.keys |= 1 << kw
			s.at[kw] = int32(key + 1)
		}
	}
	if index := int(s.at[kwIndex]); index != 0 && w.t.Kind(index) != tape.String {
		return nil, w.unusual(index)
	}
	return ctx, nil
}

// value fills a slot with value i, or with each of its items.
func (w *walker) value(i int, ctx *context, p *property, to *slot) error {
	if len(w.out.terms) > limit.Element.Max {
		return w.errorAt(i, fmt.Sprintf("the statements of this item pass %v", limit.Element),
			"split it into several")
	}
	switch w.t.Kind(i) {
	case tape.Null:
		return nil
	case tape.Array:
		if to.list {
			return w.nestedList(i, ctx, p, to)
		}
		return w.items(i, ctx, p, to)
	case tape.Object:
		var s shape
		ctx, err := w.survey(i, ctx, &s)
		if err != nil {
			return err
		}
		return w.object(i, ctx, &s, p, to)
	default:
		return w.scalar(i, ctx, p, to)
	}
}

func (w *walker) items(i int, ctx *context, p *property, to *slot) error {
	for item := i + 1; item < w.t.End(i); item = w.t.End(item) {
		if err := w.value(item, ctx, p, to); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) object(i int, ctx *context, s *shape, p *property, to *slot) error {
	switch {
	case s.has(kwValue):
		return w.valueObject(i, ctx, s, to)
	case s.has(kwList) && s.only(1<<kwList|1<<kwIndex):
		return w.list(int(s.at[kwList]), ctx, p, to)
	case s.has(kwSet) && s.only(1<<kwSet|1<<kwIndex) && !to.list:
		return w.value(int(s.at[kwSet]), ctx, p, to)
	case s.only(1<<kwID | 1<<kwType | 1<<kwIndex | 1<<kwGraph | 1<<kwReverse | 1<<kwIncluded | 1<<kwProperty):
		return w.node(i, ctx, s, to)
	default:
		return w.unusual(i)
	}
}

// fill completes the statement in a slot.
func (w *walker) fill(to *slot, object term.Bytes, pos diag.Pos) {
	switch {
	case to.list:
		cell := w.nextCell(to, pos)
		w.out.state(cell, rdfFirst, object, pos, pos)
	case to.reverse:
		w.out.state(object, to.predicate, to.subject, pos, to.pos)
	default:
		w.out.state(to.subject, to.predicate, object, to.pos, pos)
	}
}

// nextCell makes a list longer by one cell, or returns nil if the list is dropped.
func (w *walker) nextCell(list *slot, pos diag.Pos) term.Bytes {
	if list.subject == nil || list.predicate == nil {
		return nil
	}
	cell := w.out.freshBlank()
	w.out.state(list.subject, list.predicate, cell, list.pos, pos)
	list.subject, list.predicate, list.pos = cell, rdfRest, pos
	return cell
}

// nestedList reads an array within a list.
func (w *walker) nestedList(i int, ctx *context, p *property, to *slot) error {
	if !p.list {
		return w.unusual(i)
	}
	return w.list(i, ctx, p, to)
}

// list fills a slot with the list of the items of value i.
func (w *walker) list(i int, ctx *context, p *property, to *slot) error {
	pos := w.t.Pos(i)
	cells := slot{subject: to.subject, predicate: to.predicate, pos: to.pos, list: true}
	switch {
	case to.reverse:
		return w.unusual(i)
	case to.free:
		w.out.warn(freeValue, "", pos)
		return nil
	case to.list:
		cells = slot{subject: w.nextCell(to, pos), predicate: rdfFirst, pos: pos, list: true}
	}
	var err error
	if w.t.Kind(i) == tape.Array {
		err = w.items(i, ctx, p, &cells)
	} else {
		err = w.value(i, ctx, p, &cells)
	}
	w.out.state(cells.subject, cells.predicate, rdfNil, cells.pos, pos)
	return err
}
