package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/server"
	"github.com/rdfstream/rsp/internal/service"
)

func serveCommand() *cobra.Command {
	var f serveFlags
	c := &cobra.Command{
		Use:   "serve",
		Short: "Run streams and continuous queries as a service",
		Long: `Serve streams, static data and continuous queries over HTTP.

A post is on disk before it is acknowledged, and each result comes exactly once, even across a crash.
It listens on loopback. Any other address needs a bearer token, from --token-file or the variable ` + tokenVariable + `.`,
		Example: `  rsp serve
  rsp serve --listen :7878 --token-file token --tls-cert cert.pem --tls-key key.pem --connectors connectors.json`,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			config, err := f.check(c)
			if err != nil {
				return err
			}
			return dataError(config.serve(c.Context()))
		},
	}
	f.register(c)
	return c
}

// drainTime is how long requests under way have to finish once the server is to stop. It leaves time for checkpoints within the grace.
const drainTime = 2 * time.Second

// serve returns nil once ctx has ended and all is put away.
func (c *serveConfig) serve(ctx context.Context) error {
	store, err := journal.Open(ctx, c.journal)
	if err != nil {
		return err
	}
	defer store.Close()
	listener, err := net.Listen("tcp", c.address)
	if err != nil {
		return callError(err.Error(), "stop what is using that address, or choose another with --listen")
	}
	defer func() { _ = listener.Close() }() // the HTTP server may have done so
	core, err := service.Open(ctx, store, c.service)
	if err != nil {
		return err
	}
	defer core.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	web := &http.Server{
		Handler: server.New(ctx, core, c.server), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(c.log.Handler(), slog.LevelDebug),
	}
	scheme, serve := "http", web.Serve
	if c.certificate != nil {
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*c.certificate}, MinVersion: tls.VersionTLS12}
		scheme, serve = "https", func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	failed := make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() { failed <- serve(listener) })
	running.Go(func() { c.connectors.Run(ctx, core, c.log) })
	c.log.Info("listening", "url", scheme+"://"+listener.Addr().String())
	select {
	case <-ctx.Done():
	case err = <-failed:
	case <-store.Life().Done():
		err = context.Cause(store.Life())
	}
	c.log.Info("stopping")
	stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if errors.Is(web.Shutdown(draining), context.DeadlineExceeded) {
		err = cmp.Or(err, web.Close())
	}
	if !store.Ready() { // what is being tried would never end
		store.Close()
	}
	running.Wait()
	return err
}
