// Package slide turns an ordered stream of elements into changes to windows,
// and says when a query is due. It reads no clock: time moves only when the
// caller appends an element or moves a frontier.
package slide

import (
	"slices"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// Progress says how far a stream has come. No field ever moves back.
type Progress struct {
	// Frontier is the time below which nothing more can arrive. It is [timestamp.Max] after the end.
	Frontier timestamp.Instant
	// Filled is the time up to which the input is known to reach. An evaluation after it is partial.
	Filled timestamp.Instant
	// Horizon is the time up to which evaluations happen even if no window holds
	// anything. It is past Filled only for the results of a statement that was flushed.
	Horizon timestamp.Instant
}

// Start is the progress of a stream of which nothing is known.
var Start = Progress{timestamp.Min, timestamp.Min, timestamp.Min}

// A Log keeps a stream's elements, in order of time, until they have left all
// the windows on it. It holds their terms for that long.
type Log struct {
	// Progress is for the writer of the log to keep up to date.
	Progress
	// Names must be set if any window needs the names of graphs.
	Names bool
	// Partition must be set if [Log.StandIn] is used.
	Partition bool

	dict    *store.Dict
	windows []*Window

	// Elements and triples are numbered from the start of the stream.
	entries     []entry // entries[0] is number base
	triples     []store.Triple
	base, first int // first is the number of the oldest element still held
	tripleBase  int
	last        entry

	likeAbout, likeGraph []store.Triple
}

type entry struct {
	time timestamp.Instant
	name store.ID
	tied int32 // how many elements before it have its time, stand-ins apart
	// The triples from about up to graph are about the element; its graph's follow, up to end.
	about, graph, end int
	graphed           int // how many triples the graphs have had, with this one's
	rank              int // how many different times there have been, with this one
	// standIn is set for an element of another partition. standIns counts those before this one, and may wrap around.
	standIn  bool
	standIns int32
}

// NewLog returns an empty log.
func NewLog(dict *store.Dict) *Log {
	l := &Log{Progress: Start, dict: dict, last: entry{time: timestamp.Min}}
	dict.Meter.Track(func() int64 { return store.SliceBytes(l.entries) + store.SliceBytes(l.triples) })
	return l
}

// Append adds an element that is no earlier than those before it.
func (l *Log) Append(t timestamp.Instant, e *syntax.Element) {
	next := entry{time: t, about: l.tripleBase + len(l.triples), rank: l.last.rank, standIns: l.last.standInsThrough()}
	if l.Names {
		next.name = l.dict.Constant(e.Name)
	}
	next.graph, next.end = l.intern(e.About, &l.likeAbout), l.intern(e.Graph, &l.likeGraph)
	if next.graphed = l.last.graphed + len(e.Graph); t != l.last.time {
		next.rank++
	} else {
		next.tied = l.last.tied + 1 - (next.standIns - l.last.standIns)
	}
	l.entries, l.last = append(l.entries, next), next
	l.trim(stride)
	l.dict.Meter.Work(next.end - next.about)
}

// StandIn adds an element that lies in another partition of the stream. It has a time, and counts for windows, but has no content.
func (l *Log) StandIn(t timestamp.Instant) {
	l.Append(t, &syntax.Element{})
	l.entries[len(l.entries)-1].standIn, l.last.standIn = true, true
}

func (e *entry) standInsThrough() int32 {
	if e.standIn {
		return e.standIns + 1
	}
	return e.standIns
}

// intern returns the number of the triple after the last. Elements tend to be
// alike, so each term is first compared with the one in its place in like, the previous element.
func (l *Log) intern(triples []term.Triple, like *[]store.Triple) int {
	if len(*like) < len(triples) {
		*like = slices.Grow(*like, len(triples))[:len(triples)]
	}
	var subject store.ID
	for i := range triples {
		t, ids := &triples[i], &(*like)[i]
		subject = l.dict.InternLike(t.Subject, subject)
		*ids = store.Triple{subject, l.dict.InternLike(t.Predicate, ids[1]), l.dict.InternLike(t.Object, ids[2])}
		l.dict.HoldAll(ids[:], 1)
		l.triples = append(l.triples, *ids)
	}
	return l.tripleBase + len(l.triples)
}

// Len returns the number of elements appended so far.
func (l *Log) Len() int { return l.base + len(l.entries) }

func (l *Log) ended() bool { return l.Frontier == timestamp.Max }

func (l *Log) at(number int) *entry { return &l.entries[number-l.base] }

func (l *Log) span(from, to int) []store.Triple {
	return l.triples[from-l.tripleBase : to-l.tripleBase]
}

// seek returns the number of the first element, from the given one on, whose time is at least t.
func (l *Log) seek(from int, t timestamp.Instant) int {
	for from < l.Len() && l.at(from).time < t {
		from++
	}
	return from
}

// trim lets go of up to most of the elements that every window had passed at its latest evaluation.
func (l *Log) trim(most int) {
	keep := min(l.Len(), l.first+most)
	for _, w := range l.windows {
		keep = min(keep, w.kept)
	}
	if keep == l.first {
		return
	}
	for ; l.first < keep; l.first++ {
		e := l.at(l.first)
		l.dict.Hold(e.name, -1)
		for _, t := range l.span(e.about, e.end) {
			l.dict.HoldAll(t[:], -1)
		}
	}
	if gone := l.first - l.base; gone > len(l.entries)/2 {
		end := l.at(l.first - 1).end
		l.triples = l.triples[:copy(l.triples, l.triples[end-l.tripleBase:])]
		l.entries = l.entries[:copy(l.entries, l.entries[gone:])]
		l.base, l.tripleBase = l.first, end
	}
}
