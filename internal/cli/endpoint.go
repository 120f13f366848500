package cli

import (
	"context"
	"log/slog"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/diag"
)

var (
	urlUser  = regexp.MustCompile(`(?s)://.*@`)
	urlQuery = regexp.MustCompile(`(?s)(://[^?]*\?).*`)
)

// withoutSecrets returns an argument with the credentials and the query of any URL cut out.
func withoutSecrets(arg string) string {
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(arg, "://…@"), "$1…")
}

// discreetly hides the secrets in arguments from a check that may quote them.
func discreetly(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		var shown []string
		for _, arg := range args {
			shown = append(shown, withoutSecrets(arg))
		}
		return check(c, shown)
	}
}

// A connectorLog shows what a connector reports as it happens, on any goroutine.
type connectorLog struct{ connector.Endpoint }

func (l connectorLog) Enabled(context.Context, slog.Level) bool { return true }
func (l connectorLog) WithAttrs([]slog.Attr) slog.Handler       { return l }
func (l connectorLog) WithGroup(string) slog.Handler            { return l }

func (l connectorLog) Handle(_ context.Context, r slog.Record) error {
	if report := (&diag.Error{File: l.String(), Cause: r.Message}); r.Level >= slog.LevelWarn {
		say(warningText(report))
	} else {
		say(report.Error())
	}
	return nil
}

// lingering returns a context that ends a little after ctx does, so that what is complete can still be sent and acknowledged.
func lingering(ctx context.Context) context.Context {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(grace/2, cancel) })
	return later
}
