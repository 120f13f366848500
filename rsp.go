// Package rsp embeds the engine: compile continuous SPARQL queries, push
// timestamped graphs, and receive the results as soon as time completes them.
//
// An [Engine] is synchronous and deterministic. It reads no clock and starts no
// goroutine, and its results depend on its input alone. It is not safe for
// concurrent use. Package rdfstream reads and writes the elements.
package rsp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// An Error is a fault in a query or in data. It has the fields File, Line,
// Column, Cause and Remedy, and prints as "file:line:column: cause; remedy".
type Error = diag.Error

// A Function extends SPARQL. An error from it is an error of the expression, as a division by zero is.
type Function func(args []rdf.Term) (rdf.Term, error)

// Options adjust an [Engine]. The zero value suits streams that are in order.
type Options struct {
	// File names the query in errors, and Base resolves its relative IRIs.
	File, Base string
	// Functions are those that the query may call, by IRI.
	Functions map[string]Function
	// Orders gives timestamp predicates their orders. Any other is chronological.
	Orders *partialorder.Bindings
	// Lateness is how far behind the newest an element may come, and Slack by how many elements.
	Lateness time.Duration
	Slack    int
	// StateLimit is how many rows, windows and groups each box of a pipeline may hold. 0 means 5,000,000.
	StateLimit int64
}

// An Engine is a program of one or more queries, with its state.
//
// A call whose arguments are refused, such as a late element, leaves it running. An error
// from emit or from a box, such as a limit that is passed, stops it: all later calls return that error.
type Engine struct {
	network *network.Network
	timings map[*network.Input]*timing
	encoder row.Encoder
	failure error
}

// Compile returns an engine that passes each result to emit, during the call
// that completes it. An error from emit is returned by that call, and stops the
// engine. emit and options may be nil. A mistake in the program is an [*Error].
func Compile(program string, emit func(Result) error, options *Options) (*Engine, error) {
	o := cmp.Or(options, &Options{})
	parsed, err := sparql.Parse(o.File, program, o.Base)
	if err != nil {
		return nil, err
	}
	functions := map[string]expr.Function{}
	for iri, f := range o.Functions {
		functions[iri] = expr.Function(f)
	}
	n, err := network.New(parsed, network.Options{Functions: functions, StateLimit: max(o.StateLimit, 0), Unsaved: true})
	if err != nil {
		return nil, err
	}
	e := &Engine{network: n, timings: map[*network.Input]*timing{}}
	for _, in := range n.Inputs {
		in.Policy = order.Policy{Orders: o.Orders, Lateness: max(o.Lateness, 0), Slack: o.Slack}
		in.Late = func(_ *framing.Element, reason *Error) error { return late(reason) }
		in.LateRecord = func(_ row.Row, reason *Error) error { return late(reason) }
		in.Untimed = func(reason *Error) error { return refusal{reason} }
		e.timings[in] = &timing{}
	}
	for _, s := range n.Products {
		if emit != nil {
			s.Output = func(r *network.Result) error { return emit(newResult(s, r)) }
		}
	}
	if err := n.CheckTimes(); err != nil {
		return nil, err
	}
	return e, nil
}

// A refusal is the error for an input that is left out, after which the engine can go on.
type refusal struct{ error }

// outcome returns the error of a call for the caller. Any but a refusal has cut work short, and so stops the engine.
func (e *Engine) outcome(err error) error {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.error
	}
	e.failure = err
	return err
}

// late gives the reason for a late element the remedy of a Go program.
func late(reason *Error) error {
	return refusal{&Error{Cause: reason.Cause, Remedy: "allow for disorder with Options.Lateness or Options.Slack"}}
}

// Streams returns the IRIs of the streams that the program reads.
func (e *Engine) Streams() []string {
	var streams []string
	for _, in := range e.network.Inputs {
		streams = append(streams, in.Stream)
	}
	return streams
}

