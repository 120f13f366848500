package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/advice"
	"github.com/rdfstream/rsp/internal/streamio"
)

type validateFlags struct {
	toolFlags
	spaceFlags
}

func validateCommand() *cobra.Command {
	var f validateFlags
	c := &cobra.Command{
		Use:   "validate [FILE...]",
		Short: "Say whether a file is a stream, and how to run it",
		Long: `Say what each file, or standard input, holds: how its elements are found, their predicates, span
and disorder, reused names, what belongs to no element, and its profile. If it does not run as it is,
try other ways to read it, and print the command that works.

The exit status is 0 if each is a stream with the flags given, and gives no name to two graphs; and else 1.`,
		Example: "  rsp validate dump.ttl\n  rsp validate traffic.trig --lateness 5m",
		RunE: func(c *cobra.Command, args []string) error {
			return interruptible(c.Context(), func() error { return f.run(c, args) })
		},
	}
	f.toolFlags.register(c)
	f.lateFlags.register(c)
	f.spaceFlags.register(c)
	return c
}

func (f *validateFlags) run(c *cobra.Command, args []string) error {
	space, err := f.space()
	if err != nil {
		return err
	}
	screen := newScreen()
	inputs, err := f.inputs(c, args, screen.warn)
	if err != nil {
		return err
	}
	var outcome error
	for _, in := range inputs {
		e := examination{Examiner: advice.Examiner{Policy: in.policy, DropLate: in.dropLate, Space: space}, path: in.file.path, flags: f.given(c, fileSelector(args, in.file.path))}
		kept, err := in.keep(space.Dir)
		if err == nil {
			e.Verdict, err = e.Examine(in.Source)
		}
		if kept.Close(); err != nil {
			return dataError(err)
		}
		screen.warnAll(e.Best.Warnings)
		for _, fault := range e.Faults(e.Given) {
			say(message(fault))
			outcome = errReported
		}
		if _, err := io.WriteString(stdout, e.report()); err != nil {
			return dataError(err)
		}
	}
	return outcome
}

// lateNames are the flags that rsp run takes and rsp sort does not.
var lateNames = []string{"lateness", "slack", "max-jump", "on-late"}

// given returns the flags about one input that the command was given.
func (f *validateFlags) given(c *cobra.Command, s selector) []streamio.Flag {
	var flags []streamio.Flag
	if f.fetch {
		flags = append(flags, streamio.Flag{Name: "fetch-contexts"})
	}
	for _, name := range slices.Concat([]string{"input-format", "base", "context", "timestamp", "element", "timezone", "time-unit", "untimed", "order", "on-error"}, lateNames) {
		values, _ := c.Flags().GetStringArray(name) // each is registered as one
		for _, value := range s.all(values) {
			flags = append(flags, streamio.Flag{Name: name, Value: value})
		}
	}
	return flags
}
