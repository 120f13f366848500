package cli

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/spill"
	"github.com/rdfstream/rsp/internal/stream"
)

type diff struct {
	toolFlags
	by, narrow, format, missing string
	all, triples, trace         bool

	inputs [2]*toolInput
	kept   []*spill.File
	warn   warner
}

func diffCommand() *cobra.Command {
	var d diff
	ownFlags := pflag.NewFlagSet("diff", pflag.ContinueOnError)
	c := &cobra.Command{
		Use:   "diff A B",
		Short: "Find the elements in which two streams differ",
		Long: `Compare two streams by the digests of their buckets, and open only the buckets that differ.

A and B are each a file, - for standard input, or the URL of a stream on a server.
A flag about syntax or time applies to both files, or to one if written --timezone FILE=+02:00.
The exit status is 0 if they are equal, 1 if they differ, and 2 after any error.`,
		Example: `  rsp diff readings.trig http://127.0.0.1:7878/streams/readings --missing lost.trig
  rsp diff readings.trig pumps.trig --by sosa:madeBySensor --triples`,
		Args: discreetly(arguments(2, 2)),
		RunE: func(c *cobra.Command, args []string) error {
			if err := refuseFlagsForFiles(c, args, ownFlags); err != nil {
				return err
			}
			err := interruptible(c.Context(), func() error { return d.run(c.Context(), args) })
			if fault, ok := errors.AsType[badData](err); ok && !errors.Is(err, errReported) {
				return fault.error // since that status means a difference
			}
			return err
		},
	}
	ownFlags.SortFlags = false
	ownFlags.StringVar(&d.by, "by", reconcile.ByTime, "descend by `ATTRIBUTE`: time, name, or a predicate whose values are strings, IRIs or integers")
	ownFlags.StringVar(&d.narrow, "narrow", "", "start and stride of a descent that is not by time, as `FUNCTION`: Prefix(1,2) or Divisor(6,2) (default: by the bounds found)")
	ownFlags.BoolVar(&d.triples, "triples", false, "also print the triples that differ")
	ownFlags.StringVar(&d.missing, "missing", "", "write the elements that B lacks to `FILE`, in the syntax of its extension")
	ownFlags.StringVar(&d.format, "format", "text", "print differences in `SYNTAX`: text, or json for an object a line")
	ownFlags.BoolVar(&d.all, "all", false, "compare two live streams beyond their common frontier and retention too")
	ownFlags.BoolVar(&d.trace, "trace", false, "show each request on standard error")
	c.Flags().AddFlagSet(ownFlags)
	d.register(c)
	return c
}

// refuseFlagsForFiles returns an error if one is given, and neither side is a file.
func refuseFlagsForFiles(c *cobra.Command, args []string, others *pflag.FlagSet) (err error) {
	c.Flags().Visit(func(flag *pflag.Flag) {
		forFiles := others.Lookup(flag.Name) == nil && c.InheritedFlags().Lookup(flag.Name) == nil // the limits are inherited
		if forFiles && connector.IsURL(args[0]) && connector.IsURL(args[1]) {
			err = callError("--"+flag.Name+" says how to read a file, but both streams are on servers", "leave it out, since each stream has its settings")
		}
	})
	return err
}

func (d *diff) options() (o reconcile.Options, err error) {
	if o.By, o.All = strings.ToLower(d.by), d.all; o.By != reconcile.ByTime && o.By != reconcile.ByName {
		if o.By, err = setting.IRI(d.by, nil); err != nil {
			return o, flagError("by", d.by, callError("this is no attribute", "use time, name, or a predicate's IRI in full"))
		}
	}
	if d.narrow != "" {
		if o.Narrow, err = reconcile.ParseNarrowing(d.narrow); err != nil {
			return o, flagError("narrow", d.narrow, err)
		}
	}
	asked := d.format
	if d.format, err = setting.OneOf("text", "json")(asked); err != nil {
		return o, flagError("format", asked, err)
	}
	if d.trace {
		o.Trace = traceRequest
	}
	return o, nil
}

func (d *diff) run(ctx context.Context, args []string) error {
	d.warn = newScreen().warn
	defer func() {
		for _, file := range d.kept {
			file.Close()
		}
	}()
	options, err := d.options()
	if err != nil {
		return err
	}
	var sides [2]reconcile.Side
	for side := range sides {
		if sides[side], err = d.open(ctx, args, side); err != nil {
			return err
		}
	}
	out, err := d.output()
	if err != nil {
		return err
	}
	report, err := reconcile.Compare(ctx, sides, options)
	if err == nil {
		err = report.Fetch(ctx, func(found reconcile.Difference) bool { return d.triples || out != nil && found[1] == nil })
	}
	if err == nil && d.missing != standardInput {
		err = printDifferences(report.Differences, d.format == "json", d.triples)
	}
	if err == nil && out != nil {
		err = d.writeMissing(out, report.Differences)
	}
	if err != nil {
		return err
	}
	if d.sumUp(report, options.By); len(report.Differences) > 0 {
		return errReported
	}
	return nil
}

