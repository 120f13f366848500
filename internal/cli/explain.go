package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/network"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain QUERY",
		Short: "Show how a query will be evaluated",
		Long:  "Show each statement's windows and its plan, as a tree whose leaves are the triple patterns.",
		Args:  arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := compile(args[0], network.Options{})
			if err != nil {
				return err
			}
			_, err = os.Stdout.WriteString(p.Explain())
			newScreen().warnAll(p.Doubts())
			return dataError(err)
		},
	}
}
