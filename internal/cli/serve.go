package cli

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/demo"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/server"
	"github.com/rdfstream/rsp/internal/service"
)

func serveCommand() *cobra.Command {
	var f serveFlags
	c := &cobra.Command{
		Use:   "serve",
		Short: "Run streams and continuous queries as a service",
		Long: `Serve streams, static data and continuous queries over HTTP, with a console for the browser at /.

A post is on disk before it is acknowledged, and each result comes exactly once, even across a crash.
Any number of servers with the same --nats share their data and their work.
It listens on loopback. Any other address needs a bearer token, from --token-file or the variable ` + tokenVariable + `.`,
		Example: `  rsp serve --demo
  rsp serve
  rsp serve --nats nats://a:4222,nats://b:4222,nats://c:4222
  rsp serve --listen :7878 --token-file token --tls-cert cert.pem --tls-key key.pem --connectors connectors.json`,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			config, err := f.check(c)
			if err != nil {
				return err
			}
			if config.demo {
				if config.journal.Dir, err = os.MkdirTemp("", "rsp-demo-"); err != nil {
					return dataError(err)
				}
				defer func() { _ = os.RemoveAll(config.journal.Dir) }() // at worst it stays among the temporary files
			}
			if err = config.serve(c.Context()); errors.Is(err, context.Canceled) { // stopped while it was starting
				return nil
			}
			return dataError(err)
		},
	}
	f.register(c)
	return c
}

// serve returns nil once ctx has ended and all is put away.
func (c *serveConfig) serve(ctx context.Context) error {
	// With little state, the collector would run after every few posts. These bytes space its runs, and are never touched.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	store, err := journal.Open(ctx, c.journal)
	if err != nil {
		return err
	}
	defer store.Close()
	listener, err := net.ListenTCP("tcp", c.address)
	if err != nil {
		return callError(err.Error(), "stop what is using that address, or choose another with --listen")
	}
	defer func() { _ = listener.Close() }() // the server may have done so
	core, err := service.Open(ctx, store, c.service)
	if err != nil {
		return err
	}
	defer core.Close()
	ctx, stop := context.WithCancel(ctx)
	defer context.AfterFunc(store.Life(), stop)()
	var posting sync.WaitGroup
	defer posting.Wait()
	if c.demo {
		post, err := demo.Start(ctx, core, c.log)
		if err != nil {
			stop()
			return err
		}
		posting.Go(post)
	}
	disconnected := c.connectors.Start(ctx, core, c.log)
	err = server.New(ctx, core, c.server).Serve(listener, c.certificate)
	err = cmp.Or(err, context.Cause(store.Life()))
	if stop(); !core.Ready() { // what is being tried would never end
		store.Close()
	}
	disconnected()
	return err
}
