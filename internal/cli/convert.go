package cli

import "github.com/spf13/cobra"

func convertCommand() *cobra.Command {
	var t tool
	c := t.command(&cobra.Command{
		Use:   "convert [FILE]",
		Short: "Write a stream in another syntax",
		Long: `Write the stream in FILE, or on standard input, in another syntax.

However its elements were found, each is written as a named graph with its timestamp before it.
They keep their order, unless --lateness or --slack sorts them.`,
		Example: `  rsp convert readings.trig -o readings.nq.zst
  rsp convert readings.trig --format jsonld`,
		Args: arguments(0, 1),
	}, func(inputs []*toolInput, out *toolOutput) error { return out.finish(inputs[0].read(out.put), t.warn) })
	t.lateFlags.register(c)
	return c
}
