package jsonld

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
)

// maxRemoteContexts bounds how many contexts one remote context may bring in.
const maxRemoteContexts = 100

// A loader gives json-gold the remote contexts that the caller supplies, and no others.
type loader struct {
	fetch  func(url string) ([]byte, error)
	loaded map[string]any // the value of each document's "@context"
	// failure says why a context could not be had. That is no fault of the text that names it, and ends the reading.
	failure error
}

// LoadDocument implements [ld.DocumentLoader]. Its errors are [*diag.Error]s,
// with a place only if the fault is within the context.
func (l *loader) LoadDocument(url string) (*ld.RemoteDocument, error) {
	budget := maxRemoteContexts
	if err := l.include(url, nil, &budget); err != nil {
		return nil, err
	}
	local, err := l.load(url)
	if err != nil {
		return nil, err
	}
	if entries, ok := local.(map[string]any); ok {
		local = maps.Clone(entries) // json-gold writes to a context that it imports
	}
	return &ld.RemoteDocument{DocumentURL: url, Document: map[string]any{"@context": local}}, nil
}

// include loads a context and those that it includes. json-gold would follow a
// cycle among them until the stack overflows.
func (l *loader) include(url string, path []string, budget *int) error {
	if slices.Contains(path, url) {
		return &diag.Error{Cause: fmt.Sprintf("the remote context <%s> includes itself", url), Remedy: "remove the inclusion from it"}
	}
	if *budget--; *budget < 0 {
		return &diag.Error{
			Cause:  fmt.Sprintf("the remote context <%s> includes more than the limit of %d contexts", path[0], maxRemoteContexts),
			Remedy: "merge them into one",
		}
	}
	local, err := l.load(url)
	if err != nil {
		return err
	}
	for _, part := range ld.Arrayify(local) {
		if included, ok := part.(string); ok {
			if err := l.include(included, append(path, url), budget); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) load(url string) (any, error) {
	const mostKept = 2 * maxRemoteContexts
	if local, ok := l.loaded[url]; ok {
		return local, nil
	}
	if l.failure != nil { // the search for its place must not wait for the server again at each step
		return nil, l.failure
	}
	text, err := l.text(url)
	if err != nil {
		l.failure = err
		return nil, err
	}
	t, err := parseContext(text, url, diag.Pos{})
	if err != nil {
		return nil, err
	}
	entries, _ := plainValue(t, 0, t.Len()).(map[string]any)
	local, ok := entries["@context"]
	if !ok {
		return nil, &diag.Error{
			Cause:  fmt.Sprintf(`the remote context <%s> is not a JSON object with the key "@context"`, url),
			Remedy: `enclose its definitions in {"@context": …}`,
		}
	}
	if l.loaded == nil || len(l.loaded) == mostKept {
		l.loaded = map[string]any{}
	}
	l.loaded[url] = resolveReferences(local, url)
	return l.loaded[url], nil
}

func (l *loader) text(url string) ([]byte, error) {
	const longest, remedy = 2 << 10, "supply it with --context URL=FILE, or allow --fetch-contexts"
	shown := diag.Quote(url)
	if wellFormed(url) && len(url) < longest {
		shown = "<" + url + ">"
	}
	text, err := []byte(nil), fs.ErrNotExist
	if l.fetch != nil {
		text, err = l.fetch(url)
	}
	if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(url, "file:") {
		return nil, &diag.Error{Cause: fmt.Sprintf("the context %s is not supplied", shown), Remedy: "supply it with --context NAME=FILE, where NAME is what the document calls it"}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &diag.Error{Cause: fmt.Sprintf("the remote context %s is not supplied", shown), Remedy: remedy}
	}
	if worded := (*diag.Error)(nil); err == nil || errors.As(err, &worded) {
		return text, err
	}
	return nil, &diag.Error{Cause: fmt.Sprintf("the remote context %s cannot be loaded: %v", shown, err), Remedy: remedy}
}

// resolveReferences makes absolute the references to other contexts within one.
// They are relative to the URL of its document, where json-gold would use "@base".
func resolveReferences(local any, url string) any {
	switch local := local.(type) {
	case string:
		return iri.Resolve(url, local)
	case []any:
		for i, part := range local {
			local[i] = resolveReferences(part, url)
		}
	case map[string]any:
		for key, value := range local {
			definition, _ := value.(map[string]any)
			if scoped, ok := definition["@context"]; ok {
				definition["@context"] = resolveReferences(scoped, url)
			} else if key == "@import" {
				local[key] = resolveReferences(value, url)
			}
		}
	}
	return local
}
