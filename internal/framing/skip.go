package framing

import (
	"errors"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// spoil returns a mistake in the unit or, if such units are skipped, notes it for when the unit ends.
func (f *Framer) spoil(mistake error) error {
	if f.options.Skip == nil {
		return mistake
	}
	if f.unit.mistake == nil {
		f.unit.mistake = mistake
	}
	return nil
}

// reject returns a mistake or, if they are skipped, hands it on with the statements that it spoils.
func (f *Framer) reject(mistake error, name term.Key, about, graph []statement) error {
	reason, ok := errors.AsType[*diag.Error](mistake)
	if !ok || f.options.Skip == nil {
		return mistake
	}
	return f.options.Skip(reason, &syntax.Element{Name: name, About: triples(about), Graph: triples(graph)})
}

func triples(statements []statement) []term.Triple {
	return convert(statements, func(s statement) term.Triple { return s.triple() })
}

// DiscardMessage forgets what has been read of the current message. It needs [Options.Skip].
func (f *Framer) DiscardMessage() { f.rewind() }
