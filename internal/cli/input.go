package cli

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

// standardInput is the path that stands for it.
const standardInput = "-"

func displayName(path string) string {
	if path == standardInput {
		return "<stdin>"
	}
	return path
}

func openFile(path string) (io.ReadCloser, error) {
	if path == standardInput {
		return io.NopCloser(os.Stdin), nil
	}
	if connector.IsURL(path) {
		return nil, notAFile(path)
	}
	return os.Open(path)
}

func notAFile(url string) error {
	return &diag.Error{File: connector.Endpoint{URL: url}.String(), Cause: "this is a URL, where a file is needed", Remedy: "only a stream of rsp run, rsp explain or rsp diff can come from a URL"}
}

func statFile(path string) (fs.FileInfo, error) {
	if path == standardInput {
		return os.Stdin.Stat()
	}
	if connector.IsURL(path) {
		return nil, notAFile(path)
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = &fs.PathError{Op: "open", Path: path, Err: syscall.EISDIR}
	}
	return info, err
}

// syntaxFlags say how to turn a file into statements.
type syntaxFlags struct {
	format, base, contexts []string
	fetch                  bool
}

func (f *syntaxFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&f.format, "input-format", nil, "read input as `SYNTAX`: "+read.Names+"; records as "+read.RecordNames+" (default: by extension; for a pipe, trig, or JSON if the program reads records)")
	flags.StringArrayVar(&f.base, "base", nil, "resolve relative IRIs against `IRI` (default: the file's own URL)")
	flags.StringArrayVar(&f.contexts, "context", nil, "supply a remote JSON-LD context as `URL=FILE`")
	flags.BoolVar(&f.fetch, "fetch-contexts", false, "fetch other remote JSON-LD contexts over HTTP, and cache them")
}

// An inputFile is a file that exists, or a URL, with how to read it.
type inputFile struct {
	path     string
	info     fs.FileInfo
	format   read.Format
	document syntax.Document
}

// file checks a path and the flags for it. The scope keeps its blank nodes apart from other files'.
func (f *syntaxFlags) file(path, scope string, s selector) (*inputFile, error) {
	info, err := statFile(path)
	if err != nil {
		return nil, err
	}
	in := &inputFile{path: path, info: info, document: syntax.Document{File: displayName(path), Scope: scope}}
	if !in.live() && path != standardInput {
		in.document.Base = read.FileURL(path)
	}
	var known bool
	in.format, known = read.Named(path)
	names := read.Names
	if s.records {
		if names = read.RecordNames; !known {
			in.format, _ = in.format.Override("jsonl")
		}
	}
	if !known && !in.live() && path != standardInput && len(s.all(f.format)) == 0 {
		return nil, &diag.Error{File: path, Cause: "its extension names no syntax that rsp reads", Remedy: "say which it is with --input-format " + names}
	}
	return in, f.settle(in, !known || !s.static, s)
}

// settle applies the flags to an input, and --input-format among them if override is set.
func (f *syntaxFlags) settle(in *inputFile, override bool, s selector) (err error) {
	if override {
		err = set(s, "input-format", f.format, &in.format, in.format.Override)
	}
	if err == nil {
		err = in.suits(s.records)
	}
	if err == nil {
		err = set(s, "base", f.base, &in.document.Base, setting.Base)
	}
	if err == nil {
		in.document.Context, err = f.loadContexts(in.document.Base)
	}
	return err
}

// suits returns an error if the file has RDF where records are wanted, or the reverse.
func (in *inputFile) suits(records bool) error {
	switch {
	case records && !in.format.HasRecords():
		return &diag.Error{File: in.document.File, Cause: "this is RDF, but the program reads it as records", Remedy: "make rows of its elements with FROM :stream MATCH { pattern }"}
	case !records && !in.format.HasRDF():
		return &diag.Error{
			File: in.document.File, Cause: "this has records, but RDF is needed here",
			Remedy: "lift them in a pipeline: FROM :records TIMESTAMP BY ?time |> CONSTRUCT { … } |> INTO :stream",
		}
	default:
		return nil
	}
}

// readText returns at most limit bytes of a file, as UTF-8.
func readText(path string, limit int64) ([]byte, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return io.ReadAll(io.LimitReader(read.Text(file), limit))
}

// live reports whether reading may wait for a writer.
func (in *inputFile) live() bool { return in.remote() || !in.info.Mode().IsRegular() }

func (in *inputFile) remote() bool { return in.info == nil }

func (in *inputFile) open() (io.ReadCloser, error) { return openFile(in.path) }

func (in *inputFile) read(sink syntax.Sink) error {
	file, err := in.open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return in.format.Read(file, in.document, sink)
}
