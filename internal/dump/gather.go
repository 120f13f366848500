package dump

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/spill"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// ErrNoDump says that gathering cannot help: the elements are whole messages, or nothing shows what times them.
var ErrNoDump = errors.New("the document is no dump")

// A gatherer brings together the statements of each element.
//
// A root is a node that makes an element: a graph's name, or a subject with a
// timestamp. It claims the nodes that describe it, which are looked up in a table.
type gatherer struct {
	filing
	source  streamio.Source
	tracks  []framing.Track
	table   spill.Table // the nodes that name no graph
	claimed []uint64    // a bit for each node in the table

	skips      streamio.Skips // of text
	untimed    int
	firstStray *statement
}

// Gather finds the elements of a document wherever their statements stand, and passes them on in order of name.
func Gather(source streamio.Source, space Space, yield func(stream.Graph) error) (streamio.Found, error) {
	g := &gatherer{filing: filing{sorter: space.sorter(), cautious: source.SkipMalformed}, source: source, tracks: source.Framing.Tracks, table: spill.Table{Dir: space.Dir}}
	defer g.sorter.Close()
	defer g.table.Close()
	if err := g.prepare(); err != nil {
		return streamio.Found{}, err
	}
	source.Framing.Tracks, source.Framing.AllPredicates = g.tracks, len(source.Framing.Tracks) == 0
	framer := source.NewFramer(g.watchNames(yield))
	framer.ExpectGathered(g.graphs)
	err := g.each(source.Document.File, func(name, records []byte, _ bool) error { return g.frame(decodeNode(name, records), framer) })
	if err == nil {
		err = g.settleStrays()
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		fault.Remedy, _, _ = strings.Cut(fault.Remedy, "; if the file is a dump") // that has been tried
		fault.Remedy = strings.Replace(fault.Remedy, " just before or after it", "", 1)
	}
	found := framer.Found()
	found.Untimed, found.Messages = found.Untimed+g.untimed, g.messages
	found.Skipped, found.FirstSkipped = found.Skipped+g.skips.Skipped, cmp.Or(g.skips.FirstSkipped, found.FirstSkipped)
	return found, err
}

// prepare files the statements, fills the table, and settles the tracks.
func (g *gatherer) prepare() error {
	if err := g.source.Statements(&g.filing, &g.skips); err != nil {
		return err
	}
	if g.messages && !g.graphs {
		return ErrNoDump
	}
	nodes := 0
	err := g.each(g.source.Document.File, func(name, records []byte, hasGraph bool) error {
		if hasGraph {
			return nil
		}
		nodes++
		return g.table.Add(name, records)
	})
	if g.claimed = make([]uint64, nodes/64+1); err != nil || len(g.tracks) > 0 {
		return err
	}
	predicate := g.declared
	if predicate == "" {
		if predicate, err = g.infer(); err != nil {
			return err
		}
	}
	g.tracks = []framing.Track{{predicate}}
	return nil
}

var errFound = errors.New("found")

// infer returns prov:generatedAtTime if the document has it, and else the predicate that first gives a graph a time.
func (g *gatherer) infer() (predicate term.Key, err error) {
	if g.hasProv {
		return term.GeneratedAtTime, nil
	}
	err = g.each(g.source.Document.File, func(name, records []byte, hasGraph bool) error {
		if !hasGraph {
			return nil
		}
		root := decodeNode(name, records)
		described, err := g.describe(root, func(s *statement) bool { return s.Subject.View() == root.name.View() })
		if err != nil {
			return err
		}
		described = slices.DeleteFunc(described, func(s statement) bool { return len(s.Graph) > 0 })
		var triples []rdf.Triple
		for _, s := range described {
			triples = append(triples, s.triple().Decode())
		}
		for i, s := range described {
			if _, err := (timestamp.Parser{}).Parse(triples[i].Object, triples); s.Subject.View() == root.name.View() && !errors.Is(err, timestamp.ErrNotTime) {
				predicate = s.Predicate.Key()
				return errFound
			}
		}
		return nil
	})
	if clear(g.claimed); errors.Is(err, errFound) {
		return predicate, nil
	}
	return "", cmp.Or(err, ErrNoDump)
}

func (g *gatherer) times(s statement) bool {
	return len(s.Graph) == 0 && slices.ContainsFunc(g.tracks, func(t framing.Track) bool { return t[0] == s.Predicate.View() })
}

