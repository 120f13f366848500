package network

import (
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
)

// Expand returns the IRI that a user means by a name: <iri>, a name with one of
// the given or the well-known prefixes, or anything else as it is.
func Expand(name string, prefixes map[string]string) string {
	if inner, ok := strings.CutPrefix(name, "<"); ok {
		return strings.TrimSuffix(inner, ">")
	}
	if prefix, local, ok := strings.Cut(name, ":"); ok && !strings.HasPrefix(local, "//") {
		for _, known := range []map[string]string{prefixes, term.WellKnown()} {
			if namespace, ok := known[prefix]; ok {
				return namespace + local
			}
		}
	}
	return name
}

// FindInput returns the input with a name: its IRI, a prefixed name, or an unambiguous last segment of the IRI.
func (n *Network) FindInput(name string) (*Input, error) {
	return find(n, name, "reads", n.Inputs, func(in *Input) string { return in.Stream })
}

// FindProduct is like [Network.FindInput], for the streams that the program makes.
func (n *Network) FindProduct(name string) (*Product, error) {
	return find(n, name, "names", n.Products, func(p *Product) string { return p.Name })
}

func find[T any](n *Network, name, verb string, items []*T, iriOf func(*T) string) (*T, error) {
	var all, near []string
	var found *T
	for _, item := range items {
		iri := iriOf(item)
		switch {
		case iri == "":
			continue
		case iri == name || iri == Expand(name, n.program.Prefixes):
			return item, nil
		case LastSegment(iri) == name:
			found, near = item, append(near, n.Prefixes.IRI(iri))
		}
		all = append(all, n.Prefixes.IRI(iri))
	}
	switch {
	case len(near) == 1:
		return found, nil
	case len(near) > 1:
		return nil, &diag.Error{Cause: fmt.Sprintf("%s could be %s", diag.Quote(name), strings.Join(near, " or ")), Remedy: "write the stream's name in full"}
	case len(all) == 0:
		return nil, &diag.Error{Cause: fmt.Sprintf("the query %s no stream %s", verb, diag.Quote(name)), Remedy: "name the stream in the query"}
	default:
		return nil, &diag.Error{Cause: fmt.Sprintf("the query %s no stream %s", verb, diag.Quote(name)), Remedy: "use one of: " + strings.Join(all, ", ")}
	}
}

// LastSegment returns what follows the last slash, hash or colon of an IRI.
func LastSegment(iri string) string {
	iri = strings.TrimRight(iri, "/#")
	return iri[strings.LastIndexAny(iri, "/#:")+1:]
}

// ShortName returns the shortest name by which [Network.FindInput] finds the input.
func (in *Input) ShortName() string {
	if found, _ := in.network.FindInput(LastSegment(in.Stream)); found == in {
		return LastSegment(in.Stream)
	}
	return in.Stream
}
