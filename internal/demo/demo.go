// Package demo fills a server with the sensors of a made-up city, and with programs that watch them.
package demo

import (
	"context"
	_ "embed" // for the programs
	"log/slog"
	"time"

	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/service"
)

var (
	//go:embed air.rq
	airQuery string
	//go:embed traffic.rq
	trafficPipeline string
)

const (
	airStream     = "http://example.org/city/air"
	trafficStream = "http://example.org/city/traffic"
	settings      = `"lateness": "2s", "on_late": "drop", "retention": {"age": "1h"}}`
	// history is how much of the past is posted at the start, so that the charts are not empty.
	history = 10 * time.Minute
)

// Start sets the city up in an empty service, and returns what posts its readings until ctx ends.
func Start(ctx context.Context, s *service.Service, log *slog.Logger) (run func(), err error) {
	if _, _, err := s.Edit(ctx, service.Edit{Documents: []intake.Document{{Data: stations(), Format: "turtle"}}}); err != nil {
		return nil, err
	}
	for stream, timestamp := range map[string]string{airStream: "prov:generatedAtTime", trafficStream: "?time"} {
		if _, err := s.Configure(ctx, stream, `{"timestamp": "`+timestamp+`", `+settings); err != nil {
			return nil, err
		}
	}
	for name, text := range map[string]string{"air-quality": airQuery, "traffic-watch": trafficPipeline} {
		if _, err := s.Register(ctx, service.Registration{Name: name, Text: text}); err != nil {
			return nil, err
		}
	}
	c := newCity(time.Now().Add(-history))
	if err := c.post(ctx, s); err != nil {
		return nil, err
	}
	return func() {
		for ticker := time.Tick(500 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker:
			}
			if err := c.post(ctx, s); err != nil && ctx.Err() == nil {
				log.Warn("the demo has stopped posting", "error", err)
				return
			}
		}
	}, nil
}

// post sends all that has been measured since the last time.
func (c *city) post(ctx context.Context, s *service.Service) error {
	air, traffic := c.measure(time.Now())
	for stream, doc := range map[string]intake.Document{airStream: {Data: air, Format: "trig"}, trafficStream: {Data: traffic, Format: "jsonl"}} {
		if doc.File = "sensors"; len(doc.Data) == 0 {
			continue
		}
		if _, err := s.Post(ctx, stream, service.Post{Documents: []intake.Document{doc}}); err != nil {
			return err
		}
	}
	return nil
}
