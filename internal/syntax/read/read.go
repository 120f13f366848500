// Package read takes the bytes of a file or pipe, in any syntax that rsp knows,
// to the reader of that syntax.
package read

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
)

// A Format is a syntax and a compression. The zero Format is plain TriG, which Turtle and N-Triples are too.
type Format struct {
	syntax      int
	compression string
}

type readFunc func(io.Reader, syntax.Document, syntax.Sink) error

func dialect(d turtle.Dialect) readFunc {
	return func(r io.Reader, doc syntax.Document, sink syntax.Sink) error { return turtle.Read(r, d, doc, sink) }
}

// syntaxes lists, for each, its name and then its other names. All serve as extensions.
var syntaxes = []struct {
	names []string
	read  readFunc
}{
	{[]string{"trig"}, dialect(turtle.TriG)},
	{[]string{"turtle", "ttl"}, dialect(turtle.Turtle)},
	{[]string{"nquads", "nq"}, dialect(turtle.NQuads)},
	{[]string{"ntriples", "nt"}, dialect(turtle.NTriples)},
	{[]string{"jsonld", "json"}, jsonld.Read},
	{[]string{"ndjsonld", "jsonl", "ndjson"}, jsonld.ReadLines},
}

// Names lists the names of the formats, for messages and help.
const Names = "trig, turtle, nquads, ntriples, jsonld or ndjsonld, each also with .gz or .zst"

// Named returns the format with a name such as "trig" or "nquads.gz", or that of a file with such an extension.
func Named(name string) (Format, bool) {
	var f Format
	parts := strings.Split(strings.ToLower(name), ".")
	if last := parts[len(parts)-1]; len(parts) > 1 && (last == "gz" || last == "zst") {
		f.compression, parts = last, parts[:len(parts)-1]
	}
	for i, s := range syntaxes {
		if f.syntax = i; slices.Contains(s.names, parts[len(parts)-1]) {
			return f, true
		}
	}
	return Format{compression: f.compression}, false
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

// Text returns r as UTF-8. A byte order mark is removed, and obeyed if it says UTF-16.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// FileURL returns the base IRI of a file.
func FileURL(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

const bufferSize = 256 << 10

// Read passes a document to sink. It asks r for more only when it has used all that it got.
func (f Format) Read(r io.Reader, doc syntax.Document, sink syntax.Sink) error {
	raw := &source{Reader: r}
	r = bufio.NewReaderSize(raw, bufferSize)
	if f.compression != "" {
		inflated, err := f.inflate(r)
		if err != nil {
			return f.damaged(err, raw, doc)
		}
		defer func() { _ = inflated.Close() }() // it reports only what Read already has
		r = &checked{inflated, func(err error) error { return f.damaged(err, raw, doc) }}
	}
	return syntaxes[f.syntax].read(Text(r), doc, sink)
}

func (f Format) inflate(r io.Reader) (io.ReadCloser, error) {
	if f.compression == "gz" {
		return gzip.NewReader(r)
	}
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// damaged explains an error of the decompressor, unless it is only passing on one of the source.
func (f Format) damaged(err error, raw *source, doc syntax.Document) error {
	switch {
	case raw.err != nil:
		return raw.err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return &diag.Error{File: doc.File, Cause: "the compressed data is cut short", Remedy: "get the whole file"}
	default:
		return &diag.Error{
			File: doc.File, Cause: fmt.Sprintf("the data cannot be read as .%s (%v)", f.compression, err),
			Remedy: "get an undamaged copy or, if it is not compressed, name its syntax with --input-format",
		}
	}
}

// A source remembers its reader's failure.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// checked replaces its reader's failure.
type checked struct {
	io.Reader
	explain func(error) error
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = c.explain(err)
	}
	return n, err
}