func (g *gatherer) isRoot(n *node) bool {
	return n.hasGraph || slices.ContainsFunc(n.statements, g.times) && (!g.members || len(n.listings) > 0)
}

// describe claims the nodes that describe a root, and returns their statements and its own in document order.
// It follows blank nodes, the way to a time, and the IRIs in the statements for which also holds.
func (g *gatherer) describe(root *node, also func(*statement) bool) ([]statement, error) {
	statements, visited := slices.Clip(root.statements), map[term.Key]bool{root.name.View(): true}
	for i := 0; i < len(statements); i++ {
		s := &statements[i]
		object := s.Object.View()
		if len(s.Graph) > 0 || object.IsLiteral() || visited[object] || object.Tag() == term.IRI && !framing.Leads(s.Predicate.View(), g.tracks) && !also(s) {
			continue
		}
		visited[object] = true
		records, number, err := g.table.Find(s.Object)
		if err != nil {
			return nil, err
		}
		if n := decodeNode(s.Object, records); number >= 0 && !slices.ContainsFunc(n.statements, g.times) {
			g.claimed[number/64] |= 1 << (number % 64)
			statements = append(statements, n.statements...)
		}
	}
	slices.SortFunc(statements, func(a, b statement) int { return cmp.Compare(a.number, b.number) })
	return statements, nil
}

// frame passes a root to the framer as if nothing else stood in the document.
func (g *gatherer) frame(n *node, framer *streamio.Framer) error {
	if !g.isRoot(n) {
		return nil
	}
	statements, err := g.describe(n, func(*statement) bool { return false })
	if err != nil {
		return err
	}
	latest := map[term.Key]term.Key{} // the time by each predicate
	for i := range statements {
		s := &statements[i]
		if g.times(*s) {
			if latest[s.Predicate.View()] == s.Object.View() {
				continue // a repetition would start a second element
			}
			latest[s.Predicate.View()] = s.Object.View()
		}
		if len(s.Predicate) == 0 {
			err = framer.OpenGraph(s.Graph, s.Pos)
		} else {
			err = framer.Quad(&s.Quad)
		}
		if err != nil {
			return err
		}
	}
	return framer.EndMessage()
}

// watchNames warns, once, of a name with several times, whose statements only their order can share out.
func (g *gatherer) watchNames(yield func(stream.Graph) error) func(stream.Graph) error {
	var previous term.Key
	warn := g.source.Document.Warn
	return func(graph stream.Graph) error {
		if e := graph[0]; e.Name == previous && warn != nil {
			warn(&diag.Error{
				File: g.source.Document.File, Pos: e.Pos,
				Cause:  fmt.Sprintf("%s has several times, so its statements go to the one that they stand next to", framing.Show(e.Name)),
				Remedy: "check these elements, or give each a name of its own",
			})
			warn = nil
		}
		previous = graph[0].Name
		return yield(graph)
	}
}

// settleStrays deals with the statements that no root has claimed.
func (g *gatherer) settleStrays() error {
	number := -1
	err := g.each(g.source.Document.File, func(name, records []byte, hasGraph bool) error {
		if !hasGraph {
			number++
		}
		if hasGraph && !g.members {
			return nil
		}
		n := decodeNode(name, records)
		if g.isRoot(n) || g.claimed[number/64]>>(number%64)&1 == 1 {
			n.statements = nil
		}
		return cmp.Or(g.setAside(n.listings), g.setAside(n.statements))
	})
	if options := g.source.Framing; err != nil || g.untimed == 0 || options.SkipUntimed || options.Static != nil || g.source.SkipMalformed {
		return err
	}
	first := g.firstStray.triple()
	return &diag.Error{
		File: g.source.Document.File, Pos: g.firstStray.Pos,
		Cause:  fmt.Sprintf("the statement %s %s … belongs to no element (statements like it: %d)", framing.Show(first.Subject), framing.Show(first.Predicate), g.untimed),
		Remedy: "keep them as static data with --untimed static, or leave them out with --untimed skip",
	}
}

func (g *gatherer) setAside(statements []statement) error {
	var triples []term.Triple
	for i, s := range statements {
		if triples = append(triples, s.triple()); g.firstStray == nil || s.number < g.firstStray.number {
			g.firstStray = &statements[i]
		}
	}
	if g.untimed += len(triples); len(triples) == 0 || g.source.Framing.Static == nil {
		return nil
	}
	return g.source.Framing.Static(triples)
}
