package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/conformance"
)

func conformanceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "conformance PATH...",
		Short: "Run test manifests",
		Long:  "Run the W3C test manifests at or below each path. Each test runs once, however many manifests include it.",
		Args:  arguments(1, -1),
		RunE:  func(c *cobra.Command, args []string) error { return runSuites(c.Context(), args) },
	}
}

func runSuites(ctx context.Context, paths []string) error {
	tests, err := conformance.Load(paths...)
	if err != nil {
		return err
	}
	failed := 0
	for _, test := range tests {
		err := conformance.Runner{}.Run(ctx, test)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failed++
			fmt.Printf("FAIL %s: %v\n", cmp.Or(test.IRI, test.Name), err)
		}
	}
	if fmt.Printf("%d passed, %d failed\n", len(tests)-failed, failed); failed > 0 {
		return errReported
	}
	return nil
}
