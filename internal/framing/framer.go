package framing

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Framer is a [syntax.Sink] that yields elements.
//
// It collects a unit: a name, its graph, and the default-graph statements met
// meanwhile. The unit ends when another name gets a graph or a timestamp.
// Statements that turn out not to be about it may belong to the next one.
type Framer struct {
	Counts
	options Options
	yield   func(*Element) error
	tracks  []track

	tape tape
	// messages is set if the document consists of them, sawGraph once it has had a
	// named graph, and inside while its graphs have been timed from within.
	messages, sawGraph, inside bool
	// announced is set if the document has said that it has messages. Arrival times only make it seem to.
	announced, arrivals bool
	// members holds the tree:members not yet read. It is nil unless the document has listed any.
	members  map[term.Key]bool
	listedAt diag.Pos
	// subjects counts the elements that were a subject's statements, and unlisted those that came before any member was listed.
	subjects, unlisted int

	unit       unit
	predicates map[term.Key]*predicate
	latest     *predicate
	subject    term.Key // the latest, which the next statement is likely to share
	arena      arena
	element    Element
	warned     map[string]bool
}

type track struct {
	path   Track
	parser timestamp.Parser
}

// A predicate is what the framer has worked out about one, to do so only once.
type predicate struct {
	key    term.Key
	object term.Key // the latest, which the next statement may well share
	keep   bool
	times  bool       // a track starts with it
	next   *predicate // what followed it last time
	leads  bool       // it may lie on the way from a name to its time
}

const maxPredicates = 4096

type statement struct {
	subject, object term.Key
	predicate       *predicate
	pos, objectPos  diag.Pos
}

func (s *statement) triple() term.Triple {
	return term.Triple{Subject: s.subject, Predicate: s.predicate.key, Object: s.object}
}

// New returns a framer that passes each element to yield. The pointer is valid only during the call.
func New(options Options, yield func(*Element) error) *Framer {
	f := &Framer{options: options, yield: yield, latest: &predicate{}, predicates: map[term.Key]*predicate{}, warned: map[string]bool{}}
	for _, path := range options.Tracks {
		t := track{path, timestamp.Parser{Zone: options.Zone}}
		if len(path) > 0 {
			t.parser.Unit = cmp.Or(options.Unit, time.Millisecond)
		}
		f.tracks = append(f.tracks, t)
		f.arrivals = f.arrivals || slices.Contains(path, Arrival)
	}
	f.messages = f.arrivals
	f.rewind()
	return f
}

// BeginMessages says that the document consists of messages.
func (f *Framer) BeginMessages() {
	f.messages, f.announced = true, true
	f.rewind()
}

// Restart readies the framer for a message that is a document of its own, and forgets what is left of the one
// before. Only the predicates that it has chosen to follow, its counts and its warnings carry over.
func (f *Framer) Restart() {
	f.unit.reset(nil)
	f.sawGraph, f.inside, f.members, f.subjects, f.unlisted = false, false, nil, 0, 0
	f.BeginMessages()
}

// predicate guesses that predicates follow one another as they did before, which spares most lookups.
func (f *Framer) predicate(b term.Bytes) *predicate {
	if p := f.latest.next; p == nil || p.key != b.View() {
		f.latest.next = f.lookUp(b)
	}
	f.latest = f.latest.next
	return f.latest
}

func (f *Framer) lookUp(b term.Bytes) *predicate {
	p := f.predicates[b.View()]
	if p == nil {
		if len(f.predicates) >= maxPredicates {
			for _, p := range f.predicates {
				p.next = nil
			}
			clear(f.predicates)
		}
		p = &predicate{key: b.Key()}
		p.keep = f.options.Keep == nil || f.options.Keep(p.key)
		p.times = slices.ContainsFunc(f.tracks, func(t track) bool { return t.path[0] == p.key })
		p.leads = Leads(p.key, convert(f.tracks, func(t track) Track { return t.path }))
		f.predicates[p.key] = p
	}
	return p
}

// OpenGraph implements [syntax.Sink].
func (f *Framer) OpenGraph(name term.Bytes, pos diag.Pos) error {
	if f.tape.recording {
		return f.record(&syntax.Quad{Graph: name, Pos: pos})
	}
	return f.enterGraph(name, pos, true)
}

// enterGraph starts a piece of a graph. opened says whether the syntax marks that.
func (f *Framer) enterGraph(name term.Bytes, pos diag.Pos, opened bool) (err error) {
	u := &f.unit
	if name.View() != u.name || opened && u.hasGraph() && f.arrivals {
		err = f.begin(name, pos)
	} else {
		err = f.splitPieces()
	}
	if err != nil {
		return err
	}
	if !f.sawGraph {
		f.noteFirstGraph(pos)
	}
	if !u.hasGraph() {
		u.pos = pos
		f.stampArrival(pos)
	}
	u.pieces, u.inGraph = append(u.pieces, piece{len(u.about), len(u.graph), pos, opened}), true
	return nil
}

