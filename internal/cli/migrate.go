package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/crew"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/limit"
)

func migrateCommand() *cobra.Command {
	var f natsFlags
	c := &cobra.Command{
		Use:   "migrate FROM TO",
		Short: "Copy a server's data to a cluster, or back",
		Long: `Copy all that rsp serve has stored: streams, static data, queries with their state and results, and the places of connectors.

FROM and TO are each a directory, or the URLs of a JetStream. TO must be new or empty, and no server may be running on either.
FROM stays as it is. If the copy is cut short, run it again.`,
		Example: `  rsp migrate rsp-data nats://a:4222,nats://b:4222,nats://c:4222`,
		Args:    arguments(2, 2),
		RunE: func(c *cobra.Command, args []string) error {
			if err := f.check(); err != nil {
				return err
			}
			log := slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil))
			from, to := f.storeAt(args[0], log), f.storeAt(args[1], log)
			from.Replicas, from.Existing = 0, true
			moved, err := migrate(c.Context(), from, to)
			if err == nil {
				_, err = fmt.Fprintf(stdout, "copied %d logs with %s\n", moved.Logs, limit.ShowSize(moved.Bytes))
			}
			return dataError(err)
		},
	}
	f.register(c.Flags())
	return c
}

func (f *natsFlags) storeAt(place string, log *slog.Logger) journal.Options {
	o := f.options(place, "")
	if strings.Contains(place, "://") {
		o = f.options("", place)
	}
	o.Log = log
	return o
}

func migrate(ctx context.Context, from, to journal.Options) (journal.Moved, error) {
	source, err := journal.Open(ctx, from)
	if err != nil {
		return journal.Moved{}, err
	}
	defer source.Close()
	return journal.Move(ctx, source, to, func(store *journal.Store) error {
		workers, err := crew.Present(ctx, store)
		if len(workers) > 0 {
			return &diag.Error{Cause: "an rsp server is using that JetStream, or was killed a few seconds ago", Remedy: "stop every one, and try again"}
		}
		return err
	})
}
