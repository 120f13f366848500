package framing

import (
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// Decoded has the fields of rdfstream.Element, which documents them and converts to it.
type Decoded struct {
	Name        rdf.Term
	Predicate   rdf.Term
	Time        timestamp.Interval
	Object      rdf.Term
	Graph       []rdf.Triple
	Annotations []rdf.Triple
}

// Decode returns e in public terms. It must have been read with no triples dropped.
func (e *Element) Decode() Decoded {
	return Decoded{e.Name.Term(), e.Predicate.Term(), e.Time, e.About[0].Object.Term(), convert(e.Graph, term.Triple.Decode), convert(e.About[1:], term.Triple.Decode)}
}

// Stamp returns the timestamp triple, with the defaults filled in.
func (d Decoded) Stamp() rdf.Triple {
	if d.Predicate.IsZero() {
		d.Predicate = term.GeneratedAtTime.Term()
	}
	if d.Object.IsZero() {
		d.Object = rdf.Literal(d.Time.End.String(), term.XSD+"dateTime")
	}
	return rdf.Triple{Subject: d.Name, Predicate: d.Predicate, Object: d.Object}
}

// Encode is the inverse of [Element.Decode].
func (d Decoded) Encode() Element {
	stamp := term.EncodeTriple(d.Stamp())
	e := Element{Predicate: stamp.Predicate, Time: d.Time}
	e.Name, e.Graph = stamp.Subject, convert(d.Graph, term.EncodeTriple)
	e.About = append([]term.Triple{stamp}, convert(d.Annotations, term.EncodeTriple)...)
	return e
}

func convert[From, To any](items []From, each func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
