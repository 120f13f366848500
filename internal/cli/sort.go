package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/dump"
)

func sortCommand() *cobra.Command {
	var t tool
	var space spaceFlags
	c := t.command(&cobra.Command{
		Use:   "sort [FILE...]",
		Short: "Make a stream of a dump",
		Long: `Write the elements of the files, or of standard input, in order of time.

The statements of an element may stand anywhere in its file. Elements with one time keep their order.
What does not fit in memory goes through temporary files.`,
		Example: `  rsp sort readings.trig pumps.trig -o all.nq.gz
  rsp sort dump.ttl --timestamp dcterms:modified --untimed skip`,
	}, func(inputs []*toolInput, out *toolOutput) error {
		space, err := space.space()
		if err != nil {
			return err
		}
		return out.finish(sortInputs(inputs, space, out), t.warn)
	})
	space.register(c)
	return c
}

// sortGrowth is the percentage by which the heap may outgrow what a sort holds. The usual 100 would double --memory.
const sortGrowth = 40

func sortInputs(inputs []*toolInput, space dump.Space, out *toolOutput) error {
	debug.SetGCPercent(sortGrowth)
	sorter := dump.NewSorter(space)
	defer sorter.Close()
	for _, in := range inputs {
		kept, err := in.keep(space.Dir)
		if err == nil {
			in.found, err = sorter.Add(in.Source)
		}
		if kept.Close(); err != nil {
			return err
		}
	}
	return sorter.Each(out.Static, out.put)
}
