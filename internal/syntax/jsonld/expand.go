package jsonld

import (
	"cmp"
	"errors"
	"slices"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// An expansion takes one item, an object, through json-gold.
type expansion struct {
	contexts *contexts
	t        *tape.Tape
	item     int
	outer    *context           // around the item
	active   *context           // with the item's own context
	inner    map[int]*tape.Tape // the contexts within the item, by their raw tokens
	origins  *origins
}

// expand adds to the batch the statements of object i, whatever features it uses.
func (r *reader) expand(i int, ctx *context, root bool) error {
	e := &expansion{contexts: r.contexts, t: &r.in.Tape, item: i, outer: ctx.outer, active: ctx.outer}
	if err := checkKeys(r.doc.File, e.t, i); err != nil {
		return err
	}
	if err := e.readContexts(); err != nil {
		return err
	}
	var result any
	err := attempt(r.doc.File, e.t, i, func(limit int) (err error) {
		result, err = e.run(limit)
		return err
	})
	if err != nil {
		return err
	}
	if object, _ := result.(map[string]any); root && len(object) == 1 && object["@graph"] != nil {
		result = object["@graph"]
	}
	var expanded tape.Tape
	e.origins.values(result, i).write(&expanded, e.t)
	if r.doc.Warn != nil {
		e.warnOfDroppedKeys(r.out)
		e.warnOfFreeValues(r.out)
	}
	err = r.walker.walk(&expanded, 0, r.contexts.none, false)
	if errors.Is(err, errUnusual) {
		return &diag.Error{File: r.doc.File, Pos: expanded.Pos(r.walker.stuck),
			Cause: "invalid JSON-LD: this is neither a node, a value nor a list", Remedy: generalRemedy}
	}
	return err
}

func (e *expansion) readContexts() (err error) {
	own := e.t.Member(e.item, "@context")
	e.inner = map[int]*tape.Tape{}
	for i := e.item; i < e.t.End(e.item) && err == nil; i++ {
		switch {
		case e.t.Kind(i) != tape.Raw:
		case i == own:
			e.active, err = e.contexts.extend(e.outer, e.t, i)
		default:
			e.inner[i], err = e.contexts.parseLocal(e.t.Text(i), e.t.Pos(i))
		}
	}
	return err
}

// run expands the tokens of the item that come before limit.
func (e *expansion) run(limit int) (any, error) {
	e.origins = newOrigins(e)
	input := e.input(limit, e.active.Context)
	options := *e.contexts.options
	var swallowed error
	options.ExpandedElementHandler = func(pointer string, node any) {
		if i := e.origins.addNode(input, pointer, node); e.isSet(i) {
			swallowed = errInCollection
		}
	}
	result, err := ld.NewJsonLdApi().Expand(e.outer.Context, "", input, &options, false, nil)
	if err == nil && (swallowed != nil || hasBrokenList(result)) {
		err = cmp.Or(e.contexts.loader.failure, errInCollection)
	}
	return result, err
}

// json-gold swallows an error within "@set" or "@list": it makes a node of the
// set, and a list of one nil of the list.
var errInCollection = errors.New(`a "@list" or "@set" holds an invalid value`)

func (e *expansion) isSet(i int) bool {
	for key := range e.t.Keys(i) {
		if e.active.property(e.t.Text(key)).keyword == kwSet {
			return true
		}
	}
	return false
}

func hasBrokenList(expanded any) bool {
	switch expanded := expanded.(type) {
	case []any:
		return slices.ContainsFunc(expanded, hasBrokenList)
	case map[string]any:
		items, _ := expanded["@list"].([]any)
		if len(items) == 1 && items[0] == nil {
			return true
		}
		for key, value := range expanded {
			if key != "@value" && hasBrokenList(value) {
				return true
			}
		}
	}
	return false
}

// mendNulls makes an empty array of a null "@list" or "@set", which would pass for a swallowed error.
// The array is nil, so within a JSON literal it is still written as null.
func (e *expansion) mendNulls(object map[string]any) map[string]any {
	for key, value := range object {
		if value != nil {
			continue
		}
		if kw := e.active.property(key).keyword; kw == kwList || kw == kwSet {
			object[key] = []any(nil)
		}
	}
	return object
}

// input returns the item as json-gold takes it, with active standing for its own context.
func (e *expansion) input(limit int, active *ld.Context) map[string]any {
	input := toValue(e.t, e.item, limit, func(i int, object map[string]any) any {
		switch e.t.Kind(i) {
		case tape.Object:
			return e.origins.addObject(i, e.mendNulls(object))
		case tape.String:
			return e.origins.addString(i)
		case tape.Raw:
			if local := e.inner[i]; local != nil {
				return e.contexts.settle(plainValue(local, 0, local.Len()), e.active)
			}
			return nil
		default:
			return bare{i, e.t.Text(i)}
		}
	}).(map[string]any)
	input["@context"] = active
	return input
}
