package cli

import (
	"os"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
)

// A program is a query file, compiled.
type program struct {
	*network.Network
	text *sparql.Program
	// paths are the files that the command reads.
	paths []string
}

// moreThanAQuery is past the parser's limit, so that a stream given in place of the query is not read whole.
const moreThanAQuery = 16 << 20

func compile(path string, options network.Options) (*program, error) {
	text, err := readText(path, moreThanAQuery)
	if err != nil {
		return nil, err
	}
	parsed, err := sparql.Parse(displayName(path), string(text), read.FileURL(path))
	if err != nil {
		if _, isData := read.Named(path); isData {
			return nil, callError(path+" looks like data, where the query should be", "give the query first")
		}
		return nil, err
	}
	n, err := network.New(parsed, options)
	return &program{n, parsed, []string{path}}, err
}

// load adds the files of --data to the static data.
func (p *program) load(files []string, flags *syntaxFlags, warn warner) error {
	for i, arg := range files {
		var graph term.Key
		path := arg
		if _, err := os.Stat(arg); err != nil && strings.Contains(arg, "=") {
			at := strings.LastIndexByte(arg, '=')
			graph, path = term.Make(term.IRI, p.graphName(arg[:at])), arg[at+1:]
		}
		in, err := flags.file(path, "d"+strconv.Itoa(i+1), p.dataSelector())
		if err != nil {
			return err
		}
		in.document.Warn, p.paths = warn, append(p.paths, path)
		if err := in.read(p.Loader(graph)); err != nil {
			return dataError(err)
		}
	}
	if err := p.CheckGraphs(); err != nil {
		return err
	}
	for _, doubt := range p.Doubts() {
		warn(doubt)
	}
	return nil
}

// graphName reads the IRI of --data IRI=FILE as the query would.
func (p *program) graphName(name string) string {
	return iri.Resolve(p.text.Base, network.Expand(name, p.text.Prefixes))
}

// selector returns what picks the values of flags for an input, or for static data if in is nil.
func (p *program) selector(in *network.Input) selector {
	return selector{prefixes: p.text.Prefixes, names: func(name string) (known, mine bool) {
		found, err := p.FindInput(name)
		return err == nil, found == in
	}}
}

func (p *program) dataSelector() selector {
	s := p.selector(nil)
	s.static = len(p.Inputs) > 0
	return s
}
