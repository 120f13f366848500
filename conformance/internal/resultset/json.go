package resultset

import (
	"encoding/json"
	"errors"
)

var errNoAnswer = errors.New("the document has neither results nor a boolean; write it in a SPARQL results format")

// ReadJSON reads one document of SPARQL 1.1 JSON results. It ignores members that the format does not define.
func ReadJSON(text []byte) (Set, error) {
	var document struct {
		Head    struct{ Vars []string }
		Boolean *bool
		Results *struct {
			Bindings []map[string]struct {
				Type, Value, Datatype string
				Language              string `json:"xml:lang"`
			}
		}
	}
	switch err := json.Unmarshal(text, &document); {
	case err != nil:
		return Set{}, err
	case document.Boolean != nil:
		return Set{Ask: true, Boolean: *document.Boolean}, nil
	case document.Results == nil:
		return Set{}, errNoAnswer
	}
	set := Set{Vars: document.Head.Vars}
	for _, bindings := range document.Results.Bindings {
		solution := Solution{}
		for name, b := range bindings {
			var err error
			if solution[name], err = makeTerm(b.Type, b.Value, b.Language, b.Datatype); err != nil {
				return Set{}, err
			}
		}
		set.Solutions = append(set.Solutions, solution)
	}
	return set, nil
}
