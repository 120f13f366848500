package bridge

import (
	"cmp"
	"context"
	"errors"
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
		running.Go(func() { w.connect(ctx, from.pump) })
	}
	for _, to := range c.Sinks {
		w := &worker{Service: s, link: s.Link(to.Name, "", to.Query), log: log.With("sink", to.Name, "query", to.Query)}
		running.Go(func() { w.connect(ctx, to.pump) })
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

	// The connection has its own trouble, which a message that came before it does not end.
	mu              sync.Mutex
	own, connection error
}

// report takes what keeps the worker from going on, or nil.
func (w *worker) report(err error) { w.note(&w.own, err) }

// reportConnection takes what the connection is trying to get over, or nil.
func (w *worker) reportConnection(err error) { w.note(&w.connection, err) }

func (w *worker) note(trouble *error, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*trouble = err
	w.link.Report(nameless(cmp.Or(w.own, w.connection)))
}

// connect runs a pump until it ends, each time with a new connection, whenever that is this server's job.
func (w *worker) connect(ctx context.Context, pump func(context.Context, *worker) error) {
	w.link.Work(ctx, func(ctx context.Context) {
		w.report(errors.New("it has not connected yet"))
		w.persist(ctx, func() error {
			w.reportConnection(nil)
			return pump(ctx, w)
		})
	})
}

// nameless returns an error's text without the URL, whose path may be a secret.
func nameless(err error) string {
	if err == nil {
		return ""
	}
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
		if w.failed = true; time.Since(told) > time.Minute {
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
