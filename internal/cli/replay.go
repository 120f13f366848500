package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/pace"
	"github.com/rdfstream/rsp/internal/stream"
)

func replayCommand() *cobra.Command {
	var t tool
	var speed, rate string
	c := t.command(&cobra.Command{
		Use:   "replay [FILE]",
		Short: "Play a stream at a chosen speed",
		Long: `Write the stream in FILE, or on standard input, as it would arrive: each element at once when it is due.

The first is due at the start, and so is any that is late. Timestamps are left as they are.`,
		Example: `  rsp replay traffic.trig --speed 60 | rsp run jams.rq
  rsp replay traffic.trig --rate 100 --format ndjsonld`,
		Args: arguments(0, 1),
	}, func(inputs []*toolInput, out *toolOutput) error {
		pacer, err := newPacer(speed, rate)
		if err != nil {
			return err
		}
		return out.finish(inputs[0].read(func(g stream.Graph) error {
			pacer.Wait(&g[0])
			if err := out.put(g); err != nil {
				return err
			}
			return out.Flush()
		}), t.warn)
	})
	c.Flags().StringVar(&speed, "speed", "", "play `N` times as fast as the timestamps say, or max (default 1)")
	c.Flags().StringVar(&rate, "rate", "", "play `N` elements a second, whatever their timestamps")
	t.lateFlags.register(c)
	return c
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
