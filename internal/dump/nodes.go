package dump

import (
	"bytes"
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/spill"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A filing is a [syntax.Sink] that files each statement under a node: its graph or, in the default graph, its subject.
type filing struct {
	sorter *spill.Sorter
	count  int64
	value  []byte
	// If cautious is set, a message is held until it ends, since it may be taken back.
	cautious bool
	held     [][2][]byte

	graphs, messages, members bool
	// declared is the timestamp predicate that the document names, and hasProv is set if it uses prov:generatedAtTime as one.
	declared term.Key
	hasProv  bool
}

// What a record says of its node.
const (
	inGraph = iota // with no predicate, only that it names a graph
	about
	isMember
)

func (f *filing) file(node term.Bytes, role int64, q *syntax.Quad) error {
	f.count++
	f.value = appendNumbers(f.value[:0], role, f.count, int64(q.Pos.Line), int64(q.Pos.Column), int64(q.ObjectPos.Line), int64(q.ObjectPos.Column))
	if role == about {
		f.value = appendKeys(f.value, "", q.Predicate.View(), q.Object.View())
	} else {
		f.value = appendKeys(f.value, q.Subject.View(), q.Predicate.View(), q.Object.View())
	}
	if f.cautious && f.messages {
		f.held = append(f.held, [2][]byte{bytes.Clone(node), bytes.Clone(f.value)})
		return nil
	}
	return f.sorter.Add(node, f.value)
}

func (f *filing) BeginMessages()  { f.messages = true }
func (f *filing) DiscardMessage() { f.held = f.held[:0] }

func (f *filing) EndMessage() error {
	for _, record := range f.held {
		if err := f.sorter.Add(record[0], record[1]); err != nil {
			return err
		}
	}
	f.held = f.held[:0]
	return nil
}

func (f *filing) OpenGraph(name term.Bytes, pos diag.Pos) error {
	return f.Quad(&syntax.Quad{Graph: name, Pos: pos})
}

func (f *filing) Quad(q *syntax.Quad) error {
	if len(q.Graph) > 0 {
		f.graphs = true
		return f.file(q.Graph, inGraph, q)
	}
	switch predicate := q.Predicate.View(); {
	case predicate == framing.TreeMember: // under the member, since one subject may list millions
		f.members = true
		return f.file(q.Object, isMember, q)
	case predicate == framing.TimestampPath && q.Object.View().Tag() == term.IRI && f.declared == "":
		f.declared = q.Object.Key()
	case predicate == term.GeneratedAtTime && q.Object.View().Tag() != term.Integer:
		f.hasProv = true
	}
	return f.file(q.Subject, about, q)
}

// A node is all that was filed under one.
type node struct {
	name       term.Bytes
	statements []statement // in document order, without listings
	listings   []statement // those that make it a tree:member
	hasGraph   bool
}

type statement struct {
	syntax.Quad
	number int64
}

func (s *statement) triple() term.Triple {
	return term.Triple{Subject: s.Subject.View(), Predicate: s.Predicate.View(), Object: s.Object.View()}
}

// decodeNode reads the records of a node, one after another. It keeps neither argument.
func decodeNode(name, records []byte) *node {
	n := &node{name: bytes.Clone(name)}
	for d := decode(records); len(d.rest) > 0; {
		role, s := d.number(), statement{number: d.number()}
		s.Pos, s.ObjectPos = d.pos(), d.pos()
		s.Subject, s.Predicate, s.Object = d.bytes(), d.bytes(), d.bytes()
		switch role {
		case isMember:
			n.listings = append(n.listings, s)
			continue
		case about:
			s.Subject = n.name
		default:
			s.Graph, n.hasGraph = n.name, true
		}
		n.statements = append(n.statements, s)
	}
	return n
}

// each passes on the records of each node together, and says whether it names a graph.
func (f *filing) each(file string, yield func(name, records []byte, hasGraph bool) error) error {
	var name, records []byte
	hasGraph := false
	err := f.sorter.Each(func(key, value []byte) error {
		if !bytes.Equal(key, name) {
			if len(records) > 0 {
				if err := yield(name, records, hasGraph); err != nil {
					return err
				}
			}
			name, records, hasGraph = append(name[:0], key...), records[:0], false
		}
		if records = append(records, value...); len(records) > limit.Element.Max {
			return &diag.Error{
				File: file, Cause: fmt.Sprintf("the statements of %s pass %v", framing.Show(term.Key(name)), limit.Element),
				Remedy: "split it into several timestamped graphs, or keep static data in a file of its own",
			}
		}
		hasGraph = hasGraph || (&decoder{value}).number() == inGraph
		return nil
	})
	if err != nil || len(records) == 0 {
		return err
	}
	return yield(name, records, hasGraph)
}
