package bridge

import (
	"bytes"
	"context"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// pump sends a query's results, and records how far it has come after each batch that the broker has taken.
// A result that is refused is never passed over. It is tried again by itself, so that those before it are not repeated for ever.
func (s sink) pump(ctx context.Context, w *worker) error {
	place := w.Sink(s.Name)
	sub, err := place.Subscribe(ctx, s.Output)
	if err != nil {
		return err
	}
	defer sub.Close()
	to, err := connector.OpenSink(ctx, s.Endpoint, connector.SinkOptions{Log: w.log, Trouble: w.reportConnection})
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }() // what is not recorded is sent again
	careful := w.failed && place.Behind(sub)
	if !careful {
		w.report(nil)
		w.log.Info("sink connected")
	}
	for ; ; careful = false {
		messages, ids, last, err := s.gather(ctx, sub)
		for ; err == nil && careful && len(messages) > 1; messages, ids = messages[1:], ids[1:] {
			if err = to.Send(ctx, messages[:1]); err == nil {
				w.link.Passed(1)
				err = place.Delivered(sub, ids[0])
			}
		}
		if err == nil && len(messages) > 0 {
			err = to.Send(ctx, messages)
		}
		if err == nil {
			err = place.Delivered(sub, last)
		}
		if err != nil {
			return err
		}
		w.passed(len(messages))
	}
}

// gather waits for a result, and returns the messages for all that are ready, with their IDs and the last of any output.
func (s sink) gather(ctx context.Context, sub *service.Subscription) (messages []connector.Message, ids []uint64, last uint64, err error) {
	for size := 0; size < 1<<20; {
		batch, more, err := sub.Next(ctx)
		if err != nil || more != nil && last > 0 {
			return messages, ids, last, err
		}
		for _, r := range batch {
			if last, size = r.ID, size+len(r.Line); s.Output != "" && r.Stream != s.Output {
				continue
			}
			m := s.message(r)
			m.ID = sub.Identity(r.ID)
			messages, ids = append(messages, m), append(ids, r.ID)
		}
		if more != nil {
			select {
			case <-more:
			case <-ctx.Done():
				return nil, nil, 0, ctx.Err()
			}
		}
	}
	return messages, ids, last, nil
}

// message returns a result as a subscriber gets it, unless it can be written in the syntax asked for.
func (s sink) message(r service.Result) connector.Message {
	line := connector.Message{ContentType: "application/sparql-results+json", Payload: bytes.TrimSpace(r.Line)}
	var text bytes.Buffer
	if r.Element == nil && s.Format == "csv" {
		table := *r.Table
		table.Time = framing.Format(r.Time, r.Unit)
		_ = results.NewCSV(&text).WriteTable(&table) // only its writer could fail
		return connector.Message{ContentType: "text/csv", Payload: text.Bytes()}
	} else if r.Element == nil {
		return line
	}
	line.ContentType = "application/ld+json"
	writer, contentType := jsonld.NewWriter(&text), line.ContentType
	switch s.Format {
	case "trig":
		writer, contentType = write.NewTriG(&text, term.WellKnown()), "application/trig"
	case "nquads":
		writer, contentType = write.NewNQuads(&text), "application/n-quads"
	}
	if s.Format == "json" || s.Format == "csv" || writer.WriteElement(r.Element) != nil {
		return line
	}
	return connector.Message{ContentType: contentType, Payload: text.Bytes()}
}
