package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

// writeFlags say where a tool writes its stream.
type writeFlags struct {
	syntax, path string
	quiet        bool
	// flag is the one that gives the path, if that is not --output.
	flag string
}

func (f *writeFlags) register(c *cobra.Command) {
	c.Flags().StringVarP(&f.path, "output", "o", standardInput, "write to `FILE`, in the syntax and compression of its extension")
	c.Flags().StringVar(&f.syntax, "format", "", "write `SYNTAX`: trig, nquads, jsonld, or ndjsonld for a document a line (default: by extension, or trig)")
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "leave out the summary, unless something was left out or the output needs flags")
}

// A toolOutput is the stream that a tool writes. Its file is made when there is something to write.
type toolOutput struct {
	*streamio.Output
	writeFlags
	inputs []*toolInput
	file   toolFile
	// spellOut is set if the inputs read times in different ways, which no flag could repeat.
	spellOut bool
	// remote is set if writer sends messages, which name their own syntax.
	remote bool
}

// output checks the flags, and sends the inputs' static data to the output that it returns.
func (f *writeFlags) output(inputs []*toolInput) (*toolOutput, error) {
	o := &toolOutput{writeFlags: *f, inputs: inputs, file: toolFile{name: f.path}}
	if connector.IsURL(o.path) {
		return nil, flagError("output", o.path, callError("this is a URL, where a file is needed", "send a stream to a URL with rsp replay --to"))
	}
	if err := o.settleSyntax(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.path); err == nil && info.Mode().IsRegular() && o.path != standardInput {
		for _, in := range inputs {
			if os.SameFile(in.file.info, info) {
				return nil, callError(o.path+" is also an input, and would be overwritten", "write to another file")
			}
		}
	}
	if _, err := os.Stat(filepath.Dir(o.path)); err != nil { // now, and not after a long sort
		return nil, err
	}
	var sources []streamio.Source
	o.Output = streamio.NewOutput(&o.file, o.syntax, inputs[0].policy.Orders)
	for _, in := range inputs {
		if in.Rest = o.Flush; in.Framing.Static != nil {
			in.Framing.Static = o.Static
		}
		sources = append(sources, in.Source)
	}
	o.spellOut = streamio.Disagree(sources)
	return o, nil
}

func (o *toolOutput) settleSyntax() error {
	writable := setting.OneOf(streamio.TriG, streamio.NQuads, streamio.JSONLD, streamio.JSONLDLines)
	format, known := read.Named(withoutStem(o.path))
	named, compression, _ := strings.Cut(format.String(), ".")
	if o.file.compression = compression; o.syntax != "" {
		asked := o.syntax
		if alias, ok := read.Named(asked); ok {
			asked = alias.String()
		}
		asked, err := writable(asked)
		if err != nil {
			return flagError("format", o.syntax, err)
		}
		// A file of JSON-LD lines may be called .jsonld, and is read all the same.
		if known && asked != named && (asked != streamio.JSONLDLines || named != streamio.JSONLD) {
			return flagError("format", o.syntax, callError("the extension of "+o.path+" says "+named, "change one of them"))
		}
		named = asked
	} else if _, err := writable(named); err != nil {
		return flagError(cmp.Or(o.flag, "output"), o.path, callError(named+" has no named graphs, so it cannot hold a stream", "write .trig, .nq, .jsonld or .ndjsonld"))
	}
	if o.syntax = named; named == streamio.JSONLD {
		o.file.ending = "]\n"
	}
	return nil
}

// put writes a graph.
func (o *toolOutput) put(g stream.Graph) error {
	if o.spellOut {
		if err := streamio.SpellOut(g); err != nil {
			return err
		}
	}
	return o.Write(g)
}

// finish closes the output after a tool's work, and sums it up with the tool's own notes.
// After a failure, what has been written is a whole document; if that is nothing, no file is made.
func (o *toolOutput) finish(failure error, warn warner, notes ...string) error {
	err := failure
	if failure == nil || o.Census.Elements > 0 || o.file.writer != nil {
		err = cmp.Or(err, o.Close())
	}
	if err == nil {
		_, err = o.file.Write(nil)
	}
	if err = cmp.Or(err, o.file.Close()); err != nil {
		return dataError(err)
	}
	for _, doubt := range o.Doubts() {
		warn(doubt)
	}
	for _, in := range o.inputs {
		notes = append(notes, in.omissions()...)
	}
	if o.spellOut {
		notes = append(notes, "wrote timestamps in UTC, since the inputs differ in zone or unit")
	}
	if flags := o.readFlags(); len(flags) > 0 {
		notes = append(notes, "read the output with"+shellFlags(flags))
	}
	sumUp(count(o.Census.Elements, "element"), notes, o.quiet)
	return nil
}

func sumUp(written string, notes []string, quiet bool) {
	if !quiet || len(notes) > 0 {
		say("rsp: " + strings.Join(append([]string{written}, notes...), "; "))
	}
}

// syntaxIsHidden reports whether a reader will have no extension to go by, nor the right default.
func (o *toolOutput) syntaxIsHidden() bool {
	if o.path == standardInput {
		info, err := os.Stdout.Stat()
		return err == nil && info.Mode()&os.ModeNamedPipe != 0 && o.syntax != streamio.TriG && !o.quiet
	}
	_, known := read.Named(withoutStem(o.path))
	info, err := os.Stat(o.path)
	return !known && err == nil && info.Mode().IsRegular()
}

func (o *toolOutput) readFlags() []streamio.Flag {
	var flags []streamio.Flag
	if !o.remote && o.syntaxIsHidden() {
		flags = append(flags, streamio.Flag{Name: "input-format", Value: o.syntax})
	}
	var zone *time.Location
	if !o.spellOut {
		zone = o.inputs[0].Framing.Zone
	}
	return append(flags, o.Flags(zone)...)
}
