package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/timestamp"
)

var errReset = errors.New("its stream has been deleted, or another worker has read on, so it starts again from what is stored")

// pump posts what the source brings, and acknowledges each batch once it is on disk.
func (s source) pump(ctx context.Context, w *worker) error {
	if len(s.Settings) > 0 {
		if _, err := w.Configure(ctx, s.Stream, string(s.Settings)); err != nil {
			return err
		}
	}
	if err := w.SurveyStream(ctx, s.Stream); err != nil {
		return err
	}
	post := service.Post{Connector: s.Name + " " + s.String()} // a cursor means nothing at another URL
	at := w.Foothold(s.Stream, post.Connector)
	post.After, post.Cursor = at.Cursor, at.Cursor
	from, err := connector.OpenSource(ctx, s.Endpoint, connector.SourceOptions{
		Name: s.Name + "-" + at.Store, Resume: []byte(at.Cursor), Log: w.log, Trouble: w.reportConnection,
		Idle:   min(time.Second, at.Idle/2), // so that no heartbeat overtakes what a quiet partition holds back
		TimeOf: func(m connector.Message) (timestamp.Instant, bool) { return w.TimeOf(s.Stream, s.document(m)) },
		Placed: func(cursor []byte) { post.Cursor = string(cursor) },
	})
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // what is not acknowledged comes again
	if post.Cursor != post.After {
		if _, err := w.Post(ctx, s.Stream, post); err != nil {
			return err
		}
	}
	w.report(nil)
	w.log.Info("source connected")
	for warned := false; ; {
		batch, err := s.receive(ctx, w, from, post)
		if errors.Is(err, io.EOF) {
			w.log.Info("source has ended")
			return nil
		} else if err != nil {
			return err
		}
		post.After, post.Cursor, post.Documents = post.Cursor, cmp.Or(string(batch.Cursor), post.Cursor), nil
		for _, m := range batch.Messages {
			post.Documents = append(post.Documents, s.document(m))
		}
		var receipt *service.Receipt
		if !w.persist(ctx, func() (err error) {
			if receipt, err = w.Post(ctx, s.Stream, post); errors.Is(err, service.ErrMoved) {
				return nil
			}
			return err
		}) || receipt == nil {
			return cmp.Or(ctx.Err(), errReset)
		}
		if w.passed(len(batch.Messages)); len(receipt.Rejects) > 0 && !warned {
			warned = true
			w.log.Warn("messages are being left out; the stream's rejects have them, with the reasons")
		}
		if err := batch.Ack(ctx); err != nil {
			return err
		}
	}
}

// receive waits for a batch, unless the stream is deleted meanwhile.
func (s source) receive(ctx context.Context, w *worker, from connector.Source, last service.Post) (connector.Batch, error) {
	for {
		waiting, cancel := context.WithTimeout(ctx, time.Second)
		batch, err := from.Receive(waiting)
		cancel()
		if at := w.Foothold(s.Stream, last.Connector); at.Cursor != last.Cursor || len(s.Settings) > 0 && !at.Exists {
			return batch, errReset
		}
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return batch, err
		}
	}
}

func (s source) document(m connector.Message) intake.Document {
	file := s.Name
	if place := strings.Trim(m.Topic+", "+m.Place, ", "); place != "" && !s.IsWeb() {
		file += " (" + place + ")"
	}
	return intake.Document{File: file, Data: m.Payload, Format: cmp.Or(s.Format, read.NameOfType(m.ContentType)), Message: true, Topic: m.Topic, Key: m.Key}
}
