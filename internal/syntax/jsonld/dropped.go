package jsonld

import (
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// What the keys that would be dropped expand to instead.
const (
	undefinedVocab = "x-undefined:"
	ignoredIRI     = "x-ignored:"
)

// warnOfDroppedKeys finds the keys that json-gold drops without a word, by
// expanding the item again with a vocabulary that keeps them.
func (e *expansion) warnOfDroppedKeys(out *batch) {
	probe := ld.CopyContext(e.active.Context)
	if probe.Values.Vocab == nil {
		probe.Values.Vocab = new(undefinedVocab)
	}
	for name, definition := range probe.TermDefinitions {
		if definition == nil {
			probe.TermDefinitions[name] = &ld.TermDefinition{ID: ignoredIRI, Type: "@json"}
		}
	}
	// Safe mode fails on a key that is dropped even so, as under a null context.
	options := e.contexts.options
	options.SafeMode = true
	defer func() {
		options.SafeMode = false
		e.contexts.loader.failure = nil // of a context within a dropped value, which the item does not need
	}()
	var result any
	err := guard(func() (err error) {
		result, err = ld.NewJsonLdApi().Expand(e.outer.Context, "", e.input(e.t.End(e.item), probe), options, false, nil)
		return err
	})
	if err != nil {
		out.warn(someKey, "", e.t.Pos(e.item))
		return
	}
	keys := map[string][]int{}
	for _, key := range e.keys() {
		keys[e.t.Text(key)] = append(keys[e.t.Text(key)], key)
	}
	var dropped []int
	eachUndefined(result, func(name string, value any) {
		// Of the keys with this name, the one behind the value is the last before it.
		if n, _ := slices.BinarySearch(keys[name], e.origins.values(value, e.item).origin); keys[name] != nil {
			dropped = append(dropped, keys[name][max(n-1, 0)])
		}
	})
	slices.Sort(dropped)
	for _, key := range dropped {
		out.warn(undefinedKey, e.t.Text(key), e.t.Pos(key))
	}
}

func eachUndefined(expanded any, visit func(name string, value any)) {
	switch expanded := expanded.(type) {
	case []any:
		for _, item := range expanded {
			eachUndefined(item, visit)
		}
	case map[string]any:
		for key, value := range expanded {
			if name, ok := strings.CutPrefix(key, undefinedVocab); ok {
				visit(name, value)
			} else if key != "@value" {
				eachUndefined(value, visit)
			}
		}
	}
}

// warnOfFreeValues finds the scalars that stand directly in a graph.
func (e *expansion) warnOfFreeValues(out *batch) {
	for _, key := range e.keys() {
		if e.active.property(e.t.Text(key)).keyword != kwGraph {
			continue
		}
		for i := key + 1; i < e.t.End(key+1); i++ {
			switch e.t.Kind(i) {
			case tape.Object:
				i = e.t.End(i) - 1
			case tape.Array, tape.Null:
			default:
				out.warn(freeValue, "", e.t.Pos(i))
			}
		}
	}
}

// keys returns the keys at every depth of the item, in the order written.
func (e *expansion) keys() []int {
	var keys []int
	for i := e.item; i < e.t.End(e.item); i++ {
		if e.t.Kind(i) == tape.Object {
			keys = slices.AppendSeq(keys, e.t.Keys(i))
		}
	}
	slices.Sort(keys)
	return keys
}
