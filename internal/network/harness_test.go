package network_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the generated cases")
	scale = flag.Int("scale", 1, "how many times the usual number of cases to generate")
)

const (
	namespace = "http://example.org/"
	prologue  = "PREFIX : <" + namespace + "> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX xsd: <" + term.XSD + ">\n"
)

// forAll tries a property on generated cases, and reports the failure that takes the least text.
func forAll(t *testing.T, cases int, property func(g *generator) error) {
	t.Helper()
	var failures []string
	for i := range cases * *scale {
		if err := property(&generator{Rand: rand.New(rand.NewPCG(*seed, uint64(i)))}); err != nil {
			failures = append(failures, fmt.Sprintf("case %d of -seed %d: %v", i, *seed, err))
		}
	}
	if len(failures) > 0 {
		t.Fatalf("%d cases failed; the shortest is %s", len(failures), slices.MinFunc(failures, func(a, b string) int { return len(a) - len(b) }))
	}
}

func iri(local string) term.Key { return term.Make(term.IRI, namespace+local) }

func second(n int) timestamp.Instant { return timestamp.Instant(time.Duration(n) * time.Second) }

// An event is one call on a network.
type event struct {
	kind    eventKind
	stream  string
	time    int      // in seconds
	name    term.Key // of the element, or of the static graph that changes
	triples []term.Triple
	weight  int64
	track   int
}

type eventKind string

const (
	push      eventKind = "push"
	advance   eventKind = "advance"
	end       eventKind = "end"
	addStatic eventKind = "add static data in"
	change    eventKind = "change"
	seal      eventKind = "seal"
)

func (e event) String() string {
	return fmt.Sprintf("%s %s at %d, weight %d: %s { %s }", e.kind, e.stream, e.time, e.weight, short(e.name), strings.Join(tripleLines(e.triples), " . "))
}

func (e event) element() *framing.Element {
	at := second(e.time)
	stamp := term.Triple{Subject: e.name, Predicate: term.GeneratedAtTime, Object: term.Make(term.DateTime, at.String())}
	return &framing.Element{
		Element:   syntax.Element{Name: e.name, About: []term.Triple{stamp}, Graph: e.triples},
		Predicate: term.GeneratedAtTime, Time: timestamp.At(at), Track: e.track,
	}
}

// A trial is a program, without its prologue, and all that happens to it.
type trial struct {
	program string
	events  []event
	options network.Options
	// unfiltered also pushes the triples that the program says it does not read.
	unfiltered bool
}

func (tr trial) String() string {
	var b strings.Builder
	fmt.Fprintln(&b, tr.program)
	for _, e := range tr.events {
		fmt.Fprintln(&b, e)
	}
	return b.String()
}

// An emission is a result that was kept.
type emission struct {
	evaluation int // counted from 1
	time       int
	partial    bool
	lines      []string
	element    event
}

func (e emission) String() string {
	text := fmt.Sprint(e.time)
	if e.partial {
		text += " partial"
	}
	return text + ": " + strings.Join(e.lines, ", ")
}

// A transcript is what one statement did.
type transcript struct {
	emissions   []emission
	evaluations int
}

func (t transcript) strings() []string {
	var lines []string
	for _, e := range t.emissions {
		lines = append(lines, e.String())
	}
	return lines
}

// An outcome is a network after a trial.
type outcome struct {
	*network.Network
	transcripts []transcript
	constants   int // the terms that it had before the first event
}

func (tr trial) play() (o outcome, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, tr)
		}
	}()
	program, err := sparql.Parse("q.rq", prologue+tr.program, "")
	if err != nil {
		return o, err
	}
	if o.Network, err = network.New(program, tr.options); err != nil {
		return o, err
	}
	o.transcripts, o.constants = make([]transcript, len(o.Statements)), o.Terms()
	for i, s := range o.Statements {
		s.Output = func(r *network.Result) error {
			o.transcripts[i].emissions = append(o.transcripts[i].emissions, keep(s, r))
			return nil
		}
	}
	for _, e := range tr.events {
		if err := tr.apply(o.Network, e); err != nil {
			return o, err
		}
	}
	for i, s := range o.Statements {
		o.transcripts[i].evaluations = s.Evaluations
	}
	return o, nil
}