// Add adds statements to the static data, which the evaluations that follow see.
// If one lacks a subject, a predicate or an object, none is added.
func (e *Engine) Add(quads ...rdf.Quad) error {
	if e.failure != nil {
		return e.failure
	}
	for _, q := range quads {
		if err := term.Check(q.Triple); err != nil {
			return err
		}
	}
	for _, q := range quads {
		e.network.Change(term.Encode(q.Graph), term.EncodeTriple(q.Triple), 1)
	}
	return nil
}

func (e *Engine) input(stream string) (*network.Input, error) {
	if e.failure != nil {
		return nil, e.failure
	}
	in, err := e.network.FindInput(stream)
	if err == nil && in.Frontier() == timestamp.Max {
		err = &Error{Cause: "stream " + diag.Quote(stream) + " has ended", Remedy: "compile a new engine to go on"}
	}
	return in, err
}

// Push adds an element to a stream, which is named by its IRI, a prefixed name
// or the IRI's last segment. A window without BY follows the predicate of its
// stream's first element. It is an error if that graph comes under several and the first
// is not prov:generatedAtTime. A graph that no window follows is passed over, with a warning.
//
// A late element is refused with an [*Error], and the engine can go on without it.
func (e *Engine) Push(stream string, element rdfstream.Element) error {
	in, err := e.input(stream)
	if err != nil {
		return err
	}
	if in.Records != nil {
		return &Error{Cause: "the program reads stream " + diag.Quote(stream) + " as records", Remedy: "use PushRecord, or read it with MATCH"}
	}
	if t := element.Time; element.Name.IsZero() || t.Begin > t.End || t.Begin == timestamp.Min || t.End == timestamp.Max {
		return &Error{Cause: fmt.Sprintf("the element at %s lacks a name or a real time", t), Remedy: "set its Name, and its Time with timestamp.At"}
	}
	if err := cmp.Or(term.Check(element.Graph...), term.Check(element.Annotations...)); err != nil {
		return err
	}
	encoded := framing.Decoded(element).Encode()
	return e.outcome(e.timings[in].push(in, &encoded))
}

// PushRecord adds a record to a stream that a pipeline reads with a plain FROM. Its keys are variables, without "?".
//
// A record that is late, or that has no timestamp, is refused with an [*Error], and the engine can go on without it.
func (e *Engine) PushRecord(stream string, record map[string]rdf.Term) error {
	in, err := e.input(stream)
	if err != nil {
		return err
	}
	if in.Records == nil {
		return &Error{Cause: "the program reads stream " + diag.Quote(stream) + " as RDF", Remedy: "use Push"}
	}
	r := e.encoder.Encode(record)
	for _, key := range r.Shape.Names() {
		in.Records.Saw(key)
	}
	return e.outcome(in.PushRecord(r))
}

// Advance promises that no element before t will come on a stream, which lets windows close while it is silent.
func (e *Engine) Advance(stream string, t timestamp.Instant) error {
	in, err := e.input(stream)
	if err != nil {
		return err
	}
	return e.outcome(in.Advance(t))
}

// Err returns the failure that has stopped the engine, or nil. Neither a refused call nor [Engine.Close] is one.
func (e *Engine) Err() error { return e.failure }

// Close ends all streams for good, and makes the remaining evaluations. An engine that is dropped without it leaks nothing.
func (e *Engine) Close() error {
	for _, in := range e.network.Inputs {
		if e.failure == nil {
			e.failure = in.End()
		}
	}
	return e.failure
}

// Answer evaluates the queries that have no window over the static data. Their NOW() is now.
func (e *Engine) Answer(now timestamp.Instant) error {
	if e.failure != nil {
		return e.failure
	}
	if err := e.network.CheckGraphs(); err != nil {
		return err
	}
	return e.outcome(e.network.Answer(now))
}

// Warnings returns what may explain an empty or surprising answer so far, such as a pattern that nothing has matched.
func (e *Engine) Warnings() []*Error {
	warnings := slices.Concat(e.network.Doubts(), e.network.Warnings())
	for _, in := range e.network.Inputs {
		if t := e.timings[in]; t.passed > 0 {
			warnings = append(warnings, t.warning(in))
		}
	}
	if missing, ok := errors.AsType[*Error](e.network.CheckGraphs()); ok {
		warnings = append(warnings, missing)
	}
	return warnings
}
