package intake

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Document is the body of a request, or a broker's message.
type Document struct {
	// File names it in errors.
	File string
	Data []byte
	// Format names its syntax, or is empty if the sender has not said.
	Format string
	// Message is set if it comes from a broker, which cannot be told of mistakes.
	Message    bool
	Topic, Key string
}

// A Reader finds what documents hold for a stream.
type Reader struct {
	Rules *Rules
	State *stored.Stream
	// Expected is how queries read the stream, which settles what JSON is while the stream is undecided.
	Expected stored.Kind
	Arrival  timestamp.Instant
	// Context gives the JSON-LD contexts that the operator has supplied. It may be nil.
	Context func(url string) ([]byte, error)
	// Limit is for the bytes of all terms, which prefixes and contexts can make many times those of the text.
	Limit int
}

// A Post is what some documents hold, with times that have not been judged yet.
type Post struct {
	stored.Batch
	Kind     stored.Kind
	Timing   []string
	Warnings []*diag.Error

	size int
	// files has the document of each graph or record.
	files   []string
	origins pipeline.Origins
}

// ErrTooLarge is wrapped by the error for documents that pass [Reader.Limit].
var ErrTooLarge = errors.New("too large")

// TooLarge returns the error for a file whose terms pass a limit.
func TooLarge(file string, most int) error {
	return errors.Join(&diag.Error{
		File: file, Cause: "the terms, written in full, pass the limit of " + limit.ShowSize(int64(most)), Remedy: "send it in smaller parts",
	}, ErrTooLarge)
}

// ScopeMark starts the label of every blank node that has been posted, and of none that a query makes.
const ScopeMark = "x"

// NewScope returns a scope for the blank nodes of one document, which no other has.
func NewScope() string { return ScopeMark + strings.ToLower(rand.Text()[:13]) }

// Read returns the post that documents make, or the first mistake in one that is no message.
func (r Reader) Read(documents []Document) (*Post, error) {
	p := &Post{Batch: stored.Batch{Arrival: r.Arrival, Heartbeat: timestamp.Min}, Kind: r.State.Kind, Timing: r.Rules.Timing(r.State)}
	for _, doc := range documents {
		if doc.Message && len(doc.Data) == 0 { // a tombstone has no syntax, and so no kind that could be the wrong one
			continue
		}
		before := *p
		err := r.document(p, doc)
		if err == nil {
			continue
		}
		reason, ok := errors.AsType[*diag.Error](err)
		if !ok || !doc.Message {
			return nil, err
		}
		*p = before
		p.reject(reason, string(doc.Data))
	}
	return p, nil
}

func (r Reader) document(p *Post, doc Document) error {
	format, kind := r.format(p, doc)
	if p.Kind != stored.Undecided && kind != p.Kind || len(p.Timing) > 0 && p.Timing[0] != Arrival && isKey(p.Timing[0]) != (kind == stored.Records) {
		if kind == stored.Records {
			return &diag.Error{File: doc.File, Cause: "this has records, but the stream is one of RDF", Remedy: "send RDF with its Content-Type, or use another stream, whose timestamp is ?key or none"}
		}
		return &diag.Error{File: doc.File, Cause: "this is read as RDF, but the stream is one of records", Remedy: "send JSON or CSV with its Content-Type, or use another stream"}
	}
	if reason := r.Rules.keyFits(kind); reason != nil {
		reason.File = doc.File
		return reason
	}
	find := r.elements
	if kind == stored.Records {
		find = r.records
	}
	err := find(p, doc, format)
	if len(p.Graphs)+len(p.Records) > 0 {
		p.Kind = kind
	}
	return err
}

var looksLikeLinkedData = regexp.MustCompile(`"@(context|graph|id)"\s*:`)

// format returns a document's syntax, and what it holds.
func (r Reader) format(p *Post, doc Document) (read.Format, stored.Kind) {
	start, name := doc.Data[:min(len(doc.Data), 4096)], cmp.Or(doc.Format, r.Rules.format)
	if name == "" && read.LooksLikeJSON(start) {
		name = "json"
	}
	format, _ := read.Named(name) // TriG, if it has none
	switch {
	case !format.HasRecords():
		return format, stored.Elements
	case !format.HasRDF():
		return format, stored.Records
	case len(p.Timing) > 0 && isKey(p.Timing[0]):
		return format, stored.Records
	case looksLikeLinkedData.Match(start) && cmp.Or(p.Kind, r.Expected) != stored.Records:
		return format, stored.Elements
	default:
		return format, cmp.Or(p.Kind, r.Expected, stored.Records)
	}
}

func (r Reader) syntax(p *Post, doc Document) syntax.Document {
	d := syntax.Document{File: doc.File, Base: r.Rules.base, Scope: NewScope(), Context: r.Context, Warn: p.warn}
	if r.Rules.SkipMalformed && !doc.Message {
		d.Skip = p.skip
	}
	return d
}

func (p *Post) warn(warning *diag.Error) {
	const most = 10
	if len(p.Warnings) < most && !slices.ContainsFunc(p.Warnings, func(w *diag.Error) bool { return w.Cause == warning.Cause }) {
		p.Warnings = append(p.Warnings, warning)
	}
}

func (p *Post) skip(reason *diag.Error, text []byte) error {
	p.reject(reason, string(bytes.TrimSpace(text)))
	return nil
}

func (p *Post) reject(reason *diag.Error, text string) {
	p.Rejects = append(p.Rejects, stored.Reject{Reason: *reason, Text: text})
}

// Size returns about how much memory triples take.
func Size(triples ...term.Triple) (size int) {
	for _, t := range triples {
		size += len(t.Subject) + len(t.Predicate) + len(t.Object)
	}
	return size
}
