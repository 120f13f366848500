package service

import (
	"math"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/stored"
)

// An outline is what can be known of a program without running it.
type outline struct {
	inputs  map[string]stored.Kind
	outputs map[string]nature
	plan    string
	doubts  []*diag.Error
	// records has the inputs of that kind in a network that never runs, which can tell their times.
	records map[string]*network.Input
	// printed names the outputs that subscribers get.
	printed []string
}

func compile(name, text string, options network.Options) (*network.Network, error) {
	program, err := sparql.Parse(name, text, "")
	if err != nil {
		return nil, err
	}
	options.StateLimit = math.MaxInt64 // the budget stands for it
	n, err := network.New(program, options)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(n.Statements, func(s *network.Statement) bool { return len(s.Windows) == 0 }); at >= 0 {
		return nil, &diag.Error{
			File: name, Pos: n.Statements[at].Pos, Cause: "this query declares no window, so it has no time at which to run",
			Remedy: "add FROM NAMED WINDOW :w ON :stream [RANGE PT10S STEP PT10S] and match it with WINDOW :w { }, or answer it once at /sparql",
		}
	}
	for _, in := range n.Inputs {
		in.Arrival = true
	}
	return n, n.CheckTimes()
}

// Compile returns a program's network, which is never to run, or why it cannot be registered.
func Compile(name, text string) (*network.Network, error) {
	if err := checkEffort(name, text, nil); err != nil {
		return nil, err
	}
	return compile(name, text, network.Options{})
}

func outlineOf(name, text string) (*outline, error) {
	n, err := compile(name, text, network.Options{})
	if err != nil {
		return nil, err
	}
	o := &outline{map[string]stored.Kind{}, map[string]nature{}, n.Explain(), n.Doubts(), map[string]*network.Input{}, nil}
	for _, in := range n.Inputs {
		if o.inputs[in.Stream] = kindOf(in.Records == nil); in.Records != nil {
			o.records[in.Stream] = in
		}
	}
	for _, p := range n.Products {
		if !p.Read() {
			o.printed = append(o.printed, p.Name)
		}
		if p.Name != "" && !slices.ContainsFunc(n.Statements, func(s *network.Statement) bool { return &s.Product == p && s.Form == sparql.Ask }) {
			o.outputs[p.Name] = nature{kindOf(p.Graphs()), p.Stepped()}
		}
	}
	return o, nil
}

func kindOf(graphs bool) stored.Kind {
	if graphs {
		return stored.Elements
	}
	return stored.Records
}

func checkKind(stream string, has, read stored.Kind) error {
	switch has {
	case stored.Undecided, read:
		return nil
	case stored.Records:
		return &diag.Error{Cause: "stream " + diag.Quote(stream) + " has records, but the query reads it as RDF", Remedy: "read it with a plain FROM, and make RDF with CONSTRUCT"}
	default:
		return &diag.Error{Cause: "stream " + diag.Quote(stream) + " has RDF, but the query reads it as records", Remedy: "make rows of its elements with FROM … MATCH { pattern }"}
	}
}
