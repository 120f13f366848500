package bridge

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/service"
)

// Run runs the connectors until ctx ends. One that fails is tried again, and holds up no other.
func (c *Config) Run(ctx context.Context, s *service.Service, log *slog.Logger) {
	var running sync.WaitGroup
	for _, from := range c.Sources {
		log := log.With("source", from.Name, "url", from.String(), "stream", from.Stream)
		running.Go(func() { persist(ctx, log, func() error { return from.pump(ctx, s, log) }) })
	}
	for _, to := range c.Sinks {
		log := log.With("sink", to.Name, "url", to.String(), "query", to.Query)
		running.Go(func() { persist(ctx, log, func() error { return to.pump(ctx, s, log) }) })
	}
	running.Wait()
}

// persist repeats work until it succeeds or ctx ends, and reports which. It logs each failure that differs from the one before.
func persist(ctx context.Context, log *slog.Logger, work func() error) bool {
	const first, longest = 100 * time.Millisecond, 5 * time.Second
	for wait, said := first, ""; ; wait = min(2*wait, longest) {
		began := time.Now()
		err := work()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		if time.Since(began) > 4*longest {
			wait, said = first, ""
		}
		if said != err.Error() && !errors.Is(err, io.EOF) {
			said = err.Error()
			log.Warn("the connector cannot go on, and will try again", "error", err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return false
		}
	}
}
