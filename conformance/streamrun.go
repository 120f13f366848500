package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// run runs a scenario in this process, and prints what a command would. An error is a fault of the test itself.
func (s *scenario) run(ctx context.Context, snapshot bool) (ending, error) {
	end := ending{outputs: map[string][]byte{}}
	n, err := s.compile(snapshot)
	if err != nil {
		return end.refused(statusQueryError, err)
	}
	for i, data := range s.data {
		var graph term.Key
		if data.name != "" {
			graph = term.Make(term.IRI, data.name)
		}
		if err := data.readAs("d"+strconv.Itoa(i), n.Loader(graph)); err != nil {
			return end.refused(statusStreamError, err)
		}
	}
	if err := n.CheckGraphs(); err != nil {
		return end.refused(statusQueryError, err)
	}
	sources, err := s.bind(n)
	if err != nil {
		return end.refused(statusQueryError, err)
	}
	for _, statement := range n.Products {
		if slices.ContainsFunc(s.outputs, func(o output) bool { return o.name == statement.Name }) {
			statement.Output = printer{end.outputs, statement.Name}.print
		} else if !statement.Read() {
			statement.Output = printer{end.outputs, ""}.print
		}
	}
	if err := s.feed(ctx, sources); err != nil {
		return end.refused(statusStreamError, err)
	}
	for _, source := range sources {
		end.skipped += source.Dropped + source.Skipped + source.Counts.Untimed + source.Counts.Elsewhere
	}
	for _, box := range n.Boxes() {
		end.skipped += int(box.Discarded)
	}
	return end, nil
}

// refused ends a run with a status if err is the engine's refusal, and else passes err on.
func (end ending) refused(s status, err error) (ending, error) {
	if _, ok := errors.AsType[*diag.Error](err); !ok {
		return end, err
	}
	end.status, end.message = s, err.Error()
	return end, nil
}

func (s *scenario) compile(snapshot bool) (*network.Network, error) {
	general, err := settle(s.options, nil)
	if err != nil {
		return nil, err
	}
	program, err := parseSPARQL(s.query)
	if err != nil {
		return nil, err
	}
	return network.New(program, network.Options{Snapshot: snapshot, StopAtEnd: general.atEnd == "stop"})
}

// bind returns a source for each of the scenario's inputs.
func (s *scenario) bind(n *network.Network) (sources []*feed.Source, err error) {
	if len(n.Inputs) != len(s.inputs) {
		return nil, fmt.Errorf("the query reads %d streams, but the test gives %d", len(n.Inputs), len(s.inputs))
	}
	for i, in := range s.inputs {
		at := slices.IndexFunc(n.Inputs, func(wanted *network.Input) bool { return wanted.Stream == in.name })
		if at < 0 || slices.ContainsFunc(s.inputs[:i], func(other input) bool { return other.name == in.name }) {
			return nil, fmt.Errorf("the test gives the stream <%s> twice, or the query does not read it", in.name)
		}
		set, err := settle(s.options, in.options)
		if err != nil {
			return nil, err
		}
		source := &feed.Source{
			Input: n.Inputs[at], Framing: set.framing, KeepUntimed: set.untimed == "static",
			DropLate: set.onLate == "drop", SkipMalformed: set.onError == "skip",
			Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(in.text)), nil },
		}
		if source.Format, source.Document, err = in.syntax("s" + strconv.Itoa(i)); err != nil {
			return nil, err
		}
		for _, track := range source.Input.Tracks {
			if len(track) == 0 {
				track = set.timestamp
			}
			source.Framing.Tracks = append(source.Framing.Tracks, track)
		}
		source.Input.Zone, source.Input.Unit = set.framing.Zone, set.framing.Unit
		source.Input.Policy, sources = set.policy, append(sources, source)
	}
	return sources, n.CheckTimes()
}

// feed pushes the inputs that stay open, and then runs the others to their end.
func (s *scenario) feed(ctx context.Context, sources []*feed.Source) error {
	var finite []*feed.Source
	for i, in := range s.inputs {
		if in.heartbeat == nil {
			finite = append(finite, sources[i])
		} else if err := in.pushUntil(*in.heartbeat, sources[i]); err != nil {
			return err
		}
	}
	return feed.Run(ctx, finite, feed.Hooks{})
}

func (in input) pushUntil(heartbeat timestamp.Instant, to *feed.Source) error {
	if to.DropLate || to.SkipMalformed || to.KeepUntimed {
		return errors.New("a stream with a heartbeat can neither skip bad input nor carry static data; test these apart")
	}
	if to.Input.Records != nil {
		options := records.Options{File: in.file, Named: to.Input.Records.Named(), Zone: to.Input.Zone, Stored: true}
		return cmp.Or(to.Format.ReadRecords(bytes.NewReader(in.text), options, to.Input.PushRecord), to.Input.Advance(heartbeat))
	}
	to.Framing.File, to.Framing.Scope = in.file, to.Document.Scope
	to.Framing.Now = func() timestamp.Instant { return heartbeat }
	framer := framing.New(to.Framing, to.Input.Push)
	if err := in.readAs(to.Document.Scope, framer); err != nil {
		return err
	}
	err := cmp.Or(framer.EndMessage(), to.Input.Advance(heartbeat))
	to.Counts = framer.Counts
	return err
}

// syntax returns how to read a file, by its extension. The scope keeps its blank nodes apart.
func (s source) syntax(scope string) (read.Format, syntax.Document, error) {
	format, known := read.Named(s.file)
	if !known {
		return format, syntax.Document{}, fmt.Errorf("the extension of %s names no syntax; use %s", s.file, read.Names)
	}
	return format, syntax.Document{File: s.file, Base: s.base, Scope: scope}, nil
}

func (s source) readAs(scope string, sink syntax.Sink) error {
	format, document, err := s.syntax(scope)
	if err != nil {
		return err
	}
	return format.Read(bytes.NewReader(s.text), document, sink)
}

// A printer adds results to one output, as lines of JSON.
type printer struct {
	outputs map[string][]byte
	name    string
}

func (p printer) Write(line []byte) (int, error) {
	p.outputs[p.name] = append(p.outputs[p.name], line...)
	return len(line), nil
}

func (p printer) print(r *network.Result) error {
	if r.Table != nil {
		return results.NewJSON(p).WriteTable(r.Table)
	}
	return jsonld.NewWriter(p).WriteElement(r.Element)
}
