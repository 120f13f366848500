package write

import (
	"io"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// NewNQuads returns a writer of N-Quads. An element's default-graph statements
// come before its graph. One with no name is a plain graph, and is written in
// the default graph.
func NewNQuads(w io.Writer) syntax.ElementWriter { return &nquads{w: w} }

type nquads struct {
	w         io.Writer
	buf, name []byte
}

func (n *nquads) WriteElement(e *syntax.Element) error {
	if err := check(e); err != nil {
		return err
	}
	n.name = n.name[:0]
	if e.Name != "" {
		n.name = appendField(n.name, e.Name)
	}
	n.buf = appendLines(n.buf[:0], about(e), nil)
	n.buf = appendLines(n.buf, e.Graph, n.name)
	_, err := n.w.Write(n.buf)
	return err
}

func appendLines(dst []byte, triples []term.Triple, graph []byte) []byte {
	for _, t := range triples {
		dst = appendField(dst, t.Subject)
		dst = appendField(dst, t.Predicate)
		dst = appendField(dst, t.Object)
		dst = append(append(dst, graph...), ".\n"...)
	}
	return dst
}

func appendField(dst []byte, k term.Key) []byte {
	dst, _ = Prefixes{}.appendQuoted(dst, k)
	return append(dst, ' ')
}
