package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A query from [sparql.ParseOver] is answered once, over windows whose content the caller gives.

func (s *Statement) oneShot() bool {
	return !slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return !w.Given })
}

// OneShot reports whether [Network.Answer] answers the whole program: it has no pipeline, and declares no window.
func (n *Network) OneShot() bool {
	return len(n.stages) == 0 && !slices.ContainsFunc(n.Statements, func(s *Statement) bool { return !s.oneShot() })
}

// WantsWindow reports whether [Network.FillWindow] has any use for the elements of a window.
func (n *Network) WantsWindow(name string) bool {
	return len(n.Inputs) == 0 || slices.ContainsFunc(n.Inputs, func(in *Input) bool { return in.Stream == name })
}

// FillWindow adds an element to a window of a one-shot program. If the program has no WINDOW
// clause, the element joins the static data instead, as it would a window: its graph becomes
// a named graph, and goes into the default graph with the statements about it.
// The name is empty for a window that has none. An error of the guard is left to [Network.Err].
func (n *Network) FillWindow(name string, e *syntax.Element) {
	defer n.catch(nil)
	if n.err != nil {
		return
	}
	if len(n.Inputs) == 0 {
		n.AddGraph(e.Name)
		for _, t := range e.About {
			n.Change("", t, 1)
		}
		for _, t := range e.Graph {
			if n.Change("", t, 1); e.Name != "" {
				n.Change(e.Name, t, 1)
			}
		}
		return
	}
	for _, in := range n.Inputs {
		if in.Stream == name {
			read := func(triples []term.Triple) []term.Triple {
				return slices.DeleteFunc(slices.Clone(triples), func(t term.Triple) bool { return !in.Reads.Wants(t.Predicate) })
			}
			in.logs[0].Append(0, &syntax.Element{Name: e.Name, About: read(e.About), Graph: read(e.Graph)})
		}
	}
}