var lacksScheme = regexp.MustCompile(`^[^/]+/streams/`)

func (d *diff) open(ctx context.Context, args []string, side int) (reconcile.Side, error) {
	path := args[side]
	if connector.IsURL(path) {
		d.inputs[side] = &toolInput{file: &inputFile{path: path}}
		return remoteSide(ctx, connector.Endpoint{URL: path})
	}
	in, err := d.input(path, "s"+strconv.Itoa(side+1), fileSelector(args, path))
	switch {
	case errors.Is(err, os.ErrNotExist) && lacksScheme.MatchString(path):
		return nil, &diag.Error{File: path, Cause: "no such file", Remedy: "if it is a stream on a server, start it with http://"}
	case err != nil:
		return nil, err
	case slices.ContainsFunc(in.Framing.Tracks, func(t framing.Track) bool { return t[0] == framing.Arrival }):
		return nil, flagError("timestamp", "arrival", callError("no two readings of a file arrive at the same time", "name a predicate that times its elements"))
	}
	in.Framing.AllPredicates = true // as on a server
	if err := in.refuseSharing(d.inputs[:side]); err != nil {
		return nil, err
	}
	d.inputs[side] = in
	if d.triples || d.missing != "" && side == 0 { // which read it again
		file, err := in.keep("")
		if file != nil {
			d.kept = append(d.kept, file)
		}
		if err != nil {
			return nil, err
		}
	}
	return &reconcile.Local{Graphs: d.graphsOf(in)}, nil
}

// graphsOf reads a file. One that is not empty but gives no element is an error, lest any two such pass for equal.
func (d *diff) graphsOf(in *toolInput) reconcile.Graphs {
	var doubted, found bool
	in.Document.Warn = func(doubt *diag.Error) {
		doubted = true
		d.warn(doubt)
	}
	return func(yield func(stream.Graph) error) error {
		err := in.read(func(g stream.Graph) error {
			found = true
			return yield(g)
		})
		if notes := in.omissions(); err == nil && !found && (doubted || len(notes) > 0 || in.found.Untimed > 0) {
			err = &diag.Error{Cause: strings.Join(append([]string{"nothing in it is an element"}, notes...), "; "), Remedy: "rsp validate says which flags it needs"}
		}
		if placed, ok := errors.AsType[*diag.Error](err); ok {
			placed.File = cmp.Or(placed.File, in.Document.File)
		}
		in.Document.Warn = func(*diag.Error) {} // once is enough
		return err
	}
}

func remoteSide(ctx context.Context, e connector.Endpoint) (reconcile.Side, error) {
	address, err := url.Parse(e.String())
	if err != nil || !strings.HasPrefix(address.Scheme, "http") || !strings.Contains(strings.TrimRight(address.Path, "/"), "/streams/") {
		return nil, &diag.Error{File: e.String(), Cause: "this is not a stream on an rsp server", Remedy: "give a URL such as http://127.0.0.1:7878/streams/readings"}
	}
	getter, err := connector.OpenGetter(ctx, e)
	if err != nil {
		return nil, err
	}
	return &reconcile.Remote{URL: address, Name: e.String(), Get: getter.Get}, nil
}

// output returns the stream for --missing, or nil.
func (d *diff) output() (*toolOutput, error) {
	switch {
	case d.missing == "":
		return nil, nil
	case connector.IsURL(d.missing):
		return nil, flagError("missing", d.missing, callError("this is a URL, where a file is needed", "write a file, and send that with rsp replay --to"))
	}
	left, right := *d.inputs[0], *d.inputs[1]
	left.Framing.Static = nil // which is no part of a stream
	right.Framing = left.Framing
	return (&writeFlags{path: d.missing, quiet: true, flag: "missing"}).output([]*toolInput{&left, &right})
}

func (d *diff) writeMissing(out *toolOutput, differences []reconcile.Difference) (err error) {
	zoned := true
	for _, found := range differences {
		if found[1] == nil && err == nil {
			zoned, err = zoned && found[0].Element.Zoned, out.put(stream.Graph{*found[0].Element})
		}
	}
	if !zoned && connector.IsURL(d.inputs[0].file.path) {
		d.warn(&diag.Error{File: d.missing, Cause: "it has OWL-Time descriptions without a zone, which the server reads in its own", Remedy: "read it with the stream's timezone as --timezone"})
	}
	return out.finish(err, d.warn)
}
