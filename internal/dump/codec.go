package dump

import (
	"encoding/binary"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// Records are numbers and terms, with no framing: only the process that wrote them reads them.

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func appendKeys(dst []byte, keys ...term.Key) []byte {
	for _, k := range keys {
		dst = append(appendNumbers(dst, int64(len(k))), k...)
	}
	return dst
}

// appendTriples leaves out a subject that repeats the one before.
func appendTriples(dst []byte, triples []term.Triple) []byte {
	dst = appendNumbers(dst, int64(len(triples)))
	for i, t := range triples {
		if i > 0 && t.Subject == triples[i-1].Subject {
			t.Subject = ""
		}
		dst = appendKeys(dst, t.Subject, t.Predicate, t.Object)
	}
	return dst
}

func appendGraph(dst []byte, g stream.Graph) []byte {
	dst = appendNumbers(appendTriples(dst, g[0].Graph), int64(len(g)))
	for _, e := range g {
		var zoned int64
		if e.Zoned {
			zoned = 1
		}
		dst = appendTriples(appendNumbers(dst, int64(e.Time.Begin), int64(e.Time.End), int64(e.Unit), zoned, int64(e.Pos.Line), int64(e.Pos.Column)), e.About)
	}
	return dst
}

// A decoder reads from its own copy of a record, which the terms that it returns share.
type decoder struct{ rest term.Bytes }

func decode(record []byte) *decoder { return &decoder{append(term.Bytes(nil), record...)} }

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) bytes() term.Bytes {
	size := d.number()
	b := d.rest[:size]
	d.rest = d.rest[size:]
	return b
}

func (d *decoder) pos() diag.Pos { return diag.Pos{Line: int(d.number()), Column: int(d.number())} }

func (d *decoder) triples() []term.Triple {
	triples := make([]term.Triple, d.number())
	for i := range triples {
		if triples[i] = (term.Triple{Subject: d.bytes().View(), Predicate: d.bytes().View(), Object: d.bytes().View()}); triples[i].Subject == "" {
			triples[i].Subject = triples[i-1].Subject
		}
	}
	return triples
}

func (d *decoder) graph() stream.Graph {
	content := d.triples()
	g := make(stream.Graph, d.number())
	for i := range g {
		e := framing.Element{
			Time: timestamp.Interval{Begin: timestamp.Instant(d.number()), End: timestamp.Instant(d.number())},
			Unit: time.Duration(d.number()), Zoned: d.number() == 1, Pos: d.pos(),
		}
		e.About, e.Graph = d.triples(), content
		e.Name, e.Predicate = e.About[0].Subject, e.About[0].Predicate
		g[i] = e
	}
	return g
}
