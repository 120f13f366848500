package service

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"sync"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
)

// static is the static data: a log of changes, with a snapshot whenever reading on from the one before would cost too much.
type static struct {
	log *journal.Log[stored.Static, []stored.Change]

	// writing is held while the data changes. members has the triples of each graph that has been added to.
	writing sync.Mutex
	members map[term.Key]map[term.Triple]bool

	mu      sync.Mutex
	data    Dataset
	version uint64 // the entry that data is as of
}

type staticEntry = journal.Entry[stored.Static, []stored.Change]

func (s *Service) loadStatic(ctx context.Context) (err error) {
	st := &static{data: Dataset{}, members: map[term.Key]map[term.Triple]bool{}}
	if st.log, err = journal.OpenLog(ctx, s.store, "static", stored.StaticLog); err != nil {
		return err
	}
	s.static = st
	st.data, err = st.at(ctx, st.log.Last())
	st.version = st.log.Last()
	return err
}

// Static returns the static data as it now is.
func (s *Service) Static() Dataset {
	data, _ := s.static.current()
	return data
}

func (st *static) current() (Dataset, uint64) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.data, st.version
}

// base returns the snapshot from which an entry's data is made, or 0.
func base(l journal.Label[stored.Static]) uint64 {
	if l.Head.Snapshot {
		return l.Seq
	}
	return l.Head.Base
}

// at returns the data as of an entry.
func (st *static) at(ctx context.Context, version uint64) (Dataset, error) {
	if data, current := st.current(); current == version {
		return data, nil
	}
	data := Dataset{}
	if version == 0 {
		return data, nil
	}
	label, err := st.log.NextLabel(ctx, version-1)
	if err != nil {
		return nil, err
	}
	return data, each(ctx, st.log, max(base(label), 1)-1, version, func(e *staticEntry) error {
		data.apply(e.Body)
		return nil
	})
}

// An Edit is a change to one graph of the static data, or to all.
type Edit struct {
	// Graph is empty for the default graph. It does not count if All is set.
	Graph term.Key
	All   bool
	// Document, unless it is nil, has the triples to add. Replace first takes away what is there.
	Document *intake.Document
	Replace  bool
}

// Edit changes the static data, and returns once that is on disk. It reports whether the graph was there before.
// The change takes effect after all that has been posted, and before all that will be.
func (s *Service) Edit(e Edit) (existed bool, warnings []*diag.Error, err error) {
	given := Dataset{}
	if e.Document != nil {
		if err := s.store.Room(len(e.Document.Data)); err != nil {
			return false, nil, err
		}
		if given, warnings, err = s.readGraphs(e); err != nil {
			return false, nil, refuseAs(Malformed, err)
		}
	}
	st := s.static
	st.writing.Lock()
	defer st.writing.Unlock()
	data, _ := st.current()
	_, existed = data[e.Graph]
	var changes []stored.Change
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
	if err = s.change(data, changes); err != nil || e.Replace {
		clear(st.members)
	}
	return existed || e.Graph == "", warnings, err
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
	doc := syntax.Document{File: e.Document.File, Base: e.Graph.Value(), Scope: intake.NewScope(), Context: s.Context, Warn: func(w *diag.Error) { warnings = append(warnings, w) }}
	format, _ := read.Named(e.Document.Format) // TriG, if it has none
	err := format.Read(bytes.NewReader(e.Document.Data), doc, c)
	return c.graphs, warnings, err
}

// A collector gathers the graphs of an edit's document.
type collector struct {
	Edit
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
		return &diag.Error{File: c.Document.File, Pos: pos, Cause: "the body has a named graph, but the request is about one graph", Remedy: "send it to /graphs with no parameter, or send triples"}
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
		return intake.TooLarge(c.Document.File, c.limit)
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

// change writes changes to the data, with the place in every log at which they take effect.
func (s *Service) change(data Dataset, changes []stored.Change) error {
	if len(changes) == 0 {
		return nil
	}
	st, latest := s.static, s.static.log.Latest()
	head := stored.Static{Base: base(latest), Since: latest.Head.Since + entryCost}
	for _, c := range changes {
		if head.Since += int64(len(c.Added) + len(c.Removed)); len(c.Removed) > 0 {
			head.Since += int64(len(data[c.Graph]))
		}
	}
	s.cut.Lock()
	head.Cut = s.ends()
	entry, err := st.log.Append(head, changes, false)
	s.cut.Unlock()
	if err != nil {
		return err
	}
	data = maps.Clone(data)
	if data.apply(changes); head.Since > int64(4*data.size()+freeCost) {
		if snapshot, err := st.log.Append(stored.Static{Snapshot: true, Cut: head.Cut}, data.changes(), false); err == nil { // or else the next change tries again
			entry = snapshot
		}
	}
	st.mu.Lock()
	st.data, st.version = data, entry.Seq
	st.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.queries {
		q.nudge()
	}
	return nil
}

// ends returns the last entry of each posted stream.
func (s *Service) ends() map[string]uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	ends := map[string]uint64{}
	for _, st := range s.streams {
		if st.log != nil {
			ends[st.log.ID()] = st.log.Last()
		}
	}
	return ends
}

// versionAt returns the entry as of which the data holds at some places, or the oldest that is kept.
func (st *static) versionAt(ctx context.Context, places map[source]uint64) (uint64, error) {
	var failure error
	version, err := st.log.Search(ctx, func(change journal.Label[stored.Static]) bool {
		for from, place := range places {
			cut, err := from.cut(ctx, change)
			if failure = cmp.Or(failure, err); place < cut {
				return false
			}
		}
		return true
	})
	if err = cmp.Or(err, failure); err != nil || version > st.log.Floor() || st.log.Floor() == 0 {
		return version, err
	}
	oldest, err := st.log.NextLabel(ctx, version)
	return oldest.Seq, err
}
