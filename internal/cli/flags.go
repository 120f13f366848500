package cli

import (
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// A selector picks, among the values of a flag, those for one input. A value
// is for every input, or for one if it is written NAME=VALUE.
type selector struct {
	prefixes map[string]string
	// names says whether a name is an input's, and whether it is this one's.
	names func(name string) (known, mine bool)
	// static is set for static data beside streams, whose extension counts for more than --input-format.
	static bool
	// records is set for an input that is read as rows, and not as RDF.
	records bool
}

// all returns the values for this input: its own if it has any, or else the general ones.
func (s selector) all(values []string) []string {
	var own, general []string
	for _, value := range values {
		switch rest, known, mine := s.split(value); {
		case !known:
			general = append(general, value)
		case mine:
			own = append(own, rest)
		}
	}
	if own != nil {
		return own
	}
	return general
}

func (s selector) split(value string) (rest string, known, mine bool) {
	for at, c := range value {
		if c != '=' {
			continue
		}
		if known, mine := s.names(value[:at]); known {
			return value[at+1:], true, mine
		}
	}
	return value, false, false
}

// set parses the last value for this input into target, if there is one.
func set[T any](s selector, flag string, values []string, target *T, parse func(string) (T, error)) error {
	values = s.all(values)
	if len(values) == 0 {
		return nil
	}
	value := values[len(values)-1]
	parsed, err := parse(value)
	if name, rest, named := strings.Cut(value, "="); err != nil && named {
		if _, fault := parse(rest); fault == nil {
			err = callError("no input is named "+diag.Quote(name), "use the name that binds it, or leave out the name to mean every input")
		}
	}
	if err != nil {
		return flagError(flag, value, err)
	}
	*target = parsed
	return nil
}

func flagError(flag, value string, err error) error {
	return fmt.Errorf("--%s %s: %w", flag, diag.Quote(withoutSecrets(value)), err)
}
