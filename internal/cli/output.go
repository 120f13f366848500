package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/lines"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

var (
	rowFormats   = []string{"table", "json", "csv", "tsv"}
	graphFormats = []string{"trig", "nquads", "jsonld"}
	// formatOf gives the format of a file by its extension.
	formatOf = map[string]string{
		"json": "json", "jsonl": "json", "ndjson": "json", "csv": "csv", "tsv": "tsv", "txt": "table",
		"trig": "trig", "nq": "nquads", "jsonld": "jsonld", "ndjsonld": "jsonld",
	}
)

// namedByIRI tells IRI=FILE from a URL, in which only parameters have an equals sign.
var namedByIRI = regexp.MustCompile(`^[^?#@]*=|^[^?=]*#[^=]*=[^=]*://`)

type outputFlags struct {
	format  string
	outputs []string
}

func (f *outputFlags) register(c *cobra.Command) {
	c.Flags().StringVar(&f.format, "format", "", "print rows as `FORMAT`: table (the default on a terminal), json (otherwise), csv or tsv; graphs as trig (the default), nquads or jsonld")
	c.Flags().StringArrayVar(&f.outputs, "output", nil, "write a statement's results to `NAME=FILE`, in the format of its extension, or to NAME=URL, a message for each; - is standard output")
}

// outputs are the places that results go to. Each is buffered until flush.
type outputs struct {
	buffers []interface{ Flush() error }
	files   []io.Closer
}

func (o *outputs) buffer(w io.Writer) io.Writer {
	b := lines.NewBuffer(w)
	o.buffers = append(o.buffers, b)
	return b
}

func (o *outputs) flush() error {
	var err error
	for _, b := range o.buffers {
		err = cmp.Or(err, b.Flush())
	}
	return err
}

func (o *outputs) close() error {
	err := o.flush()
	for _, file := range o.files {
		err = cmp.Or(err, file.Close())
	}
	return err
}

// withoutStem returns a file's extensions with their dots, so that one called csv or csv.gz says nothing of its syntax.
func withoutStem(path string) string {
	_, extensions, _ := strings.Cut(filepath.Base(path), ".")
	return "." + extensions
}

// create makes a file for output, unless it is one that the command reads.
func (o *outputs) create(path string, used []string) (io.Writer, error) {
	file, err := createFile(path, used)
	if err != nil {
		return nil, err
	}
	_, compression := read.Extensions(path)
	w, closers := compressed(file, compression)
	o.files = append(o.files, closers...)
	return o.buffer(w), nil
}

// createFile makes a file for output, unless it is one of those that the command already uses.
func createFile(path string, used []string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		for _, other := range used {
			if in, err := statFile(other); err == nil && os.SameFile(in, info) {
				return nil, callError(path+" is also an input or another output, and would be overwritten", "write to another file")
			}
		}
	}
	return os.Create(path)
}

// open gives each statement its output. Those that no statement reads go to the screen, unless sent elsewhere.
func (f *outputFlags) open(ctx context.Context, p *program, screen io.Writer) (*outputs, error) {
	format := strings.ToLower(f.format)
	if format == "ndjsonld" { // the tools' name for what is written here
		format = "jsonld"
	}
	if _, err := setting.OneOf(slices.Concat(rowFormats, graphFormats)...)(format); err != nil && format != "" {
		return nil, flagError("format", f.format, err)
	}
	destinations, err := f.destinations(p)
	if err != nil {
		return nil, err
	}
	o := &outputs{}
	for _, path := range slices.Sorted(maps.Keys(destinations)) {
		d := destination{statements: destinations[path], format: format, prefixes: p.text.Prefixes}
		if connector.IsURL(path) {
			if err := o.publish(ctx, path, &d); err != nil {
				return nil, cmp.Or(err, o.close())
			}
			continue
		}
		if path == standardInput {
			d.terminal = isTerminal(os.Stdout)
		} else {
			extension, _ := read.Extensions(withoutStem(path))
			d.format = cmp.Or(formatOf[extension], format)
		}
		err := d.settle()
		var w io.Writer
		if err == nil && path == standardInput {
			w = o.buffer(screen)
		} else if err == nil {
			w, err = o.create(path, p.paths)
		}
		if err != nil {
			return nil, errors.Join(err, o.close())
		}
		d.connect(w)
	}
	return o, nil
}

