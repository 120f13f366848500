package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdfstream/rsp/internal/fetch"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/limit"
)

// loadContexts returns what gives one document its remote JSON-LD contexts, or nil if none can be had.
func (f *syntaxFlags) loadContexts(base string) (func(url string) ([]byte, error), error) {
	if len(f.contexts) == 0 && !f.fetch {
		return nil, nil
	}
	texts := map[string][]byte{}
	for _, arg := range f.contexts {
		at := strings.LastIndexByte(arg, '=')
		if at < 0 {
			return nil, flagError("context", arg, callError("no file is named", "write URL=FILE"))
		}
		text, err := readText(arg[at+1:], int64(limit.Term.Max))
		if err != nil {
			return nil, err
		}
		texts[arg[:at]], texts[iri.Resolve(base, arg[:at])] = text, text
	}
	remote := fetch.Contexts{Client: http.DefaultClient}
	if cache, err := os.UserCacheDir(); err == nil {
		remote.Cache = filepath.Join(cache, "rsp", "contexts")
	}
	return func(url string) ([]byte, error) {
		if text, ok := texts[url]; ok {
			return text, nil
		}
		if !f.fetch {
			return nil, os.ErrNotExist
		}
		return remote.Get(url)
	}, nil
}
