package bridge

import (
	"bytes"
	"context"
	"log/slog"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// pump sends a query's results, and records how far it has come after each batch that the broker has taken.
func (s sink) pump(ctx context.Context, from *service.Service, log *slog.Logger) error {
	place := from.Sink(s.Name)
	sub, err := place.Subscribe(ctx)
	if err != nil {
		return err
	}
	defer sub.Close()
	to, err := connector.OpenSink(ctx, s.Endpoint, connector.SinkOptions{Log: log})
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }() // what is not recorded is sent again
	log.Info("sink connected")
	for {
		messages, last, err := s.gather(ctx, sub)
		if err == nil && len(messages) > 0 {
			err = to.Send(ctx, messages)
		}
		if err == nil {
			err = place.Delivered(sub, last)
		}
		if err != nil {
			return err
		}
	}
}

// gather waits for a result, and returns the messages for all that are ready, with the last ID.
func (s sink) gather(ctx context.Context, sub *service.Subscription) (messages []connector.Message, last uint64, err error) {
	for size := 0; size < 1<<20; {
		results, more, err := sub.Next(ctx)
		if err != nil || more != nil && last > 0 {
			return messages, last, err
		}
		for _, r := range results {
			if last, size = r.ID, size+len(r.Line); s.Output != "" && r.Stream != s.Output {
				continue
			}
			m := s.message(r)
			m.ID = sub.Identity(r.ID)
			messages = append(messages, m)
		}
		if more != nil {
			select {
			case <-more:
			case <-ctx.Done():
				return nil, 0, ctx.Err()
			}
		}
	}
	return messages, last, nil
}

// message returns a result as a subscriber gets it, unless it is an element that can be written in the syntax asked for.
func (s sink) message(r service.Result) connector.Message {
	line := connector.Message{ContentType: "application/sparql-results+json", Payload: bytes.TrimSpace(r.Line)}
	if r.Element == nil {
		return line
	}
	var text bytes.Buffer
	line.ContentType = "application/ld+json"
	writer, contentType := jsonld.NewWriter(&text), line.ContentType
	switch s.Format {
	case "trig":
		writer, contentType = write.NewTriG(&text, term.WellKnown()), "application/trig"
	case "nquads":
		writer, contentType = write.NewNQuads(&text), "application/n-quads"
	}
	if s.Format == "json" || writer.WriteElement(r.Element) != nil {
		return line
	}
	return connector.Message{ContentType: contentType, Payload: text.Bytes()}
}
