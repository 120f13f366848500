package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/timestamp"
)

type queryFlags struct {
	data []string
	syntaxFlags
	outputFlags
}

func queryCommand() *cobra.Command {
	var f queryFlags
	c := &cobra.Command{
		Use:   "query QUERY [FILE]...",
		Short: "Answer a plain SPARQL query once",
		Long: `Answer the SPARQL query in the file QUERY over the files given as arguments or with --data.

A finite stream is a dataset too: its timestamps are in the default graph, and GRAPH matches its elements.`,
		Example: "  rsp query census.rq rooms.ttl",
		Args:    arguments(1, -1),
		RunE: func(c *cobra.Command, args []string) error {
			return interruptible(c.Context(), func() error { return f.run(c.Context(), args) })
		},
	}
	c.Flags().SortFlags = false
	c.Flags().StringArrayVar(&f.data, "data", nil, dataUsage)
	f.syntaxFlags.register(c)
	f.outputFlags.register(c)
	return c
}

func (f *queryFlags) run(ctx context.Context, args []string) error {
	p, err := compile(args[0], network.Options{})
	if err != nil {
		return err
	}
	if len(p.Inputs) > 0 {
		return &diag.Error{File: p.text.File, Pos: p.Inputs[0].Pos, Cause: "this query reads a stream, so it has more than one answer", Remedy: "run it with rsp run"}
	}
	screen := newScreen()
	if err := p.load(append(f.data, args[1:]...), &f.syntaxFlags, screen.warn); err != nil {
		return err
	}
	out, err := f.open(ctx, p, screen)
	if err != nil {
		return err
	}
	err = p.Answer(now())
	if err := cmp.Or(err, out.close()); err != nil {
		return dataError(err)
	}
	screen.warnAll(p.Warnings())
	return nil
}

func now() timestamp.Instant { return timestamp.Instant(time.Now().UnixNano()) }
