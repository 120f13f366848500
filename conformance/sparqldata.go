package conformance

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// sparqlData is the dataset of an evaluation test.
type sparqlData struct {
	names []rdf.Term // of the named graphs, which may be empty
	quads []rdf.Quad
	files int
}

// readSPARQLData reads the graphs that a test's action and the FROM clauses of its query name.
func readSPARQLData(action node, query *sparql.Query) (*sparqlData, error) {
	d := &sparqlData{}
	for _, file := range action.all(qt + "data") {
		if err := d.add(file, rdf.Term{}); err != nil {
			return nil, err
		}
	}
	named := action.all(qt + "graphData")
	for _, g := range slices.Concat(query.From, query.FromNamed) {
		named = append(named, node{action.manifest, rdf.IRI(g.IRI)})
	}
	for _, file := range named {
		if slices.Contains(d.names, file.term) {
			continue
		}
		d.names = append(d.names, file.term)
		if err := d.add(file, file.term); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// add puts a file into a graph, with blank nodes of its own.
func (d *sparqlData) add(file node, graph rdf.Term) error {
	quads, err := file.graph()
	d.files++
	for _, q := range quads {
		for _, t := range []*rdf.Term{&q.Subject, &q.Object} {
			if t.Kind() == rdf.KindBlank {
				*t = rdf.Blank("f" + strconv.Itoa(d.files) + t.Value())
			}
		}
		d.quads = append(d.quads, rdf.Quad{Triple: q.Triple, Graph: graph})
	}
	return err
}

// graph parses the Turtle file that n names. For RDF/XML, which rsp does not
// read, it parses the conversion that must lie beside it.
func (n node) graph() ([]rdf.Quad, error) {
	if n.term.Kind() != rdf.KindIRI {
		return nil, errors.New("the test names no file where it needs a graph")
	}
	address := n.term.Value()
	if path.Ext(address) == ".rdf" {
		address += ".nt"
	}
	s, err := n.manifest.read(address)
	if err != nil {
		return nil, err
	}
	return parse(s, turtle.Turtle)
}

// A change gives a weight to each quad whose index is in one of some classes modulo 3.
type change struct {
	weight  int64
	classes []int
}

// churn is the steps by which the incremental evaluator gets a dataset. Each is
// followed by an evaluation, whose answer is checked if no quad is absent.
var churn = []struct {
	name     string
	changes  []change
	complete bool
}{
	{"no data", nil, false},
	{"two thirds of the data", []change{{1, []int{1, 2}}}, false},
	{"all the data", []change{{1, []int{0}}}, true},
	{"repeating a third of the data", []change{{2, []int{1}}}, true},
	{"retracting a third of the data", []change{{-1, []int{0, 1}}}, false},
	{"adding it again while retracting another", []change{{-1, []int{2}}, {1, []int{0}}}, false},
	{"retracting and restoring parts of the data", []change{{-1, []int{0, 1}}, {1, []int{2, 0}}}, true},
	{"retracting all the data", []change{{-1, []int{0, 1, 2}}}, false},
	{"retracting and restoring all the data", []change{{1, []int{2}}, {1, []int{1}}, {1, []int{0}}}, true},
}

// atOnce checks the answer of the snapshot evaluator.
func (d *sparqlData) atOnce(program *sparql.Program, check resultCheck) error {
	n, err := d.compile(program, network.Options{Snapshot: true})
	if err != nil {
		return err
	}
	d.apply(n, change{1, []int{0, 1, 2}})
	n.Statements[0].Output = check
	return n.Answer(timestamp.Instant(0))
}

// asChanges checks the answers of the incremental evaluator under [churn].
func (d *sparqlData) asChanges(program *sparql.Program, check resultCheck) error {
	n, err := d.compile(program, network.Options{})
	if err != nil {
		return err
	}
	for _, step := range churn {
		for _, c := range step.changes {
			d.apply(n, c)
		}
		if n.Statements[0].Output = nil; step.complete {
			n.Statements[0].Output = check
		}
		if err := n.Answer(timestamp.Instant(0)); err != nil {
			return fmt.Errorf("after %s: %w", step.name, err)
		}
	}
	return nil
}

func (d *sparqlData) compile(program *sparql.Program, options network.Options) (*network.Network, error) {
	n, err := network.New(program, options)
	if err != nil {
		return nil, err
	}
	for _, name := range d.names {
		n.AddGraph(term.Encode(name))
	}
	return n, nil
}

func (d *sparqlData) apply(n *network.Network, c change) {
	for i, q := range d.quads {
		if slices.Contains(c.classes, i%3) {
			n.Change(term.Encode(q.Graph), term.EncodeTriple(q.Triple), c.weight)
		}
	}
}