func (tr trial) apply(n *network.Network, e event) error {
	if e.kind == seal {
		n.SealStatic()
		return nil
	}
	if e.kind == change {
		for _, t := range e.triples {
			n.Change(e.name, t, e.weight)
		}
		return nil
	}
	at := slices.IndexFunc(n.Inputs, func(in *network.Input) bool { return in.Stream == namespace+e.stream })
	if at < 0 {
		return nil
	}
	switch in := n.Inputs[at]; e.kind {
	case advance:
		return in.Advance(second(e.time))
	case end:
		return in.End()
	case addStatic:
		in.AddStatic(e.triples)
		return nil
	default:
		unread := func(t term.Triple) bool { return !tr.unfiltered && !in.Reads.Wants(t.Predicate) }
		element := e.element()
		element.About, element.Graph = slices.DeleteFunc(element.About, unread), slices.DeleteFunc(slices.Clone(element.Graph), unread)
		return in.Push(element)
	}
}

func keep(s *network.Statement, r *network.Result) emission {
	e := emission{evaluation: s.Evaluations, time: int(r.Time / second(1)), partial: r.Partial}
	switch {
	case r.Element != nil:
		e.element = event{kind: push, time: e.time, name: r.Element.Name, triples: slices.Clone(r.Element.Graph)}
		e.lines = tripleLines(r.Element.Graph)
	case r.Table.Ask:
		e.lines = []string{fmt.Sprint(r.Table.Boolean)}
	default:
		for i, width := 0, len(r.Table.Vars); i < r.Table.Rows; i++ {
			e.lines = append(e.lines, line(r.Table.Cells[i*width:][:width]...))
		}
	}
	return e
}

func tripleLines(triples []term.Triple) []string {
	var lines []string
	for _, t := range triples {
		lines = append(lines, line(t.Subject, t.Predicate, t.Object))
	}
	return lines
}

func line(keys ...term.Key) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		words[i] = short(key)
	}
	return strings.Join(words, " ")
}

var statementScope = regexp.MustCompile(`^q\d+`)

// short writes a term. A minted blank node loses the number of its statement.
func short(key term.Key) string {
	switch {
	case key == "":
		return "-"
	case key.Tag() == term.Blank:
		return "_:" + statementScope.ReplaceAllString(key.Value(), "q")
	case key.Tag() == term.Integer:
		return key.Value()
	case key.Tag() == term.IRI && strings.HasPrefix(key.Value(), namespace):
		return ":" + key.Value()[len(namespace):]
	default:
		return key.String()
	}
}

// differ describes the first difference between two transcripts, if there is one.
func differ(want, got transcript, context any) error {
	a, b := append(want.strings(), "nothing more"), append(got.strings(), "nothing more")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Errorf("\nwant %s\n got %s\n%v", a[i], b[i], context)
		}
	}
	if want.evaluations != got.evaluations {
		return fmt.Errorf("want %d evaluations, got %d\n%v", want.evaluations, got.evaluations, context)
	}
	return nil
}

// agree plays two trials and compares what their statements did.
func agree(reference, tested trial) (outcome, error) {
	want, err := reference.play()
	if err != nil {
		return want, err
	}
	got, err := tested.play()
	for i := 0; err == nil && i < len(want.transcripts); i++ {
		err = differ(want.transcripts[i], got.transcripts[i], tested)
	}
	return got, err
}

// triples reads lines such as "a p b, a v 1": a word is an integer or the local part of an IRI.
func triples(text string) []term.Triple {
	var all []term.Triple
	for words := range slices.Chunk(strings.Fields(strings.ReplaceAll(text, ",", " ")), 3) {
		var keys [3]term.Key
		for i, word := range words {
			if keys[i] = iri(word); word[0] <= '9' {
				keys[i] = term.Make(term.Integer, word)
			}
		}
		all = append(all, term.Triple{Subject: keys[0], Predicate: keys[1], Object: keys[2]})
	}
	return all
}

func pushed(stream string, at int, text string) event {
	return event{kind: push, stream: stream, time: at, name: iri(fmt.Sprint(stream, at)), triples: triples(text)}
}

func ended(stream string) event { return event{kind: end, stream: stream} }

func advanced(stream string, to int) event { return event{kind: advance, stream: stream, time: to} }

// results returns what a program's last statement emits, on which both evaluators must agree.
func results(t *testing.T, program string, events ...event) []string {
	t.Helper()
	o, err := agreeWithSnapshot(program, events)
	require.NoError(t, err)
	return o.transcripts[len(o.transcripts)-1].strings()
}
