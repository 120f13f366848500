package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
)

type runFlags struct {
	streamFlags
	outputFlags
	atEnd string
	limit int64
	quiet bool
}

func runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run QUERY [FILE]",
		Short: "Run continuous queries and pipelines over files, pipes or brokers",
		Long: `Run the continuous queries and pipelines in the file QUERY.

A program with one input reads FILE, or standard input; bind several with --stream.
In place of a file, an input or an --output may be a URL: mqtt, kafka, nats or http, and for an input ws.
Results go to standard output as each is ready; warnings and a summary go to standard error.
A flag about syntax or time applies to every input, or to one if written --lateness NAME=5s.`,
		Example: `  rsp run averages.rq readings.trig --data rooms.ttl
  rsp run peaks.rq --stream readings=readings.trig --stream pumps=pumps.trig
  rsp run alerts.rq 'mqtt://localhost/readings/#' --output kafka://localhost/alerts`,
		Args: discreetly(arguments(1, 2)),
		RunE: func(c *cobra.Command, args []string) error { return f.run(c.Context(), args) },
	}
	f.streamFlags.register(c)
	f.outputFlags.register(c)
	c.Flags().StringVar(&f.atEnd, "at-end", "flush", "`ACTION` at the end of input: flush the windows that it did not fill, or stop")
	c.Flags().Int64Var(&f.limit, "state-limit", box.DefaultLimit, "let each box of a pipeline hold `N` rows, windows and groups")
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "leave out the progress bar and the summary")
	return c
}

func (f *runFlags) run(ctx context.Context, args []string) error {
	atEnd, err := setting.OneOf("flush", "stop")(f.atEnd)
	if err != nil {
		return flagError("at-end", f.atEnd, err)
	}
	if f.limit < 1 {
		return callError("--state-limit must be 1 or more", "leave it out for the default")
	}
	p, err := compile(args[0], network.Options{StopAtEnd: atEnd == "stop", StateLimit: f.limit, Unsaved: true})
	if err != nil {
		return err
	}
	r, err := f.prepare(ctx, p, args[1:], newScreen())
	if err != nil {
		return err
	}
	if r.out, err = f.open(ctx, p, r.screen); err != nil {
		return cmp.Or(err, r.rejects.close(r.screen.warn))
	}
	r.quiet = f.quiet
	return dataError(r.feed(ctx))
}

// prepare returns a run whose inputs are bound and whose static data is loaded. It has no outputs yet.
func (f *streamFlags) prepare(ctx context.Context, p *program, bare []string, screen *screen) (*run, error) {
	if at := slices.IndexFunc(p.Statements, func(s *network.Statement) bool { return len(s.Windows) == 0 }); at >= 0 {
		return nil, &diag.Error{
			File: p.text.File, Pos: p.Statements[at].Pos, Cause: "this query declares no window, so it has no time at which to run",
			Remedy: "add FROM NAMED WINDOW :w ON :stream [RANGE PT10S STEP PT10S] and match it with WINDOW :w { }, or answer it once with rsp query",
		}
	}
	bindings, err := f.bind(p, bare)
	if err != nil {
		return nil, err
	}
	if err := interruptible(ctx, func() error { return p.load(f.data, &f.syntaxFlags, screen.warn) }); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(bindings, func(b binding) bool { return b.KeepUntimed }) {
		p.SealStatic()
	}
	rejects, err := openRejects(bindings, p, screen.warn)
	return &run{program: p, bindings: bindings, out: &outputs{}, rejects: rejects, screen: screen}, err
}

// interruptible abandons work when ctx ends. The work goes on until the process exits, so it must have nothing to clean up.
func interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A run is a program at work.
type run struct {
	*program
	bindings []binding
	out      *outputs
	rejects  rejectFiles
	screen   *screen
	quiet    bool
}

// flushEvery is how long results may wait, and an interrupt with them, while one step of time makes many evaluations due.
const flushEvery = 50 * time.Millisecond

func (r *run) feed(ctx context.Context) error {
	var sources []*feed.Source
	var size int64
	for _, b := range r.bindings {
		if sources = append(sources, b.Source); !b.Live {
			size += b.file.info.Size()
		}
	}
	disconnect, err := r.connect(ctx)
	defer disconnect()
	if err != nil {
		return cmp.Or(err, r.out.close(), r.rejects.close(r.screen.warn))
	}
	live := slices.ContainsFunc(sources, func(s *feed.Source) bool { return s.Live })
	if !live && !r.quiet {
		r.screen.expect(size)
	}
	flushed := time.Now()
	r.Busy = func() error {
		if time.Since(flushed) < flushEvery {
			return nil
		}
		flushed = time.Now()
		return cmp.Or(r.out.flush(), ctx.Err())
	}
	err = feed.Run(ctx, sources, feed.Hooks{Warn: r.screen.warn, Rest: func() error {
		err := cmp.Or(r.out.flush(), r.rejects.flush())
		var bytes int64
		for _, s := range sources {
			bytes += s.Bytes
		}
		if r.screen.progress(bytes); live {
			r.screen.warnAll(r.Warnings())
		}
		return err
	}})
	err = cmp.Or(err, r.out.close(), r.rejects.close(r.screen.warn))
	r.screen.clear()
	if err == nil || ctx.Err() != nil {
		r.summarize()
	}
	return err
}
