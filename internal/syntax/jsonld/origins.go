package jsonld

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
)

// A bare is a number or boolean. json-gold passes it through untouched, so no digit is lost.
type bare struct {
	token int
	text  string
}

func (b bare) String() string { return b.text }

// MarshalJSON serves JSON literals.
func (b bare) MarshalJSON() ([]byte, error) { return []byte(b.text), nil }

// origins traces the parts of an expanded item back to their tokens, which give
// them an order and a position. Node objects are reported by json-gold, strings
// that it passes through are known by their address, and IRIs by their text.
type origins struct {
	*expansion
	addresses map[unsafe.Pointer]int
	iris      map[string][]int  // the strings that may expand to each IRI, in order
	repairs   map[string]string // json-gold's resolution of a relative IRI, to the right one
}

func newOrigins(e *expansion) *origins {
	return &origins{expansion: e, addresses: map[unsafe.Pointer]int{}}
}

func addressOf(object any) unsafe.Pointer { return reflect.ValueOf(object).UnsafePointer() }

func (o *origins) addString(i int) string {
	text := o.t.Text(i)
	if text != "" {
		o.addresses[addressOf(text)] = i
	}
	return text
}

func (o *origins) addObject(i int, object map[string]any) map[string]any {
	o.addresses[addressOf(object)] = i
	return object
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// addNode notes that the object at a JSON Pointer within input became node, and returns its token.
func (o *origins) addNode(input any, pointer string, node any) int {
	for _, step := range strings.Split(pointer, "/")[1:] {
		switch parent := input.(type) {
		case []any:
			index, _ := strconv.Atoi(step)
			input = parent[index]
		case map[string]any:
			// Within a container map, a lone object is counted as an array of one.
			if child, ok := parent[pointerEscapes.Replace(step)]; ok {
				input = child
			}
		}
	}
	i := o.item
	if object, ok := input.(map[string]any); ok {
		i = o.addresses[addressOf(object)]
	}
	o.addresses[addressOf(node)] = i
	return i
}

const unknown = -1

// of returns the token behind a scalar or an object, or unknown.
func (o *origins) of(value any) int {
	switch value := value.(type) {
	case bare:
		return value.token
	case string, map[string]any:
		if i, ok := o.addresses[addressOf(value)]; ok && value != "" {
			return i
		}
	}
	return unknown
}

// ofIRI returns an expanded IRI as it should be, and the first token from near on that may be behind it.
func (o *origins) ofIRI(expanded string, near int) (string, int) {
	if i := o.of(expanded); i != unknown {
		return expanded, i
	}
	if o.iris == nil {
		o.indexIRIs()
	}
	if right, ok := o.repairs[expanded]; ok && o.iris[expanded] == nil {
		expanded = right
	}
	tokens := o.iris[expanded]
	if n, _ := slices.BinarySearch(tokens, near); n < len(tokens) {
		return expanded, tokens[n]
	}
	return expanded, unknown
}

// indexIRIs expands every string of the item as if it were an IRI. It also
// notes where json-gold's resolution differs, since that percent-encodes and
// removes empty segments, which changes an IRI's identity.
func (o *origins) indexIRIs() {
	o.iris, o.repairs = map[string][]int{}, map[string]string{}
	bases := o.bases()
	for i := o.item; i < o.t.End(o.item); i++ {
		if o.t.Kind(i) != tape.String {
			continue
		}
		text := o.t.Text(i)
		for _, to := range [...]relativity{document, vocabulary} {
			expanded := string(o.active.appendIRI(nil, text, to))
			o.iris[expanded] = append(o.iris[expanded], i)
		}
		if iri.IsAbsolute(text) || looksLikeKeyword(text) {
			continue
		}
		for _, base := range bases {
			right := iri.Resolve(base, text)
			o.iris[right] = append(o.iris[right], i)
			if theirs := ld.Resolve(base, text); theirs != right {
				o.repairs[theirs] = right
			}
		}
	}
}

// bases returns the bases that may be in force somewhere in the item.
func (o *origins) bases() []string {
	const most = 16
	bases := []string{o.active.Values.Base, o.contexts.options.Base}
	for i := o.item; i < o.t.End(o.item); i++ {
		local := o.inner[i]
		for j := 0; local != nil && j < local.Len()-1 && len(bases) < most; j++ {
			if local.Text(j) != "@base" {
				continue
			}
			if base := iri.Resolve(bases[0], local.Text(j+1)); !slices.Contains(bases, base) {
				bases = append(bases, base)
			}
		}
	}
	return slices.Compact(bases)
}
