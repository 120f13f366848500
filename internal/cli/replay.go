package cli

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/pace"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

type replayFlags struct {
	tool
	speed, rate, to string
}

func replayCommand() *cobra.Command {
	var f replayFlags
	c := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Play a stream at a chosen speed",
		Long: `Write the stream in FILE, or on standard input, as it would arrive: each element at once when it is due.

The first is due at the start, and so is any that is late. Timestamps are left as they are.
With --to, a broker gets a message for each element, and an HTTP server a POST for all that are due together.`,
		Example: `  rsp replay traffic.trig --speed 3600 | rsp run jam.rq
  rsp replay traffic.trig --rate 100 --format ndjsonld
  rsp replay traffic.trig --speed max --to http://127.0.0.1:7878/streams/traffic
  rsp replay traffic.csv --rate 10 --to mqtt://localhost/traffic`,
		Args: discreetly(arguments(0, 1)),
	}
	f.command(c, func(inputs []*toolInput, out *toolOutput) error { return f.run(c.Context(), inputs[0], out) })
	c.PreRunE = func(_ *cobra.Command, args []string) error { return f.check(args) }
	c.Flags().StringVar(&f.speed, "speed", "", "play `N` times as fast as the timestamps say, or max (default 1)")
	c.Flags().StringVar(&f.rate, "rate", "", "play `N` elements a second, whatever their timestamps")
	c.Flags().StringVar(&f.to, "to", "", "send to `URL`: mqtt, kafka, nats or http")
	c.Flags().BoolVar(&f.records, "records", false, "with --to, read JSON as records and not as JSON-LD; CSV always is")
	f.lateFlags.register(c)
	return c
}

// check settles whether the input has records, and refuses the flags that do not go together.
func (f *replayFlags) check(args []string) error {
	if names := slices.Concat(args, f.format); len(names) > 0 && f.to != "" {
		format, _ := read.Named(names[len(names)-1])
		f.records = f.records || !format.HasRDF()
	}
	switch {
	case f.to != "" && f.path != standardInput:
		return callError("--to and --output each say where to write", "give one of them")
	case f.to != "" && !connector.IsURL(f.to):
		return flagError("to", f.to, callError("this is no URL", "write one such as mqtt://localhost/topic, or name a file with --output"))
	case !f.records:
		return nil
	case f.to == "":
		return callError("records are played only to a URL", "add --to URL")
	case f.rate == "" && !strings.EqualFold(f.speed, "max"):
		return callError("records have no times to be played by", "give --rate N or --speed max")
	case f.syntax != "" || len(slices.Concat(f.lateness, f.slack, f.maxJump, f.onLate)) > 0:
		return callError("records are sent as JSON, in the order of the file", "leave out --format and the flags for late elements")
	}
	return nil
}

func (f *replayFlags) run(ctx context.Context, in *toolInput, out *toolOutput) error {
	pacer, err := newPacer(f.speed, f.rate)
	if err != nil {
		return err
	}
	if f.to == "" {
		return out.finish(in.read(func(g stream.Graph) error {
			pacer.Wait(&g[0])
			if err := out.put(g); err != nil {
				return err
			}
			return out.Flush()
		}), f.warn)
	}
	p, err := newPlayer(ctx, f.to, pacer)
	if err != nil {
		return err
	}
	defer func() { _ = p.Close() }() // all has been sent
	if f.records {
		return p.playRecords(in, f.quiet)
	}
	return p.playElements(in, out, f.warn)
}

func newPacer(speed, rate string) (p *pace.Pacer, err error) {
	p = &pace.Pacer{Speed: 1, Now: time.Now, Sleep: time.Sleep}
	switch {
	case speed != "" && rate != "":
		err = callError("--speed and --rate each set the pace", "give one of them")
	case speed != "":
		p.Speed, err = parsePace("speed", speed, "x")
	case rate != "":
		p.Rate, err = parsePace("rate", rate, "/s")
	}
	return p, err
}

func parsePace(flag, value, unit string) (float64, error) {
	if strings.EqualFold(value, "max") {
		return math.Inf(1), nil
	}
	if n, err := strconv.ParseFloat(strings.TrimSuffix(strings.ToLower(value), unit), 64); err == nil && n > 0 {
		return n, nil
	}
	return 0, flagError(flag, value, callError("this is no number above 0", "give one such as 60 or 0.5, or max"))
}
