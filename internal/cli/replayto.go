package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/pace"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

// A player sends what is due to a URL: a message for each item, or to an HTTP server one request for all.
type player struct {
	*outbox
	pacer       *pace.Pacer
	together    bool
	contentType string
	// cut completes the document that is being written.
	cut func() error
}

func newPlayer(ctx context.Context, url string, pacer *pace.Pacer) (*player, error) {
	endpoint := connector.Endpoint{URL: url}
	box, err := openOutbox(ctx, endpoint)
	p := &player{outbox: box, pacer: pacer, together: endpoint.IsWeb(), cut: func() error { return nil }}
	pacer.Sleep = func(wait time.Duration) {
		due := time.Now().Add(wait)
		if p.failure = p.send(); p.failure == nil {
			time.Sleep(time.Until(due))
		}
	}
	return p, err
}

func (p *player) send() error { return cmp.Or(p.cut(), p.seal(p.contentType), p.Flush()) }

// follow sends what is due before each wait for an input.
func (p *player) follow(in *toolInput) {
	if in.Rest = nil; in.file.live() {
		in.Rest = p.send
	}
}

// play writes an item when it is due.
func (p *player) play(e *framing.Element, write func() error) error {
	if p.pacer.Wait(e); p.failure != nil {
		return p.failure
	}
	if err := write(); err != nil || p.together && p.bytes < outboxBytes {
		return err
	}
	return cmp.Or(p.cut(), p.seal(p.contentType))
}

func (p *player) playElements(in *toolInput, out *toolOutput, warn warner) error {
	out.ExpectCuts()
	out.file.ending = "" // each message is whole
	if out.file.writer, out.remote, p.cut, p.contentType = p, true, out.Cut, contentTypes[out.syntax]; out.syntax == streamio.JSONLDLines {
		p.contentType = contentTypes[streamio.JSONLD] // documents in a row
	}
	p.follow(in)
	err := in.read(func(g stream.Graph) error { return p.play(&g[0], func() error { return out.put(g) }) })
	var hints []string
	if out.Census.Elements == 0 && in.file.format.HasRecords() {
		hints = []string{"to send JSON as records, add --records"}
	}
	return out.finish(cmp.Or(err, p.send()), warn, hints...)
}

// playRecords sends each record as a JSON object, so that every message can be read alone.
func (p *player) playRecords(in *toolInput, quiet bool) error {
	if p.contentType = "application/json"; p.together {
		p.contentType = "application/x-ndjson"
	}
	p.follow(in)
	var line []byte
	sent := 0
	err := in.Records(&in.found.Skips, !in.file.live(), func(r row.Row) error {
		sent++
		return p.play(&framing.Element{}, func() error {
			line = records.AppendJSON(line[:0], r)
			_, err := p.Write(line)
			return err
		})
	})
	if err = cmp.Or(err, p.send()); err == nil {
		sumUp(count(sent, "record"), in.omissions(), quiet)
	}
	return dataError(err)
}
