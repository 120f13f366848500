package rdfstream

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// An Error is a fault in an input. It has the fields File, Line, Column, Cause
// and Remedy, and prints as "file:line:column: cause; remedy".
type Error = diag.Error

// A Pos is a Line and a Column, from 1. An [Error] embeds one.
type Pos = diag.Pos

// ReadOptions say how to read a document. The zero value reads TriG.
type ReadOptions struct {
	// File names the input in errors. Its extension gives the format, unless Format does.
	File string
	// Format is trig, turtle, nquads, ntriples, jsonld or ndjsonld, perhaps followed by .gz or .zst.
	Format string
	// Base resolves relative IRIs, which are errors without it.
	Base string
	// Context returns the text of a remote JSON-LD context. Nothing else is ever fetched.
	Context func(url string) ([]byte, error)

	// Timestamps say what times elements: each is a predicate's IRI, or a path of
	// several. With none, every default-graph triple that gives a graph's name a date or time does.
	Timestamps [][]string
	// Whole makes one element of each message, or of the document, and unites its graphs.
	Whole bool
	// Zone applies to times that state none; nil means UTC.
	Zone *time.Location
	// Unit is what integer values of Timestamps count since 1970; 0 means milliseconds.
	Unit time.Duration
	// SkipUntimed leaves out what belongs to no element, which is otherwise an error.
	SkipUntimed bool
	// ShareLabels makes a blank node label mean the same node as in other documents
	// read with it, as a [Union] may need. The labels of messages are never shared.
	ShareLabels bool
	// Warn, if set, is told once of each kind of doubtful input.
	Warn func(*Error)
}

// documents counts the documents read, so that each has blank nodes of its own.
var documents atomic.Int64

func newScope() string { return "r" + strconv.FormatInt(documents.Add(1), 10) }

// errStop unwinds a reader when the loop over it has ended.
var errStop = errors.New("stopped")

// Read returns a single-use iterator over the elements in r, in document order.
// It reads only as the loop asks for more, and does not check the order of
// times. The caller may keep each element. A failure is yielded once, with a
// zero element, and ends the sequence; bad input is an [*Error].
func Read(r io.Reader, options ReadOptions) Stream {
	return func(yield func(Element, error) bool) {
		scope := newScope()
		format, _ := options.format() // reading reports the error
		share := stream.Share(scope, format)
		framer := framing.New(options.framing(scope), func(e *framing.Element) error {
			if options.ShareLabels {
				shared := stream.Relabel(*e, share)
				e = &shared
			}
			return proceed(yield(Element(e.Decode()), nil))
		})
		err := options.read(r, scope, framer)
		if err == nil {
			err = framer.EndMessage()
		}
		if err != nil && !errors.Is(err, errStop) {
			yield(Element{}, err)
		}
	}
}

// Quads is like [Read] for the statements of any document, such as static data. Options about time and labels do not apply.
func Quads(r io.Reader, options ReadOptions) iter.Seq2[rdf.Quad, error] {
	return func(yield func(rdf.Quad, error) bool) {
		err := options.read(r, newScope(), syntax.QuadFunc(func(q *syntax.Quad) error {
			triple := term.Triple{Subject: q.Subject.Key(), Predicate: q.Predicate.Key(), Object: q.Object.Key()}
			return proceed(yield(rdf.Quad{Triple: triple.Decode(), Graph: q.Graph.Key().Term()}, nil))
		}))
		if err != nil && !errors.Is(err, errStop) {
			yield(rdf.Quad{}, err)
		}
	}
}

func proceed(more bool) error {
	if more {
		return nil
	}
	return errStop
}

func (o ReadOptions) format() (read.Format, error) {
	format, _ := read.Named(o.File)
	return format.Override(cmp.Or(o.Format, format.String()))
}

func (o ReadOptions) read(r io.Reader, scope string, sink syntax.Sink) error {
	format, err := o.format()
	if err != nil {
		return err
	}
	return format.Read(r, syntax.Document{File: o.File, Base: o.Base, Scope: scope, Context: o.Context, Warn: o.Warn}, sink)
}

func (o ReadOptions) framing(scope string) framing.Options {
	options := framing.Options{File: o.File, Scope: scope, Whole: o.Whole, Zone: o.Zone, Unit: o.Unit, SkipUntimed: o.SkipUntimed, Warn: o.Warn}
	for _, path := range o.Timestamps {
		var track framing.Track
		for _, predicate := range path {
			track = append(track, term.Make(term.IRI, predicate))
		}
		options.Tracks = append(options.Tracks, track)
	}
	if len(options.Tracks) == 0 {
		options.Tracks, options.AllPredicates = []framing.Track{nil}, true
	}
	return options
}
