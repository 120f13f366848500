package cli

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/timestamp"
)

// remote is like [syntaxFlags.file], for a URL. What it returns has no info, and cannot be opened.
func (f *syntaxFlags) remote(url, scope string, s selector) (*inputFile, error) {
	endpoint := connector.Endpoint{URL: url}
	if err := endpoint.CheckSource(); err != nil {
		return nil, err
	}
	in := &inputFile{path: url, document: syntax.Document{File: endpoint.String(), Scope: scope}}
	if s.records {
		in.format, _ = in.format.Override("jsonl")
	}
	return in, f.settle(in, true, s)
}

// connect opens the inputs that are URLs. It returns what closes them, even after a failure.
func (r *run) connect(ctx context.Context) (disconnect func(), err error) {
	var opened []connector.Source
	disconnect = func() {
		for _, source := range opened {
			_ = source.Close() // what it has not acknowledged comes again
		}
	}
	for _, b := range r.bindings {
		if !b.file.remote() {
			continue
		}
		source, err := r.subscribe(ctx, b)
		if err != nil {
			return disconnect, err
		}
		if opened = append(opened, source); !r.quiet {
			say("rsp: reading " + b.Document.File)
		}
	}
	return disconnect, nil
}

func (r *run) subscribe(ctx context.Context, b binding) (connector.Source, error) {
	twin, err := network.New(r.text, network.Options{})
	if err != nil {
		return nil, err
	}
	clock, endpoint := b.Clock(twin.Inputs[slices.Index(r.Inputs, b.Input)]), connector.Endpoint{URL: b.file.path}
	source, err := connector.OpenSource(ctx, endpoint, connector.SourceOptions{
		TimeOf: func(m connector.Message) (timestamp.Instant, bool) { return clock(feedMessage(m)) },
		// What a partition holds back must leave before a heartbeat would make it late.
		Idle: min(b.Idle/2, time.Second),
		Log:  slog.New(connectorLog{endpoint}),
	})
	later := lingering(ctx)
	b.Receive = func(ctx context.Context) (feed.Delivery, error) {
		batch, err := source.Receive(ctx)
		d := feed.Delivery{Messages: make([]feed.Message, len(batch.Messages)), Ack: func() error { return batch.Ack(later) }}
		for i, m := range batch.Messages {
			d.Messages[i] = feedMessage(m)
		}
		return d, err
	}
	return source, err
}

func feedMessage(m connector.Message) feed.Message {
	return feed.Message{Topic: m.Topic, Key: m.Key, ContentType: m.ContentType, Payload: m.Payload, Place: m.Place}
}
