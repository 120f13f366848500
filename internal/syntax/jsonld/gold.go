package jsonld

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

var errPanic = errors.New("a keyword has a value of a type that it does not take")

// guard calls into json-gold, which panics on some malformed input.
func guard(call func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errPanic
		}
	}()
	return call()
}

// attempt has json-gold process value i, of which run gives it the tokens before
// limit. json-gold's errors have no place, so attempt finds one by bisection:
// the token with which the same error first arises.
func attempt(file string, t *tape.Tape, i int, run func(limit int) error) error {
	failure := guard(func() error { return run(t.End(i)) })
	if failure == nil {
		return nil
	}
	worded := word(failure)
	if worded.File != "" {
		return worded
	}
	culprit := i + sort.Search(t.End(i)-i-1, func(n int) bool {
		err := guard(func() error { return run(i + n + 1) })
		return err != nil && word(err).Cause == worded.Cause
	})
	worded.File, worded.Pos = file, t.Pos(culprit)
	return worded
}

// word turns an error of json-gold's into a message.
func word(err error) *diag.Error {
	var ours *diag.Error
	if errors.As(err, &ours) {
		clone := *ours
		return &clone
	}
	worded := &diag.Error{Cause: "invalid JSON-LD: " + err.Error(), Remedy: generalRemedy}
	var theirs *ld.JsonLdError
	if errors.As(err, &theirs) {
		worded.Cause = invalid(theirs.Code, detail(theirs))
		if remedy, ok := remedies[theirs.Code]; ok {
			worded.Remedy = remedy
		}
	}
	return worded
}

// invalid words a cause by its error code in the JSON-LD API, and a detail that may be empty.
func invalid(code ld.ErrorCode, detail string) string {
	if detail != "" {
		detail = " (" + detail + ")"
	}
	return "invalid JSON-LD: " + string(code) + detail
}

func detail(err *ld.JsonLdError) string {
	const longest = 200
	text, _ := err.Details.(string)
	text = strings.TrimPrefix(text, "invalid JSON-LD syntax; ")
	// The details of a bad container list the good ones in random order.
	if text == "" || err.Code == ld.InvalidContainerMapping || strings.Contains(text, "%!") {
		return ""
	}
	if len(text) > longest || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		text = diag.Quote(text)
	}
	return strings.TrimSuffix(text, ".")
}

const generalRemedy = "correct it as the JSON-LD 1.1 grammar requires"

var remedies = map[ld.ErrorCode]string{
	ld.CollidingKeywords:           "use the keyword or one of its aliases, once",
	ld.CyclicIRIMapping:            "define the term by a full IRI",
	ld.InvalidBaseIRI:              `give "@base" an absolute IRI or null`,
	ld.InvalidContainerMapping:     `use @list, @set, @index, @language, @id, @type or @graph`,
	ld.InvalidDefaultLanguage:      "give a language tag or null",
	ld.InvalidIDValue:              "write the identifier as one string",
	ld.InvalidIncludedValue:        "include only node objects that have properties",
	ld.InvalidIndexValue:           "write the index as a string",
	ld.InvalidIRIMapping:           `map the term to an absolute IRI, define the prefix that it uses, or set "@vocab"`,
	ld.InvalidLanguageMapValue:     "give each language a string or an array of strings",
	ld.InvalidLanguageTaggedString: `write a tag such as "en"`,
	ld.InvalidLanguageTaggedValue:  `write the value as a string, or remove "@language"`,
	ld.InvalidLocalContext:         "give an object, a URL, null, or an array of these",
	ld.InvalidReversePropertyValue: "give a reverse property only nodes as values",
	ld.InvalidSetOrListObject:      "move the other keys to a node object",
	ld.InvalidTermDefinition:       `define the term by an IRI, by null, or by an object with keys such as "@id" and "@type"`,
	ld.InvalidTypeMapping:          `give "@type" an absolute IRI, "@id", "@vocab", "@json" or "@none"`,
	ld.InvalidTypeValue:            "write each type as a string",
	ld.InvalidTypedValue:           "give the datatype as one absolute IRI",
	ld.InvalidValueObject:          `beside "@value", keep only "@type" or "@language"`,
	ld.InvalidValueObjectValue:     `give a string, number or boolean, or add "@type": "@json"`,
	ld.InvalidVersionValue:         "write the number 1.1, without quotes",
	ld.InvalidVocabMapping:         "give an IRI or null",
	ld.KeywordRedefinition:         "remove the definition, or give the keyword an alias instead",
	ld.ProtectedTermRedefinition:   "keep the earlier definition, or use another term",
}

// checkKeys refuses value i if it repeats a key, since json-gold would see only one of the values.
func checkKeys(file string, t *tape.Tape, i int) error {
	key := t.RepeatedKey(i)
	if key == 0 {
		return nil
	}
	return &diag.Error{File: file, Pos: t.Pos(key),
		Cause:  fmt.Sprintf("the key %s occurs twice in this object", diag.Quote(t.Text(key))),
		Remedy: "give it once, with an array if it has several values"}
}

// toValue returns value i in the form that json-gold takes, less the tokens
// from limit on. It calls convert on the scalars, and on each object once it is filled.
func toValue(t *tape.Tape, i, limit int, convert func(i int, object map[string]any) any) any {
	switch t.Kind(i) {
	case tape.Null:
		return nil
	case tape.Array:
		items := []any{}
		for item := range t.Items(i) {
			if item < limit {
				items = append(items, toValue(t, item, limit, convert))
			}
		}
		return items
	case tape.Object:
		object := map[string]any{}
		for key := range t.Keys(i) {
			if key+1 < limit {
				object[t.Text(key)] = toValue(t, key+1, limit, convert)
			}
		}
		return convert(i, object)
	default:
		return convert(i, nil)
	}
}

// plainValue is [toValue] for a context, with the types of encoding/json.
// The result shares the tape's text.
func plainValue(t *tape.Tape, i, limit int) any {
	return toValue(t, i, limit, func(i int, object map[string]any) any {
		switch t.Kind(i) {
		case tape.Object:
			return mendDefinitions(object)
		case tape.String:
			return t.Text(i)
		case tape.Number:
			number, _ := strconv.ParseFloat(t.Text(i), 64) // only "@version" takes one, and compares it with 1.1
			return number
		default:
			return t.Kind(i) == tape.True
		}
	})
}
