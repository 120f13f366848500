package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/conformance"
	"github.com/rdfstream/rsp/internal/sparql"
)

type conformanceFlags struct {
	engine, timeout, earl string
}

func conformanceCommand() *cobra.Command {
	var f conformanceFlags
	c := &cobra.Command{
		Use:   "conformance [PATH...]",
		Short: "Run test manifests",
		Long: `Run the W3C-style test manifests at or below each path, or with no path the built-in
suite for RDF stream processors. Each test runs once, however many manifests include it.`,
		Example: `  rsp conformance
  rsp conformance --engine 'java -jar adapter.jar' --earl report.ttl`,
		RunE: f.run,
	}
	c.Flags().SortFlags = false
	c.Flags().StringVar(&f.engine, "engine", "", "test another engine's `COMMAND`, which must behave as rsp run does; no shell reads it")
	c.Flags().StringVar(&f.timeout, "timeout", conformance.DefaultTimeout.String(), "fail a test over which that command takes more than `DURATION`")
	c.Flags().StringVar(&f.earl, "earl", "", "write a report in EARL to `FILE`")
	return c
}

func (f *conformanceFlags) run(c *cobra.Command, paths []string) error {
	runner, err := f.runner(c)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		folder, err := os.MkdirTemp("", "rsp-suite-")
		if err != nil {
			return dataError(err)
		}
		defer func() { _ = os.RemoveAll(folder) }() // the outcome does not depend on it
		if err := os.CopyFS(folder, conformance.Suite()); err != nil {
			return dataError(err)
		}
		paths = []string{folder}
	}
	tests, err := conformance.Load(paths...)
	if err != nil {
		return err
	}
	var files outputs
	earl := io.Discard
	if f.earl != "" {
		for _, test := range tests {
			paths = append(paths, test.Manifest)
		}
		if earl, err = files.create(f.earl, slices.Compact(paths)); err != nil {
			return err
		}
	}
	report := conformance.Report{Engine: f.engine, Date: time.Now()}
	if f.engine == "" {
		report.Engine, report.Version = c.Root().Name(), version()
	}
	report.Outcomes = runTests(c.Context(), runner, tests)
	if err := cmp.Or(c.Context().Err(), report.WriteEARL(earl), files.close()); err != nil {
		return dataError(err)
	}
	return printTotals(report.Outcomes)
}

func (f *conformanceFlags) runner(c *cobra.Command) (r conformance.Runner, err error) {
	if r.Timeout, err = sparql.ParseDuration(f.timeout); err != nil || r.Timeout == 0 {
		return r, flagError("timeout", f.timeout, cmp.Or(err, callError("no test could pass in no time", "give a duration such as 30s")))
	}
	if c.Flags().Changed("engine") {
		if r.Engine, err = splitCommand(f.engine); err != nil {
			return r, flagError("engine", f.engine, err)
		}
	}
	return r, nil
}

// splitCommand splits at spaces that are not between double quotes, and checks that the first word is a program.
func splitCommand(command string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(command, "\n", " ")))
	reader.Comma = ' '
	words, err := reader.Read()
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if err != nil || len(words) == 0 {
		return nil, callError("this is not a command", "give a program and its arguments, with double quotes around each word that has a space")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, callError(words[0]+" is not a program that can be run", "check its path and its permissions")
	}
	return words, nil
}

// runTests prints each test that does not pass, and stops early if ctx is cancelled.
func runTests(ctx context.Context, runner conformance.Runner, tests []conformance.Test) (outcomes []conformance.Outcome) {
	for _, test := range tests {
		err := runner.Run(ctx, test)
		switch name := cmp.Or(test.IRI, test.Name); {
		case ctx.Err() != nil:
			return outcomes
		case errors.Is(err, conformance.ErrNotApplicable):
			fmt.Printf("SKIP %s: %v\n", name, err)
		case err != nil:
			fmt.Printf("FAIL %s: %v\n", name, err)
		}
		outcomes = append(outcomes, conformance.Outcome{Test: test, Err: err})
	}
	return outcomes
}

func printTotals(outcomes []conformance.Outcome) error {
	var passed, failed, inapplicable int
	for _, o := range outcomes {
		switch {
		case o.Err == nil:
			passed++
		case errors.Is(o.Err, conformance.ErrNotApplicable):
			inapplicable++
		default:
			failed++
		}
	}
	if inapplicable > 0 {
		fmt.Printf("%d not applicable\n", inapplicable)
	}
	switch fmt.Printf("%d passed, %d failed\n", passed, failed); {
	case failed > 0:
		return errReported
	case passed == 0:
		return callError("none of these tests applies to another engine", "leave out --engine, or leave out the paths to run the built-in suite")
	default:
		return nil
	}
}
