package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/timestamp"
)

// pump posts what the source brings, and acknowledges each batch once it is on disk.
func (s source) pump(ctx context.Context, to *service.Service, log *slog.Logger) error {
	key := s.Name + " " + s.String() // a cursor means nothing at another URL
	at := to.Foothold(s.Stream, key)
	from, err := connector.OpenSource(ctx, s.Endpoint, connector.SourceOptions{
		Name: s.Name + "-" + at.Store, Resume: []byte(at.Cursor), Log: log,
		Idle:   min(time.Second, at.Idle/2), // so that no heartbeat overtakes what a quiet partition holds back
		TimeOf: func(m connector.Message) (timestamp.Instant, bool) { return to.TimeOf(s.Stream, s.document(m)) },
	})
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // what is not acknowledged comes again
	log.Info("source connected")
	for warned := false; ; {
		batch, err := from.Receive(ctx)
		if errors.Is(err, io.EOF) {
			log.Info("source has ended")
			return nil
		} else if err != nil {
			return err
		}
		post := service.Post{Connector: key, Cursor: string(batch.Cursor)}
		for _, m := range batch.Messages {
			post.Documents = append(post.Documents, s.document(m))
		}
		var receipt *service.Receipt
		if !persist(ctx, log, func() (err error) { receipt, err = to.Post(ctx, s.Stream, post); return err }) {
			return ctx.Err()
		}
		if len(receipt.Rejects) > 0 && !warned {
			warned = true
			log.Warn("messages are being left out; the stream's rejects have them, with the reasons")
		}
		if err := batch.Ack(ctx); err != nil {
			return err
		}
	}
}

func (s source) document(m connector.Message) intake.Document {
	file := s.Name
	if place := strings.Trim(m.Topic+", "+m.Place, ", "); place != "" {
		file += " (" + place + ")"
	}
	return intake.Document{File: file, Data: m.Payload, Format: cmp.Or(s.Format, read.NameOfType(m.ContentType)), Message: true, Topic: m.Topic, Key: m.Key}
}
