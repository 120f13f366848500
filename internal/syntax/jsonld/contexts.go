package jsonld

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// maxContextBytes bounds the text of one context.
const maxContextBytes = 4 << 20

// contexts processes the contexts of one input, and remembers them by their text.
type contexts struct {
	file    string
	options *ld.JsonLdOptions
	initial *context
	none    *context // has not even a base, so it leaves expanded JSON-LD as it is

	loader *loader
	cache  map[extension]*context
	weight int // of the cache, roughly in bytes
	// latest saves hashing the text when every document has the same context.
	latest       extension
	latestResult *context
}

type extension struct {
	parent *context
	text   string
}

func newContexts(doc syntax.Document) *contexts {
	remote := &loader{fetch: doc.Context}
	options := &ld.JsonLdOptions{Base: doc.Base, ProcessingMode: ld.JsonLd_1_1, DocumentLoader: remote}
	return &contexts{
		loader:  remote,
		file:    doc.File,
		options: options,
		initial: newContext(ld.NewContext(nil, options)),
		none:    newContext(ld.NewContext(nil, &ld.JsonLdOptions{})),
		cache:   map[extension]*context{},
	}
}

// extend returns parent with the local context i, a raw value, applied to it.
func (cs *contexts) extend(parent *context, t *tape.Tape, i int) (*context, error) {
	const mostWeight, weightOfTerm = 16 << 20, 200
	key := extension{parent, t.Text(i)}
	if key == cs.latest {
		return cs.latestResult, nil
	}
	key.text = strings.Clone(key.text)
	c := cs.cache[key]
	if c == nil {
		var err error
		if c, err = cs.process(parent, key.text, t.Pos(i)); err != nil {
			return nil, err
		}
		if cs.weight > mostWeight {
			clear(cs.cache)
			cs.weight = 0
		}
		cs.cache[key] = c
		cs.weight += len(key.text) + (len(c.TermDefinitions)+10)*weightOfTerm
	}
	cs.latest, cs.latestResult = key, c
	return c, nil
}

func (cs *contexts) process(parent *context, text string, pos diag.Pos) (*context, error) {
	t, err := cs.parseLocal(text, pos)
	if err != nil {
		return nil, err
	}
	var active *ld.Context
	err = attempt(cs.file, t, 0, func(limit int) (err error) {
		active, err = parent.Parse(cs.settle(plainValue(t, 0, limit), parent))
		return err
	})
	if err != nil {
		return nil, err
	}
	return newContext(active), nil
}

// parseLocal is [parseContext] for the value of a "@context" in the input.
func (cs *contexts) parseLocal(text string, pos diag.Pos) (*tape.Tape, error) {
	t, err := parseContext([]byte(text), cs.file, pos)
	if err != nil {
		return nil, err
	}
	return t, checkDefinitions(cs.file, t, 0)
}

// parseContext scans the text of a context, and refuses one that would take
// json-gold too much memory or stack, or that it would misread.
func parseContext(text []byte, file string, pos diag.Pos) (*tape.Tape, error) {
	if len(text) > maxContextBytes {
		return nil, &diag.Error{File: file, Pos: pos,
			Cause:  fmt.Sprintf("this context is larger than the limit of %d MiB", maxContextBytes>>20),
			Remedy: "leave out the terms that the data does not use"}
	}
	t, err := tape.Parse(text, tape.Options{File: file, Start: pos})
	if err != nil {
		return nil, err
	}
	for i := range t.Len() {
		if t.Kind(i) != tape.Object {
			continue
		}
		if t.End(i)-i > limit.Nesting.Max && interdependent(t, i) > limit.Nesting.Max {
			return nil, &diag.Error{File: file, Pos: t.Pos(i),
				Cause:  fmt.Sprintf("the terms of this context that both use another and are used by one pass %v", limit.Nesting),
				Remedy: "define them by full IRIs"}
		}
		if id := t.Member(i, "@id"); id != 0 && t.Text(id) == "@nest" && t.Member(i, "@context") != 0 {
			return nil, &diag.Error{File: file, Pos: t.Pos(i),
				Cause:  `an alias of "@nest" with a context of its own is not supported`,
				Remedy: "define the nested keys in the enclosing context"}
		}
		if local := t.Member(i, "@context"); local != 0 {
			if err := cmp.Or(checkDefinitions(file, t, local), checkScoped(file, t, local)); err != nil {
				return nil, err
			}
		}
	}
	return t, checkKeys(file, t, 0)
}

// interdependent counts the terms of object i that can be a link in a chain of
// definitions, which bounds how deep json-gold recurses.
func interdependent(t *tape.Tape, i int) int {
	defined := map[string]bool{}
	for key := range t.Keys(i) {
		defined[t.Text(key)] = true
	}
	uses, used := map[string]bool{}, map[string]bool{}
	for key := range t.Keys(i) {
		for j := key; j < t.End(key+1); j++ {
			prefix, _, _ := strings.Cut(t.Text(j), ":")
			for _, name := range [...]string{prefix, t.Text(j)} {
				if defined[name] && name != t.Text(key) {
					uses[t.Text(key)], used[name] = true, true
				}
			}
		}
	}
	count := 0
	for name := range uses {
		if used[name] {
			count++
		}
	}
	return count
}

// settle resolves the relative IRIs of a local context wherever json-gold would
// get them wrong: it percent-encodes "@base" and "@vocab", loses the "#" of "#",
// and lets "@base" move remote contexts.
func (cs *contexts) settle(local any, parent *context) any {
	local = resolveReferences(local, cs.options.Base)
	base, hasVocab := parent.Values.Base, parent.Values.Vocab != nil
	resolve := func(entries map[string]any, key string) string {
		ref, _ := entries[key].(string)
		right := iri.Resolve(base, ref)
		if !strings.Contains(ref, ":") && right != ld.Resolve(base, ref) {
			entries[key] = right
		}
		return right
	}
	for _, part := range ld.Arrayify(local) {
		entries, ok := part.(map[string]any)
		if !ok {
			break // a null or remote context may change both
		}
		if value, has := entries["@base"]; value != nil {
			if _, ok := value.(string); ok {
				base = resolve(entries, "@base")
			}
		} else if has {
			base = ""
		}
		if value, has := entries["@vocab"]; has {
			if _, ok := value.(string); ok && !hasVocab {
				resolve(entries, "@vocab")
			}
			hasVocab = value != nil
		}
	}
	return local
}