// Quad implements [syntax.Sink].
func (f *Framer) Quad(q *syntax.Quad) error {
	if f.tape.recording {
		return f.record(q)
	}
	u, p := &f.unit, f.predicate(q.Predicate)
	if len(q.Graph) == 0 {
		return f.about(q, p)
	}
	if !u.inGraph || q.Graph.View() != u.name {
		if err := f.enterGraph(q.Graph, q.Pos, false); err != nil {
			return err
		}
	}
	if !p.keep && !p.leads && len(u.stamps) == len(f.tracks) {
		return nil
	}
	if err := f.add(&u.graph, q, p); err != nil || !p.leads || len(u.pieces) < 2 || len(u.graph) > maxGlance {
		return err
	}
	return f.splitPieces() // as soon as the time shows it, so that a live input does not wait
}

func (f *Framer) about(q *syntax.Quad, p *predicate) error {
	u := &f.unit
	if p.times && q.Subject.View() != u.name {
		if err := f.begin(q.Subject, q.Pos); err != nil {
			return err
		}
	}
	u.inGraph = false
	if p.key == TreeMember {
		f.noteMember(q.Object.Key(), q.Pos)
	}
	if f.stampWith(p) != nil {
		if err := f.splitPieces(); err != nil {
			return err
		}
	}
	if first := f.stampWith(p); first != nil {
		if repeated, err := f.stampedAgain(q, *first); repeated || err != nil {
			return err
		}
	}
	if err := f.add(&u.about, q, p); err != nil || !p.times {
		return err
	}
	return f.stamp(u.about[len(u.about)-1])
}

func (f *Framer) add(list *[]statement, q *syntax.Quad, p *predicate) error {
	if f.unit.bytes += len(q.Subject) + len(q.Object) + statementBytes; f.unit.bytes > limit.Element.Max {
		return f.tooLarge(q.Pos)
	}
	if q.Subject.View() != f.subject {
		f.subject = f.arena.key(q.Subject)
	}
	object := p.object
	if q.Object.View() != object {
		if object = f.arena.key(q.Object); len(object) <= textBlock {
			p.object = object
		}
	}
	*list = append(*list, statement{f.subject, object, p, q.Pos, q.ObjectPos})
	return nil
}

func (f *Framer) tooLarge(pos diag.Pos) error {
	return f.errorAt(pos, fmt.Sprintf("one element passes %v", limit.Element),
		"split it into several timestamped graphs, or load static data with --data")
}

// statementBytes is about what a statement takes beside its terms.
const statementBytes = 80

// begin ends the unit, if it has a name, and gives the next its name.
func (f *Framer) begin(name term.Bytes, pos diag.Pos) error {
	if f.unit.name == "" {
		f.unit.carried = len(f.unit.about)
	} else if err := f.finish(); err != nil {
		return err
	}
	f.subject = f.arena.key(name)
	f.unit.name, f.unit.pos, f.unit.afterMembers = f.subject, pos, f.members != nil
	return nil
}

// EndMessage implements [syntax.Sink]. It must also be called at the end of the document.
func (f *Framer) EndMessage() error {
	if len(f.tape.events) > 0 {
		if err := f.replay(); err != nil {
			return err
		}
	}
	if f.unit.name != "" {
		if err := f.finish(); err != nil {
			return err
		}
	}
	f.checkMembers()
	err := f.stray(f.unit.about)
	f.unit.reset(nil)
	return err
}

// Expected calls each with the times, and nothing else, of the element that is being read.
func (f *Framer) Expected(each func(*Element)) {
	u := &f.unit
	if f.options.Static != nil && u.carried > 0 || f.members != nil {
		return // static data may have to come first, or this may be no member
	}
	for _, s := range u.stamps {
		if s.read {
			each(f.timed(s))
		}
	}
	for i := 0; i < len(f.tracks) && f.glances() && len(u.stamps) == 0 && len(u.graph) <= maxGlance; i++ {
		if s, err := f.search(i, "", u.graph); s.read && err == nil {
			each(f.timed(s))
		}
	}
}

// glances reports whether a time inside the graph that is being read counts before the graph ends. Anything
// that contradicts it must then stop the run, or results would depend on where a read happened to end.
func (f *Framer) glances() bool { return f.inside && f.options.Skip == nil }

// maxGlance bounds the graphs that are searched for their time before they end, since that is done again and again.
const maxGlance = 1000

// Pause ends the element that is being read if it has a time and a graph, because its input has fallen silent.
func (f *Framer) Pause() error {
	if len(f.tape.events) > 0 && f.tapeIsTimed() {
		if err := f.replay(); err != nil {
			return err
		}
	}
	if u := &f.unit; len(u.stamps) > 0 && (u.hasGraph() || !f.sawGraph && (f.subjects > 0 || len(u.about) > 1)) || u.hasGraph() && (f.inside || u.anonymous) {
		return f.finish()
	}
	return nil
}

// tapeIsTimed reports whether the tape has what may be a time.
func (f *Framer) tapeIsTimed() bool {
	all := f.tape.statements(false)
	return len(f.timePredicates("", all)) > 0 || slices.ContainsFunc(f.tracks, func(t track) bool {
		return len(t.path) > 0 && (t.path[0] == Arrival || slices.ContainsFunc(all, func(s statement) bool { return s.predicate.key == t.path[0] }))
	})
}

func (f *Framer) errorAt(pos diag.Pos, cause, remedy string) *diag.Error {
	return &diag.Error{File: f.options.File, Pos: pos, Cause: cause, Remedy: remedy}
}

func (f *Framer) warn(kind string, warning *diag.Error) {
	if !f.warned[kind] && f.options.Warn != nil {
		f.options.Warn(warning)
	}
	f.warned[kind] = true
}
