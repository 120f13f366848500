package feed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/timestamp"
)

// A Message is a whole document from a broker.
type Message struct {
	Topic, Key, ContentType string
	Payload                 []byte
	// Place says where the broker has it. If it is empty, errors give the message's number.
	Place string
}

// A Delivery is some messages. Ack is called once their results have been emitted and [Hooks.Rest] has returned.
type Delivery struct {
	Messages []Message
	Ack      func() error
}

// An unpacker reads messages on a parser's goroutine.
type unpacker struct {
	*parser
	source *Source
	count  int64
	// place is that of the message that is being read.
	place  place
	warned map[string][]string // the causes, by remedy
	read   func(*Message) error
}

// readMessages returns what reads a broker's messages on the parser's goroutine.
func (p *parser) readMessages(s *Source) func() error {
	u := &unpacker{parser: p, source: s, warned: map[string][]string{}}
	if s.Input.Records != nil {
		u.prepareRecords()
	} else {
		u.prepareElements()
	}
	return func() error {
		for {
			d, err := u.receive()
			if errors.Is(err, io.EOF) {
				return nil
			}
			for i := 0; i < len(d.Messages) && err == nil; i++ {
				err = u.unpack(&d.Messages[i])
			}
			if err != nil {
				return err
			}
			if p.batch.ack = d.Ack; p.deliver() != nil {
				return p.ctx.Err()
			}
		}
	}
}

// receive asks for a heartbeat after each period of silence.
func (u *unpacker) receive() (Delivery, error) {
	for heard := time.Now(); ; {
		ctx, cancel := u.ctx, context.CancelFunc(func() {})
		if u.source.Idle > 0 {
			ctx, cancel = context.WithTimeout(ctx, u.source.Idle)
		}
		d, err := u.source.Receive(ctx)
		cancel()
		if u.ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			u.arrival = max(u.arrival, timestamp.Instant(time.Now().UnixNano()))
			return d, err
		}
		if err := u.silent(time.Since(heard)); err != nil {
			return d, err
		}
	}
}

// unpack adds all that a message holds to the batch, or none of it.
func (u *unpacker) unpack(m *Message) error {
	if u.count++; len(m.Payload) == 0 { // a tombstone holds nothing, whatever syntax it claims
		return nil
	}
	u.place = place{before: u.place.before + u.place.lines, number: u.count, name: m.Place}
	b := u.batch
	elements, static, records := len(b.elements), len(b.static), len(b.records)
	b.bytes += int64(len(m.Payload))
	err := u.read(m)
	if reason, ok := errors.AsType[*diag.Error](err); ok {
		b.elements, b.static, b.records = b.elements[:elements], b.static[:static], b.records[:records]
		if reason.File = u.place.in(u.source); u.source.SkipMalformed {
			return u.skipText(reason, m.Payload)
		}
	}
	for i := range b.elements[elements:] {
		pos := &b.elements[elements+i].Pos
		pos.Line = u.place.running(pos.Line)
	}
	for i := range b.records[records:] {
		r := &b.records[records+i]
		r.Line = int32(u.place.running(int(r.Line)))
	}
	b.places = append(b.places, u.place)
	return err
}

// warn keeps to a few warnings of each kind, since each message has a reader of its own.
func (u *unpacker) warn(warning *diag.Error) {
	const fewOfAKind, kinds = 3, 100
	if causes := u.warned[warning.Remedy]; len(causes) < fewOfAKind && len(u.warned) < kinds && !slices.Contains(causes, warning.Cause) {
		u.warned[warning.Remedy], warning.File = append(causes, warning.Cause), u.place.in(u.source)
		u.parser.warn(warning)
	}
}

func (u *unpacker) prepareElements() {
	doc, options := u.source.Document, u.framingOptions(u.source)
	doc.Warn, options.Warn = u.warn, u.warn
	u.framer = framing.New(options, func(e *framing.Element) error {
		u.batch.elements = append(u.batch.elements, *e)
		return nil
	})
	u.framer.BeginMessages()
	u.read = func(m *Message) error {
		doc.Scope = u.source.Document.Scope + "b" + strconv.FormatInt(u.count, 10)
		return u.source.frame(m, doc, u.framer)
	}
}

func (u *unpacker) prepareRecords() {
	var origins pipeline.Origins
	options := u.recordOptions(u.source)
	options.Stored, options.Warn = true, u.warn
	u.read = func(m *Message) error {
		return u.source.formatOf(m).ReadRecords(bytes.NewReader(m.Payload), options, func(r row.Row) error {
			r.Time = u.arrival
			u.batch.records = append(u.batch.records, origins.Add(r, m.Topic, m.Key))
			return nil
		})
	}
}

func (s *Source) frame(m *Message, doc syntax.Document, framer *framing.Framer) error {
	defer framer.Restart() // so that a message that fails leaves no time behind
	if err := s.formatOf(m).Read(bytes.NewReader(m.Payload), doc, framer); err != nil {
		return err
	}
	return framer.EndMessage()
}
