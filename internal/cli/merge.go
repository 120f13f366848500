package cli

import (
	"reflect"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/term"
)

// mergeLookAhead bounds the bytes that a merge holds while one input lacks a predicate that another has.
const mergeLookAhead = 32 << 20

func mergeCommand() *cobra.Command {
	var t tool
	var union bool
	c := t.command(&cobra.Command{
		Use:   "merge FILE...",
		Short: "Make one stream of several",
		Long: `Write the elements of several streams as one, in which equal elements stand once.

Each input keeps its own blank nodes, unless --union is given. The FILE - is standard input.
A flag about syntax or time applies to every input, or to one if written --lateness FILE=5s.`,
		Example: "  rsp merge readings.trig pumps.trig -o all.trig",
		Args:    arguments(1, -1),
	}, func(inputs []*toolInput, out *toolOutput) error {
		u := stream.Union{Orders: inputs[0].policy.Orders, Limit: mergeLookAhead}
		var streams []stream.Input
		for _, in := range inputs {
			if !reflect.DeepEqual(in.policy.Orders, u.Orders) {
				return callError("the inputs are given different orders, but a predicate has one", "give --order for all inputs")
			}
			read := in.read
			if union {
				u.Private, read = stream.Unshared, sharingLabels(in)
			}
			streams = append(streams, stream.Input{Name: in.Document.File, Graphs: streamio.Pull(read), Live: in.file.live()})
		}
		err := u.Run(streams, out.put)
		var notes []string
		if u.Repeated > 0 {
			notes = append(notes, "left out "+count(u.Repeated, "repeated element"))
		}
		if u.Divided > 0 {
			notes = append(notes, "wrote "+count(u.Divided, "graph")+" again, since the orders of their timestamp predicates conflict")
		}
		return out.finish(err, t.warn, notes...)
	})
	c.Flags().BoolVar(&union, "union", false, "let a blank node label mean the same node in all inputs")
	t.lateFlags.register(c)
	return c
}

// sharingLabels returns a way to read an input with the labels that it has in common with others.
func sharingLabels(in *toolInput) func(yield func(stream.Graph) error) error {
	share := stream.Share(in.Document.Scope, in.Format)
	if static := in.Framing.Static; static != nil {
		in.Framing.Static = func(triples []term.Triple) error { return static(stream.RelabelTriples(triples, share)) }
	}
	return func(yield func(stream.Graph) error) error {
		return in.read(func(g stream.Graph) error {
			for i := range g {
				g[i] = stream.Relabel(g[i], share)
			}
			return yield(g)
		})
	}
}
