package jsonld

import (
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// checkDefinitions refuses the invalid term definitions of the local context i that json-gold lets pass.
func checkDefinitions(file string, t *tape.Tape, i int) error {
	if t.Kind(i) == tape.Array {
		for part := range t.Items(i) {
			if err := checkDefinitions(file, t, part); err != nil {
				return err
			}
		}
	}
	if t.Kind(i) != tape.Object {
		return nil
	}
	for key := range t.Keys(i) {
		refuse := func(code ld.ErrorCode, detail, remedy string) error {
			return &diag.Error{File: file, Pos: t.Pos(key), Cause: invalid(code, detail), Remedy: remedy}
		}
		switch name := t.Text(key); {
		case name == "":
			return refuse(ld.InvalidTermDefinition, "the term is empty", `name it, or set "@vocab" for keys without a prefix`)
		case name == "@context":
			return refuse(ld.KeywordRedefinition, `"@context" stands directly within a context`, "move its entries up one level")
		case name == "@type" && t.Kind(key+1) == tape.Object && t.End(key+1) == key+2:
			return refuse(ld.KeywordRedefinition, `the definition of "@type" is empty`, `remove it, or give it "@container": "@set"`)
		}
	}
	return nil
}

// checkScoped refuses a relative IRI in a term's own context i, since json-gold may apply that context twice.
func checkScoped(file string, t *tape.Tape, i int) error {
	parts := []int{i}
	if t.Kind(i) == tape.Array {
		parts = slices.Collect(t.Items(i))
	}
	for _, part := range parts {
		if t.Kind(part) != tape.Object {
			continue
		}
		for _, key := range []string{"@base", "@vocab"} {
			if value := t.Member(part, key); value != 0 && t.Kind(value) == tape.String && t.Text(value) != "" && !strings.Contains(t.Text(value), ":") {
				return &diag.Error{File: file, Pos: t.Pos(value), Cause: `a relative "` + key + `" in a term's own context is not supported`, Remedy: "write it as an absolute IRI"}
			}
		}
	}
	return nil
}

// mendDefinitions rewrites the valid term definitions that json-gold would misread.
func mendDefinitions(entries map[string]any) map[string]any {
	for name, value := range entries {
		definition, _ := value.(map[string]any)
		// json-gold looks for a term's container within the term's own null
		// context, and would read a graph or list as a plain node or set.
		id, _ := definition["@id"].(string)
		if scoped, has := definition["@context"]; has && scoped == nil && definition["@container"] != nil && strings.Contains(id, ":") {
			definition["@context"] = []any{nil, map[string]any{name: map[string]any{"@id": id, "@container": definition["@container"]}}}
		}
		// A definition by a word that is reserved for future keywords is to be ignored. json-gold does so only for "@id".
		if reverse, _ := definition["@reverse"].(string); id == "" && looksLikeKeyword(reverse) && !ld.IsKeyword(reverse) {
			entries[name] = map[string]any{"@id": reverse}
		}
	}
	return entries
}
