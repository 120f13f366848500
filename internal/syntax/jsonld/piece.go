package jsonld

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// A piece is a part of an expanded item on its way back to a tape, in the order
// in which the item was written.
type piece struct {
	key    string // within an object
	kind   tape.Kind
	text   string
	parts  []piece
	origin int // a token of the item
}

// write appends p to dst, with the positions that its origins have in source.
func (p piece) write(dst, source *tape.Tape) {
	i := dst.Add(p.kind, p.text, source.Pos(p.origin))
	for _, part := range p.parts {
		if p.kind == tape.Object {
			dst.Add(tape.String, part.key, source.Pos(part.origin))
		}
		part.write(dst, source)
	}
	dst.Close(i, dst.Len())
}

// group returns an object or array, which has the origin of its earliest part, or else near.
func group(kind tape.Kind, parts []piece, near int) piece {
	if len(parts) > 0 {
		near = slices.MinFunc(parts, byOrigin).origin
	}
	return piece{kind: kind, parts: parts, origin: near}
}

func byOrigin(a, b piece) int { return cmp.Compare(a.origin, b.origin) }

func known(origin, near int) int {
	if origin == unknown {
		return near
	}
	return origin
}

// values returns the array of the expanded objects in value, in the order written.
func (o *origins) values(value any, near int) piece {
	array := o.sequence(value, near)
	slices.SortStableFunc(array.parts, byOrigin)
	return array
}

// sequence returns the array of the expanded objects or types in value, in the order given.
func (o *origins) sequence(value any, near int) piece {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	var parts []piece
	for _, item := range items {
		switch item := item.(type) {
		case map[string]any:
			parts = append(parts, o.object(item, near))
		case string:
			parts = append(parts, o.reference(item, near))
		}
	}
	return group(tape.Array, parts, near)
}

func (o *origins) reference(expanded string, near int) piece {
	text, origin := o.ofIRI(expanded, near)
	if text == "" {
		text = "@null" // what json-gold made of a string that stands for no IRI
	}
	return piece{kind: tape.String, text: text, origin: known(origin, near)}
}

func (o *origins) object(object map[string]any, near int) piece {
	if _, ok := object["@value"]; ok {
		return o.valueObject(object, near)
	}
	origin := o.of(object)
	near = known(origin, near)
	var parts []piece
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var part piece
		switch value := object[key]; key {
		case "@id":
			id, _ := value.(string)
			part = o.reference(id, near)
		case "@list":
			part = o.sequence(value, near)
		case "@reverse":
			properties, _ := value.(map[string]any)
			part = o.object(properties, near)
		default:
			if ld.IsKeyword(key) && key != "@type" && key != "@graph" && key != "@included" {
				continue
			}
			part = o.values(value, near)
		}
		part.key = key
		parts = append(parts, part)
	}
	slices.SortStableFunc(parts, byOrigin)
	result := group(tape.Object, parts, near)
	result.origin = known(origin, result.origin)
	return result
}

func (o *origins) valueObject(object map[string]any, near int) piece {
	value := piece{key: "@value", kind: tape.String, origin: known(o.of(object["@value"]), near)}
	switch content := object["@value"].(type) {
	case string:
		value.text = content
	case bare:
		value.kind, value.text = o.t.Kind(content.token), content.text
	}
	parts := []piece{value}
	if language, ok := object["@language"].(string); ok {
		parts = append(parts, piece{key: "@language", kind: tape.String, text: language, origin: value.origin})
	}
	if datatype, ok := object["@type"]; ok {
		part := piece{key: "@type", kind: tape.Null, origin: value.origin}
		if text, ok := datatype.(string); ok {
			part.kind = tape.String
			part.text, _ = o.ofIRI(text, near)
		}
		if part.text == "@json" {
			text, _ := json.Marshal(object["@value"]) // it came from JSON
			parts[0] = piece{key: "@value", kind: verbatim, text: string(text), origin: value.origin}
		}
		parts = append(parts, part)
	}
	return piece{kind: tape.Object, parts: parts, origin: value.origin}
}

// verbatim is the kind of a JSON literal's text. The tape copies a number's
// text as it is, and a raw value would be taken for a context.
const verbatim = tape.Number
