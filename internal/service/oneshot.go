package service

import (
	"context"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/network"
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
	data, err := s.Static(ctx)
	if err == nil && question.At != "" {
		windows, err = s.inputWindows(ctx, question.At)
	}
	if err != nil {
		return err
	}
	n, program, err := s.compileQuestion(ctx, question, windows)
	if err != nil {
		return refuseAs(Malformed, err)
	}
	n.Products[0].Output = func(r *network.Result) error { return yield(r, program.Prefixes) }
	if err := tell(n, data.changes()); err != nil {
		return err
	}
	for _, w := range windows {
		if !n.WantsWindow(w.Name) {
			continue
		}
		elements, err := w.elements(ctx)
		if err != nil {
			return err
		}
		for _, e := range elements {
			n.FillWindow(w.Name, &e.Element)
		}
	}
	return n.Answer(now())
}

func (s *Service) inputWindows(ctx context.Context, name string) ([]window, error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	s.settle(ctx, q)
	return s.windows(ctx, q, func(w windowPlace) bool { return !w.Own && !w.Repeated })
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
			return refuse(TooCostly, "make it more selective, or have the operator raise --state-budget", "the query has passed the limit of %s of memory", limit.ShowSize(s.Budget))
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
