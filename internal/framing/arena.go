package framing

import "github.com/rdfstream/rsp/internal/term"

// An arena hands out memory in pieces of larger blocks, which costs far less
// than one allocation each. Nothing is reused: the collector frees a block once
// its last piece is unreachable.
type arena struct {
	text    []byte
	triples []term.Triple
	block   int // the size of the latest block of triples
}

// Blocks grow to these sizes, so that a short message takes little.
const (
	textBlock   = 32 << 10
	tripleBlock = 512
)

func (a *arena) key(b term.Bytes) term.Key {
	if len(b) > cap(a.text)-len(a.text) {
		a.text = make([]byte, 0, max(len(b), min(textBlock, 4*cap(a.text)+256)))
	}
	start := len(a.text)
	a.text = append(a.text, b...)
	return term.Bytes(a.text[start:]).View()
}

// list returns an empty list with room for n triples.
func (a *arena) list(n int) []term.Triple {
	if n > len(a.triples) {
		a.block = min(tripleBlock, 4*a.block+8)
		a.triples = make([]term.Triple, max(n, a.block))
	}
	list := a.triples[:0:n]
	a.triples = a.triples[n:]
	return list
}
