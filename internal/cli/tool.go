package cli

import (
	"cmp"

	"github.com/spf13/cobra"
)

// A tool is a command that reads streams and writes one.
type tool struct {
	toolFlags
	writeFlags
	warn warner
}

// command completes c, so that it does work once its inputs and its output have been checked.
func (t *tool) command(c *cobra.Command, work func([]*toolInput, *toolOutput) error) *cobra.Command {
	t.toolFlags.register(c)
	t.writeFlags.register(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		t.warn = newScreen().warn
		inputs, err := t.inputs(c, args, t.warn)
		if err != nil {
			return err
		}
		out, err := t.output(inputs)
		if err != nil {
			return err
		}
		err = interruptible(c.Context(), func() error { return work(inputs, out) })
		return cmp.Or(err, dataError(out.file.Close()))
	}
	return c
}
