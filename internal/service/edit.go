package service

import (
	"bytes"
	"context"
	"errors"
	"maps"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
)

// An Edit is a change to one graph of the static data, or to all.
type Edit struct {
	// Graph is empty for the default graph. It does not count if All is set.
	Graph term.Key
	All   bool
	// Documents have the triples to add, each with blank nodes of its own. Replace first takes away what is there.
	Documents []intake.Document
	Replace   bool
}

// Edit changes the static data, and returns once that is on disk. It reports whether the graph was there before.
// The change takes effect after all that has been posted, and before all that will be.
func (s *Service) Edit(ctx context.Context, e Edit) (existed bool, warnings []*diag.Error, err error) {
	given := Dataset{}
	if len(e.Documents) > 0 {
		size := 0
		for _, doc := range e.Documents {
			size += len(doc.Data)
		}
		if err := s.store.Room(size); err != nil {
			return false, nil, err
		}
		if given, warnings, err = s.readGraphs(e); err != nil {
			return false, nil, refuseAs(Malformed, err)
		}
	}
	st := s.static
	if !s.Ready() {
		return false, nil, errStopping
	} else if err := st.writing.Take(ctx); err != nil {
		return false, nil, err
	}
	defer st.writing.Give()
	for err = journal.ErrOvertaken; errors.Is(err, journal.ErrOvertaken); {
		if err = st.log.Await(ctx); err == nil {
			err = st.catchUp(ctx)
		}
		if err != nil {
			break
		}
		data, _ := st.current()
		_, existed = data[e.Graph]
		if err = s.change(ctx, st.changesFor(e, data, given)); err != nil || e.Replace {
			clear(st.members)
		}
	}
	return existed || e.Graph == "", warnings, err
}

// changesFor returns those that an edit makes to the data, with the graphs that it gives. The caller is writing.
func (st *static) changesFor(e Edit, data, given Dataset) (changes []stored.Change) {
	for _, name := range data.Names() {
		if _, stays := given[name]; e.Replace && !stays && (e.All || name == e.Graph) {
			changes = append(changes, stored.Change{Graph: name, Removed: data[name], Dropped: true})
		}
	}
	for _, name := range given.Names() {
		if _, there := data[name]; e.Replace || st.members[name] == nil || !there {
			st.members[name] = setOf(data[name])
		}
		if c := difference(name, data[name], st.members[name], given[name], e.Replace); len(c.Added)+len(c.Removed) > 0 || name != "" && len(data[name]) == 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

// difference returns the change that adds triples to a graph, or makes them all that it has. It adds them to members too.
func difference(name term.Key, graph []term.Triple, members map[term.Triple]bool, triples []term.Triple, replace bool) stored.Change {
	c := stored.Change{Graph: name}
	for _, t := range triples {
		if !members[t] {
			members[t], c.Added = true, append(c.Added, t)
		}
	}
	if replace {
		wanted := setOf(triples)
		for _, t := range graph {
			if !wanted[t] {
				c.Removed = append(c.Removed, t)
			}
		}
	}
	return c
}

func (s *Service) readGraphs(e Edit) (Dataset, []*diag.Error, error) {
	c := &collector{Edit: e, limit: s.MaxTerms, graphs: Dataset{e.Graph: nil}, known: map[term.Key]term.Key{}}
	var warnings []*diag.Error
	for _, given := range e.Documents {
		c.file = given.File
		doc := syntax.Document{File: given.File, Base: e.Graph.Value(), Scope: intake.NewScope(), Context: s.Context, Warn: func(w *diag.Error) { warnings = append(warnings, w) }}
		format, _ := read.Named(given.Format) // TriG, if it has none
		if err := format.Read(bytes.NewReader(given.Data), doc, c); err != nil {
			return nil, nil, err
		}
	}
	return c.graphs, warnings, nil
}

// A collector gathers the graphs of an edit's documents.
type collector struct {
	Edit
	file        string // the one that is being read
	graphs      Dataset
	known       map[term.Key]term.Key
	size, limit int
}

func (c *collector) key(b term.Bytes) term.Key {
	key, ok := c.known[b.View()]
	if !ok {
		key = b.Key()
		c.known[key] = key
	}
	return key
}

func (c *collector) OpenGraph(name term.Bytes, pos diag.Pos) error {
	if !c.All && name.View() != c.Graph {
		return &diag.Error{File: c.file, Pos: pos, Cause: "the body has a named graph, but the request is about one graph", Remedy: "send it to /graphs with no parameter, or send triples"}
	}
	if _, known := c.graphs[name.View()]; !known {
		c.graphs[c.key(name)] = nil
	}
	return nil
}

func (c *collector) Quad(q *syntax.Quad) error {
	graph := c.Graph
	if len(q.Graph) > 0 {
		if err := c.OpenGraph(q.Graph, q.Pos); err != nil {
			return err
		}
		graph = c.key(q.Graph)
	}
	t := term.Triple{Subject: c.key(q.Subject), Predicate: c.key(q.Predicate), Object: c.key(q.Object)}
	if c.size += intake.Size(t); c.size > c.limit {
		return intake.TooLarge(c.file, c.limit)
	}
	c.graphs[graph] = append(c.graphs[graph], t)
	return nil
}

func (*collector) EndMessage() error { return nil }

// What reading an entry costs beside its triples, and how much may always be read after a snapshot, in triples.
const (
	entryCost = 100
	freeCost  = 20_000
)

// change writes changes to the current data, with the place in every log at which they take effect. It holds
// the log while it finds those places, which keeps every query from reading past them.
func (s *Service) change(ctx context.Context, changes []stored.Change) error {
	if len(changes) == 0 {
		return nil
	}
	st := s.static
	pen, err := st.log.Seize(ctx)
	if err != nil {
		return err
	}
	data, version := st.current()
	head := stored.Static{Base: base(pen.Before), Since: pen.Before.Head.Since + entryCost}
	for _, c := range changes {
		if head.Since += int64(len(c.Added) + len(c.Removed)); len(c.Removed) > 0 {
			head.Since += int64(len(data[c.Graph]))
		}
	}
	if pen.Before.Seq != version {
		err = journal.ErrOvertaken
	} else if head.Cut, err = s.ends(ctx); err == nil {
		_, err = pen.Append(head, changes, false)
	}
	if err != nil {
		_ = pen.Release() // or else somebody has written since
		return err
	}
	data = maps.Clone(data)
	if data.apply(changes); head.Since > int64(4*data.size()+freeCost) {
		_, _ = pen.Append(stored.Static{Snapshot: true, Cut: head.Cut}, data.changes(), false) // or else the next change tries again
	}
	st.set(data, pen.Before.Seq)
	return nil
}

// ends returns the last entry of each posted stream.
func (s *Service) ends(ctx context.Context) (map[string]uint64, error) {
	if err := s.sync(ctx, s.postedLogs); err != nil {
		return nil, err
	}
	ends := map[string]uint64{}
	for _, log := range s.postedLogs() {
		ends[log.ID()] = log.Last()
	}
	return ends, nil
}
