package jsonld

import (
	"errors"
	"fmt"
	"io"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// holdBytes is how much of a top-level graph is held back in case a key after
// it, such as "@id", changes its meaning.
const holdBytes = 8 << 20

// A reader cuts its input into messages and items.
type reader struct {
	doc   syntax.Document
	lines bool
	in    *tape.Scanner

	contexts *contexts
	shared   *context // what each document starts from
	out      *batch
	walker   walker

	messages int
	endOwed  bool // the first document of Read is a message only if another follows

	// Tests change these.
	hold      int
	expandAll bool
	expanded  int // items that went through json-gold
}

func newReader(r io.Reader, doc syntax.Document, sink syntax.Sink, lines bool) *reader {
	contexts, out := newContexts(doc), newBatch(doc, sink)
	return &reader{
		doc:      doc,
		lines:    lines,
		in:       tape.NewScanner(r, tape.Options{File: doc.File, RawKey: "@context", Lines: lines}),
		contexts: contexts,
		shared:   contexts.initial,
		out:      out,
		walker:   walker{contexts: contexts, out: out},
		hold:     holdBytes,
	}
}

func (r *reader) read() error {
	for {
		r.in.Truncate(0)
		if err := r.in.Next(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure of the reader
			return nil
		} else if err != nil {
			return err
		}
		if r.endOwed {
			r.endOwed = false
			if err := r.out.sink.EndMessage(); err != nil {
				return err
			}
		}
		if err := r.document(); err != nil {
			return err
		}
	}
}

// document reads the top-level value whose first token is on the tape.
func (r *reader) document() error {
	r.out.startMessage(r.messages + 1)
	var err error
	switch r.in.Kind(0) {
	case tape.Array:
		err = r.streamItems(0, r.shared)
	case tape.Object:
		var whole bool
		if whole, err = r.scanObject(); !whole {
			break
		}
		if r.in.Len() == 3 && r.in.Kind(2) == tape.Raw {
			r.shared, err = r.contexts.extend(r.contexts.initial, &r.in.Tape, 2)
			return err
		}
		err = r.wholeObject()
	default:
		err = r.errorAt(0, "a JSON-LD document is an object or an array, not "+diag.Quote(r.in.Text(0)),
			"if the input has another syntax, name that with --input-format")
	}
	if err != nil {
		return err
	}
	if r.messages++; r.messages == 1 && !r.lines {
		r.endOwed = true
		return nil
	}
	return r.out.sink.EndMessage()
}

// scanObject puts a top-level object on the tape, and reports whether it is
// there whole. If it is not and there is no error, it has been read item by item.
func (r *reader) scanObject() (whole bool, err error) {
	tried := 0
	for r.in.Depth() > 0 {
		if err := r.in.Next(); err != nil {
			return false, r.salvage(err)
		}
		if r.in.Depth() != 2 || r.in.Size() <= r.hold || r.in.Open(1) == tried {
			continue
		}
		tried = r.in.Open(1)
		ctx, err := r.graphContext(tried)
		if err != nil {
			return false, err
		}
		if ctx != nil {
			return false, r.streamGraph(tried, ctx)
		}
	}
	return true, nil
}

// graphContext returns the context for the items of value i of the top-level
// object, or nil unless i is a graph's array and a context comes before it.
func (r *reader) graphContext(i int) (*context, error) {
	if r.in.Kind(i) != tape.Array {
		return nil, nil
	}
	for key := 1; key < i-1; key = r.in.End(key + 1) {
		if r.in.Kind(key+1) != tape.Raw {
			continue
		}
		ctx, err := r.contexts.extend(r.shared, &r.in.Tape, key+1)
		if err != nil || ctx.property(r.in.Text(i-1)).keyword != kwGraph {
			return nil, err
		}
		return ctx, nil
	}
	return nil, nil
}

// afterContext is the second value of an object that starts with its context.
const afterContext = 4

// wholeObject reads a top-level object that is on the tape.
func (r *reader) wholeObject() error {
	if r.in.Len() > afterContext && r.in.End(afterContext) == r.in.Len() && r.in.Kind(2) == tape.Raw {
		ctx, err := r.graphContext(afterContext)
		if err != nil {
			return err
		}
		if ctx != nil {
			return r.items(afterContext+1, r.in.Len(), ctx)
		}
	}
	return r.item(0, r.shared, true)
}

// salvage passes on the named graphs that were complete when scanning failed
// inside a top-level graph, and returns the first error in the text.
func (r *reader) salvage(failure error) error {
	const first = afterContext + 1
	if r.lines || r.in.Depth() < 2 || r.in.Open(1) != afterContext {
		return failure
	}
	end := r.in.Len()
	if r.in.Depth() > 2 {
		end = r.in.Open(2)
	}
	ctx, err := r.graphContext(afterContext)
	if ctx != nil && end > first && r.hasGraph(first, ctx) {
		err = r.items(first, end, ctx)
	}
	if err != nil {
		return err
	}
	return failure
}

func (r *reader) hasGraph(i int, ctx *context) bool {
	if r.in.Kind(i) != tape.Object {
		return false
	}
	for key := range r.in.Keys(i) {
		if ctx.property(r.in.Text(key)).keyword == kwGraph {
			return true
		}
	}
	return false
}

// streamGraph reads a top-level object whose graph, the open array, is too
// large to hold: first the object as if the graph were empty, then each item.
func (r *reader) streamGraph(array int, ctx *context) error {
	r.in.Close(array, array+1)
	r.in.Close(0, array+1)
	if err := r.item(0, r.shared, true); err != nil {
		return err
	}
	r.out.stayInLastGraph()
	if err := r.streamItems(array, ctx); err != nil {
		return err
	}
	// Only keys without meaning may follow.
	for key := r.in.Len(); ; r.in.Truncate(key) {
		for r.in.Depth() > 1 || r.in.Depth() == 1 && r.in.Len() < key+2 {
			if err := r.in.Next(); err != nil {
				return err
			}
		}
		if r.in.Depth() == 0 {
			return r.out.flush()
		}
		name := r.in.Text(key)
		p := ctx.property(name)
		if p.keyword != kwUndefined && p.keyword != kwIgnored {
			return r.errorAt(key, fmt.Sprintf("the key %s follows a graph that passes the limit of %d MiB in memory, whose statements have been read without it",
				diag.Quote(name), holdBytes>>20), `move the key before "@graph"`)
		}
		if p.keyword == kwUndefined {
			r.out.warn(undefinedKey, name, r.in.Pos(key))
		}
		if err := r.out.flush(); err != nil {
			return err
		}
	}
}

// streamItems reads the rest of the innermost open array, an item at a time.
func (r *reader) streamItems(array int, ctx *context) error {
	for depth := r.in.Depth(); r.in.Depth() >= depth; {
		if r.in.Depth() == depth {
			if err := r.items(array+1, r.in.Len(), ctx); err != nil {
				return err
			}
			r.in.Truncate(array + 1)
		}
		if err := r.in.Next(); err != nil {
			return err
		}
	}
	return nil
}

// items reads the values from one index to another, each by itself.
func (r *reader) items(from, to int, ctx *context) error {
	for i := from; i < to; i = r.in.End(i) {
		var err error
		if r.in.Kind(i) == tape.Array {
			err = r.items(i+1, r.in.End(i), ctx)
		} else {
			err = r.item(i, ctx, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// item passes on the statements of value i, which is the whole document if root is set.
func (r *reader) item(i int, ctx *context, root bool) error {
	err := errUnusual
	if !r.expandAll || r.in.Kind(i) != tape.Object {
		err = r.walker.walk(&r.in.Tape, i, ctx, root)
	}
	if errors.Is(err, errUnusual) {
		r.out.discard()
		r.expanded++
		err = r.expand(i, ctx, root)
	}
	if err != nil {
		return err
	}
	if r.out.onlyDroppedKeys() && ctx == r.contexts.initial && r.in.Member(i, "@context") == 0 {
		r.out.discard()
		r.out.warn(plainJSON, "", r.in.Pos(i))
	}
	return r.out.flush()
}

func (r *reader) errorAt(i int, cause, remedy string) error {
	return &diag.Error{File: r.doc.File, Pos: r.in.Pos(i), Cause: cause, Remedy: remedy}
}
