// Package read takes the bytes of a file or pipe, in any syntax that rsp knows,
// to the reader of that syntax.
package read

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// A Format is a syntax and a compression. The zero Format is plain TriG, which Turtle and N-Triples are too.
type Format struct {
	syntax      int
	compression string
	linkedData  bool // it was named as JSON-LD, and not just as JSON
}

type readFunc func(io.Reader, syntax.Document, syntax.Sink) error

func dialect(d turtle.Dialect) readFunc {
	return func(r io.Reader, doc syntax.Document, sink syntax.Sink) error { return turtle.Read(r, d, doc, sink) }
}

type recordFunc func(io.Reader, records.Options, func(row.Row) error) error

// syntaxes lists, for each, its name and then its other names. All serve as extensions.
var syntaxes = []struct {
	names   []string
	read    readFunc
	records recordFunc
}{
	{[]string{"trig"}, dialect(turtle.TriG), nil},
	{[]string{"turtle", "ttl"}, dialect(turtle.Turtle), nil},
	{[]string{"nquads", "nq"}, dialect(turtle.NQuads), nil},
	{[]string{"ntriples", "nt"}, dialect(turtle.NTriples), nil},
	{[]string{"jsonld", "json"}, jsonld.Read, records.ReadJSON},
	{[]string{"ndjsonld", "jsonl", "ndjson"}, jsonld.ReadLines, records.ReadJSON},
	{[]string{"csv"}, nil, records.ReadCSV},
	{[]string{"tsv"}, nil, records.ReadCSV},
}

// RecordNames is like [Names], for the formats that hold records.
const RecordNames = "jsonl, json, csv or tsv, each also with .gz or .zst"

// Names lists the names of the formats, for messages and help.
const Names = "trig, turtle, nquads, ntriples, jsonld or ndjsonld, each also with .gz or .zst"

// Extensions returns "csv" and "gz" for a.csv.gz or csv.gz, in any letter case.
func Extensions(name string) (syntax, compression string) {
	parts := strings.Split(strings.ToLower(name), ".")
	if last := parts[len(parts)-1]; len(parts) > 1 && (last == "gz" || last == "zst") {
		return parts[len(parts)-2], last
	}
	return parts[len(parts)-1], ""
}

// Named returns the format with a name such as "trig" or "nquads.gz", or that of a file with such an extension.
func Named(name string) (Format, bool) {
	name, compression := Extensions(name)
	for i, s := range syntaxes {
		if slices.Contains(s.names, name) {
			return Format{i, compression, strings.HasSuffix(name, "jsonld")}, true
		}
	}
	return Format{compression: compression}, false
}

// Override returns the format with a name, compressed as f is unless the name says how.
func (f Format) Override(name string) (Format, error) {
	named, ok := Named(name)
	if !ok {
		return f, &diag.Error{Cause: "no such syntax", Remedy: "use " + Names}
	}
	named.compression = cmp.Or(named.compression, f.compression)
	return named, nil
}

// String returns the format's name.
func (f Format) String() string {
	return strings.TrimSuffix(syntaxes[f.syntax].names[0]+"."+f.compression, ".")
}

// mediaTypes lists the names of syntaxes with their types. The first for a name is the one to send.
var mediaTypes = [][2]string{
	{"trig", "application/trig"}, {"turtle", "text/turtle"}, {"nquads", "application/n-quads"}, {"ntriples", "application/n-triples"},
	{"jsonld", "application/ld+json"}, {"json", "application/json"}, {"jsonl", "application/x-ndjson"}, {"csv", "text/csv"}, {"tsv", "text/tab-separated-values"},
	{"trig", "application/x-trig"}, {"turtle", "application/x-turtle"}, {"nquads", "text/x-nquads"},
	{"jsonl", "application/jsonl"}, {"jsonl", "application/ndjson"}, {"jsonl", "application/x-jsonlines"}, {"ndjsonld", "application/x-ld+ndjson"},
}

// NameOfType returns the name of the syntax that a Content-Type stands for, or "".
func NameOfType(contentType string) string {
	kind, _, _ := strings.Cut(contentType, ";")
	if at := slices.IndexFunc(mediaTypes, func(m [2]string) bool { return strings.EqualFold(m[1], strings.TrimSpace(kind)) }); at >= 0 {
		return mediaTypes[at][0]
	}
	return ""
}

// jsonStart tells JSON from TriG, whose braces and brackets are never followed by a string.
var jsonStart = regexp.MustCompile(`^(\x{FEFF})?[\s\[]*\{\s*"`)

// LooksLikeJSON reports whether a message or a body that has no type is JSON, and not TriG.
func LooksLikeJSON(text []byte) bool { return jsonStart.Match(text) }

// HasRDF reports whether [Format.Read] can read the format.
func (f Format) HasRDF() bool { return syntaxes[f.syntax].read != nil }

// HasRecords reports whether [Format.ReadRecords] can read the format. Plain JSON may hold either.
func (f Format) HasRecords() bool { return syntaxes[f.syntax].records != nil && !f.linkedData }

// FileURL returns the base IRI of a file.
func FileURL(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Read passes a document to sink. It asks r for more only when it has used all that it got.
func (f Format) Read(r io.Reader, doc syntax.Document, sink syntax.Sink) error {
	if !f.HasRDF() {
		return &diag.Error{
			File: doc.File, Cause: strings.ToUpper(syntaxes[f.syntax].names[0]) + " holds records, not RDF",
			Remedy: "read it in a pipeline, which can make RDF of it: FROM :stream TIMESTAMP BY ?time |> CONSTRUCT { … }",
		}
	}
	return f.decode(r, doc.File, func(text io.Reader) error { return syntaxes[f.syntax].read(text, doc, sink) })
}

// ReadRecords is like [Format.Read], for records.
func (f Format) ReadRecords(r io.Reader, o records.Options, yield func(row.Row) error) error {
	if !f.HasRecords() {
		return &diag.Error{
			File: o.File, Cause: syntaxes[f.syntax].names[0] + " holds RDF, not records",
			Remedy: "make rows of it with FROM :stream MATCH { … }, or give one of " + RecordNames,
		}
	}
	return f.decode(r, o.File, func(text io.Reader) error { return syntaxes[f.syntax].records(text, o, yield) })
}
