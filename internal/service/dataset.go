package service

import (
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/term"
)

// A Dataset has the triples of each graph, each once. The default graph has the empty name.
// Once others have it, it does not change.
type Dataset map[term.Key][]term.Triple

// apply changes the map, but none of the triples that its slices held.
func (d Dataset) apply(changes []stored.Change) {
	for _, c := range changes {
		if c.Dropped {
			delete(d, c.Graph)
			continue
		}
		triples := d[c.Graph]
		if len(c.Removed) > 0 {
			removed := setOf(c.Removed)
			triples = slices.DeleteFunc(slices.Clone(triples), func(t term.Triple) bool { return removed[t] })
		}
		d[c.Graph] = append(triples, c.Added...)
	}
}

func setOf(triples []term.Triple) map[term.Triple]bool {
	set := make(map[term.Triple]bool, len(triples))
	for _, t := range triples {
		set[t] = true
	}
	return set
}

// Names returns those of the graphs, in order.
func (d Dataset) Names() []term.Key { return slices.Sorted(maps.Keys(d)) }

// changes returns those that make the dataset from nothing.
func (d Dataset) changes() (all []stored.Change) {
	for _, name := range d.Names() {
		all = append(all, stored.Change{Graph: name, Added: d[name]})
	}
	return all
}

func (d Dataset) size() (triples int) {
	for _, graph := range d {
		triples += len(graph)
	}
	return triples
}

// tell makes changes to a network's static data.
func tell(n *network.Network, changes []stored.Change) error {
	for _, c := range changes {
		n.AddGraph(c.Graph)
		for _, t := range c.Removed {
			n.Change(c.Graph, t, -1)
		}
		for _, t := range c.Added {
			n.Change(c.Graph, t, 1)
		}
		if c.Dropped && c.Graph != "" {
			n.RemoveGraph(c.Graph)
		}
	}
	return n.Err()
}
