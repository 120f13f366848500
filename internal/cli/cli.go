// Package cli is the command line: it turns arguments into calls of the engine,
// and errors into messages and exit statuses.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/write"
)

// Exit statuses.
const (
	statusBadData     = 1
	statusBadCall     = 2
	statusInterrupted = 130
	statusClosedPipe  = 141
)

// badData marks an error as the fault of the data, or of the world. Any other is the fault of the query or the call.
type badData struct{ error }

func (e badData) Unwrap() error { return e.error }

func dataError(err error) error {
	if err == nil {
		return nil
	}
	return badData{err}
}

// errReported ends a command, with the status for bad data, that has already said why.
var errReported = badData{errors.New("reported")}

// grace is how long an interrupted command has to finish what it is writing.
const grace = 5 * time.Second

// Main runs a command and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // so that the other outputs are finished
	defer context.AfterFunc(ctx, func() {
		stop() // a second interrupt ends the process at once
		time.Sleep(grace)
		os.Exit(statusInterrupted)
	})()

	root := Command()
	root.SetArgs(args)
	var help bytes.Buffer // cobra would not say that it could not be written
	root.SetOut(&help)
	err := root.ExecuteContext(ctx)
	_, failure := help.WriteTo(stdout)
	return report(cmp.Or(err, dataError(failure)))
}

// Command returns the tree of commands and their flags.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "rsp",
		Short: "Run continuous SPARQL queries over RDF streams",
		Example: `  rsp validate readings.trig
  rsp run averages.rq readings.trig --data rooms.ttl
  rsp serve --demo`,
		Version:       versionAndPlatform(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return callError(err.Error(), "see "+c.CommandPath()+" --help")
	})
	registerLimits(root.PersistentFlags())
	root.AddCommand(runCommand(), queryCommand(), explainCommand(), validateCommand(), sortCommand(), mergeCommand(), convertCommand(),
		replayCommand(), diffCommand(), serveCommand(), migrateCommand(), conformanceCommand(), versionCommand())
	addCompletion(root)
	return root
}

func report(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return statusInterrupted
	case errors.Is(err, errClosedPipe):
		return statusClosedPipe
	case !errors.Is(err, errReported):
		for line := range strings.SplitSeq(message(err), "\n") {
			say(string(write.AppendText(nil, line))) // a file's name may hold anything
		}
	}
	if _, ok := errors.AsType[badData](err); ok {
		return statusBadData
	}
	return statusBadCall
}

func message(err error) string {
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.File != "" {
		return placed.Error()
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		remedy := "check the path and its permissions"
		if path.Op == "write" {
			remedy = "make room, or send the output elsewhere"
		}
		return (&diag.Error{File: path.Path, Cause: path.Err.Error(), Remedy: remedy}).Error()
	}
	return "rsp: " + err.Error()
}

// say writes a line to standard error.
func say(line string) { fmt.Fprintln(os.Stderr, line) }

func warningText(warning *diag.Error) string {
	marked := *warning
	marked.Cause = "warning: " + marked.Cause
	return string(write.AppendText(nil, message(&marked)))
}

func callError(cause, remedy string) error { return &diag.Error{Cause: cause, Remedy: remedy} }

// arguments checks how many arguments a command has; most is negative if any number will do.
func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return callError("an argument is missing", "call it as "+c.UseLine())
		case most >= 0 && len(args) > most:
			return callError("the argument "+diag.Quote(args[most])+" is one too many", "call it as "+c.UseLine())
		default:
			return nil
		}
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