// publish sends each result to a URL, as a message that can be read alone.
func (o *outputs) publish(ctx context.Context, url string, d *destination) error {
	if err := d.settle(); err != nil {
		return err
	}
	box, err := openOutbox(ctx, connector.Endpoint{URL: url})
	if err != nil {
		return err
	}
	o.buffers, o.files = append(o.buffers, box), append(o.files, box)
	prefixes := term.WithWellKnown(d.prefixes)
	for _, s := range d.statements {
		s.Output = func(r *network.Result) error {
			if r.Table != nil {
				return cmp.Or(tableWriter(d.format, box, prefixes).WriteTable(r.Table), box.seal(contentTypes[d.format]))
			}
			format := cmp.Or(map[string]string{"json": "jsonld", "table": "trig"}[d.format], d.format)
			return cmp.Or(elementWriter(format, box, prefixes).WriteElement(r.Element), box.seal(contentTypes[format]))
		}
	}
	return nil
}

func (f *outputFlags) destinations(p *program) (map[string][]*network.Product, error) {
	paths := map[*network.Product]string{}
	for _, arg := range f.outputs {
		s, path, err := splitBinding(arg, p.FindProduct)
		if len(p.Products) == 1 && (!strings.Contains(arg, "=") || err != nil && connector.IsURL(arg) && !namedByIRI.MatchString(arg)) {
			s, path, err = p.Products[0], arg, nil
		}
		if err == nil && paths[s] != "" {
			err = callError("these results already have a place", "give each statement one --output")
		}
		if err != nil {
			return nil, flagError("output", arg, err)
		}
		if paths[s] = path; !connector.IsURL(path) {
			paths[s] = filepath.Clean(path)
		}
	}
	destinations := map[string][]*network.Product{}
	for _, s := range p.Products {
		if path := paths[s]; path != "" || !s.Read() {
			path = cmp.Or(path, standardInput)
			destinations[path] = append(destinations[path], s)
		}
	}
	return destinations, nil
}

// A destination is the statements whose results go to one place.
type destination struct {
	statements []*network.Product
	format     string
	terminal   bool
	prefixes   map[string]string
}

// settle picks a format if none was asked for, and checks that it suits the statements.
func (d *destination) settle() error {
	graphs := slices.ContainsFunc(d.statements, (*network.Product).Graphs)
	rows := slices.ContainsFunc(d.statements, func(s *network.Product) bool { return !s.Graphs() })
	switch {
	case d.format == "" && !rows:
		d.format = "trig"
	case d.format == "" && d.terminal:
		d.format = "table"
	case d.format == "":
		d.format = "json"
	case rows && slices.Contains(graphFormats, d.format):
		return callError(d.format+" is a format for graphs, but the query yields rows", "use table, json, csv or tsv, or write a CONSTRUCT query")
	case d.format != "csv" && d.format != "tsv":
	case graphs:
		return callError(d.format+" is a format for rows, but the query yields graphs", "use trig, nquads or jsonld, or write a SELECT query")
	case len(d.statements) > 1:
		return callError(d.format+" holds the rows of one statement, but there are several", "send each to its own file with --output NAME=FILE, or use json")
	}
	return nil
}

func (d *destination) connect(w io.Writer) {
	prefixes := term.WithWellKnown(d.prefixes)
	tables, elements := tableWriter(d.format, w, prefixes), elementWriter(d.format, w, prefixes)
	for _, s := range d.statements {
		s.Output = func(r *network.Result) error {
			if r.Table != nil {
				return tables.WriteTable(r.Table)
			}
			return elements.WriteElement(r.Element)
		}
	}
}

func tableWriter(format string, w io.Writer, prefixes map[string]string) results.Writer {
	switch format {
	case "table":
		return results.NewText(w, prefixes)
	case "csv":
		return results.NewCSV(w)
	case "tsv":
		return results.NewTSV(w)
	default:
		return results.NewJSON(w)
	}
}

func elementWriter(format string, w io.Writer, prefixes map[string]string) syntax.ElementWriter {
	switch format {
	case "nquads":
		return write.NewNQuads(w)
	case "jsonld", "json":
		return jsonld.NewWriter(w)
	default:
		return write.NewTriG(w, prefixes)
	}
}
