package bridge

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/service"
)

// Start runs the connectors until ctx ends, and returns what waits for that. One that fails is tried again, and holds up no other.
func (c *Config) Start(ctx context.Context, s *service.Service, log *slog.Logger) (wait func()) {
	var running sync.WaitGroup
	for _, from := range c.Sources {
		w := &worker{Service: s, link: s.Link(from.Name, from.Stream, ""), log: log.With("source", from.Name, "stream", from.Stream)}
		running.Go(func() { w.persist(ctx, func() error { return from.pump(ctx, w) }) })
	}
	for _, to := range c.Sinks {
		w := &worker{Service: s, link: s.Link(to.Name, "", to.Query), log: log.With("sink", to.Name, "query", to.Query)}
		running.Go(func() { w.persist(ctx, func() error { return to.pump(ctx, w) }) })
	}
	return running.Wait
}

// A worker is one connector at work.
type worker struct {
	*service.Service
	link *service.Link
	log  *slog.Logger
	// failed is set from a failure until a message has been passed on.
	failed bool
}

// report takes what keeps the connector from working, or nil. It leaves out the URL, whose path may be a secret.
func (w *worker) report(err error) {
	if err == nil {
		w.link.Report("")
		return
	}
	w.link.Report(nameless(err))
}

func nameless(err error) string {
	if own, ok := errors.AsType[*diag.Error](err); ok {
		return (&diag.Error{Cause: own.Cause, Remedy: own.Remedy}).Error()
	}
	return err.Error()
}

// passed notes that all is well.
func (w *worker) passed(messages int) {
	w.failed = false
	w.link.Passed(messages)
	w.report(nil)
}

// persist repeats work until it succeeds or ctx ends, and reports which. It logs a failure when it begins, and then once a minute.
func (w *worker) persist(ctx context.Context, work func() error) bool {
	const first, longest = 100 * time.Millisecond, 5 * time.Second
	var told time.Time
	for wait := first; ; wait = min(2*wait, longest) {
		err := work()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		if !w.failed {
			wait, told = first, time.Time{}
		}
		if w.failed = true; !errors.Is(err, io.EOF) && time.Since(told) > time.Minute {
			told = time.Now()
			w.log.Warn("the connector cannot go on, and will try again", "error", nameless(err))
		}
		w.report(err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return false
		}
	}
}
