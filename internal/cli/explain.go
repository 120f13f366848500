package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
)

type explainFlags struct {
	streamFlags
	format string
}

func explainCommand() *cobra.Command {
	var f explainFlags
	c := &cobra.Command{
		Use:   "explain QUERY [FILE]",
		Short: "Show how a query will be evaluated",
		Long: `Show each statement's windows and its plan, as a tree whose leaves are the triple patterns,
and each pipeline as a chain of boxes.

Given inputs as for rsp run, or data as for rsp query, it runs the program without printing results, and adds
for each operator the rows that it passed on, the most that it held, and the time that it took.`,
		Example: "  rsp explain alerts.rq\n  rsp explain alerts.rq readings.trig",
		Args:    discreetly(arguments(1, 2)),
		RunE:    func(c *cobra.Command, args []string) error { return f.run(c.Context(), args) },
	}
	f.register(c)
	c.Flags().StringVar(&f.format, "format", "text", "draw as `FORMAT`: text, or dot for Graphviz")
	return c
}

func (f *explainFlags) run(ctx context.Context, args []string) error {
	format, err := setting.OneOf("text", "dot")(f.format)
	if err != nil {
		return flagError("format", f.format, err)
	}
	var options network.Options
	measured := len(args) > 1 || len(f.streams) > 0 || len(f.data) > 0
	if start := time.Now(); measured {
		options.Clock = func() time.Duration { return time.Since(start) }
	}
	p, err := compile(args[0], options)
	if err != nil {
		return err
	}
	screen := newScreen()
	if measured {
		if err := f.measure(ctx, p, args[1:], screen); err != nil {
			return err
		}
	}
	if format == "dot" {
		_, err = io.WriteString(stdout, p.Diagram().DOT(measured))
	} else {
		_, err = io.WriteString(stdout, p.Explain())
	}
	screen.warnAll(p.Doubts())
	return dataError(err)
}

func (f *explainFlags) measure(ctx context.Context, p *program, files []string, screen *screen) error {
	if len(p.Inputs) == 0 {
		return interruptible(ctx, func() error {
			if err := p.load(append(f.data, files...), &f.syntaxFlags, screen.warn); err != nil {
				return err
			}
			return p.Answer(now())
		})
	}
	r, err := f.prepare(ctx, p, files, screen)
	if err != nil {
		return err
	}
	for _, product := range p.Products {
		if !product.Read() {
			product.Output = func(*network.Result) error { return nil } // so that its rows are made, as in a run
		}
	}
	if err := r.feed(ctx); ctx.Err() == nil { // an interrupt is the way to end a live input
		return dataError(err)
	}
	return nil
}
