package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Question is plain SPARQL, to be answered once.
type Question struct {
	Text string
	// At, unless it is empty, names a query whose windows it may see beside the static data.
	At string
	// Default and Named, if there are any, stand for the text's FROM and FROM NAMED.
	Default, Named []string
}

// Answer passes a question's answer to yield, with the text's prefixes. It gives up when ctx ends.
func (s *Service) Answer(ctx context.Context, question Question, yield func(*network.Result, map[string]string) error) error {
	var windows []window
	if question.At != "" {
		var err error
		if windows, err = s.windows(ctx, question.At); err != nil {
			return err
		}
	}
	n, program, err := s.compileQuestion(ctx, question, windows)
	if err != nil {
		return refuseAs(Malformed, err)
	}
	n.Products[0].Output = func(r *network.Result) error { return yield(r, program.Prefixes) }
	if err := tell(n, s.Static().changes()); err != nil {
		return err
	}
	for _, w := range windows {
		if w.Count > 0 && n.WantsWindow(w.Name) {
			if err := w.fill(ctx, n); err != nil {
				return err
			}
		}
	}
	return n.Answer(now())
}

func (s *Service) compileQuestion(ctx context.Context, question Question, windows []window) (*network.Network, *sparql.Program, error) {
	var names []string
	for _, w := range windows {
		if w.Name != "" && !slices.Contains(names, w.Name) {
			names = append(names, w.Name)
		}
	}
	if err := checkEffort("query", question.Text, names); err != nil {
		return nil, nil, err
	}
	program, err := sparql.ParseOver("query", question.Text, "", names)
	if err != nil {
		return nil, nil, err
	}
	if len(program.Statements) == 1 && len(question.Default)+len(question.Named) > 0 {
		program.Statements[0].From, program.Statements[0].FromNamed = graphNames(question.Default), graphNames(question.Named)
	}
	n, err := network.New(program, network.Options{Unsaved: true, Guard: func(bytes int64) error {
		if bytes > s.Budget {
			return refuse(TooCostly, "make it more selective, or have the operator raise --state-budget", "the query has passed the limit of %s of memory", setting.ShowSize(s.Budget))
		}
		return context.Cause(ctx)
	}})
	switch {
	case err != nil:
	case !n.OneShot():
		err = &diag.Error{File: "query", Cause: "this reads a stream, so it has more than one answer", Remedy: "register it with PUT /queries/{name}"}
	case len(n.Products) != 1:
		err = &diag.Error{File: "query", Cause: "this has several statements", Remedy: "send one at a time"}
	}
	return n, program, err
}

func graphNames(iris []string) (names []sparql.GraphName) {
	for _, iri := range iris {
		names = append(names, sparql.GraphName{IRI: iri})
	}
	return names
}

// A window says where in a log to find what one of a query's windows holds.
type window struct {
	network.Windowed
	track          framing.Track
	from           source
	after, through uint64
}

func (s *Service) windows(ctx context.Context, name string) (windows []window, err error) {
	q, err := s.query(name)
	if err != nil {
		return nil, err
	}
	s.settle(ctx, q)
	if q.call(ctx, func(r *run) {
		r.net.EachWindowed(func(w network.Windowed) {
			in := r.inputs[slices.Index(r.net.Inputs, w.Input)]
			after, _ := in.before(w.Oldest)
			windows = append(windows, window{w, in.Tracks[w.Track], in.source, after, r.progress.Inputs[in.Stream].Seq})
		})
	}) {
		return windows, nil
	}
	return nil, cmp.Or(context.Cause(ctx), refuse(Conflict, "see GET /queries/{name} for why", "query %s is paused, so it has no current windows", diag.Quote(name)))
}

// fill reads the window's elements again, since its query has kept only the triples that it can match.
func (w window) fill(ctx context.Context, n *network.Network) error {
	var elements []*framing.Element
	rules := defaultRules
	err := deliver(ctx, w.from, w.after, w.through, func(d *delivery) (err error) {
		if d.settings != rules.Text {
			if rules, err = rulesOf(d.settings); err != nil {
				return err
			}
		}
		for _, b := range d.batches {
			for _, g := range b.Graphs {
				if e, _ := timed(g, w.track, rules); e != nil && w.Oldest <= e.Time.End && e.Time.End <= w.Newest { // the query has skipped any with a fault
					elements = append(elements, e)
				}
			}
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(elements, func(a, b *framing.Element) int { return cmp.Compare(a.Time.End, b.Time.End) })
	elements = elements[min(w.Skip, len(elements)):]
	for i, e := range elements[:min(w.Count, len(elements))] {
		content := e.Element
		if i == 0 {
			content.Graph = content.Graph[min(w.Cut, len(content.Graph)):]
		}
		n.FillWindow(w.Name, &content)
	}
	return n.Err()
}
