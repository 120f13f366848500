// Package feed drives a network from files, pipes and brokers. Each input is parsed on a
// goroutine of its own, in batches, through a bounded queue; the network runs on
// the caller's. How the inputs interleave never shows in the results.
package feed

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/timestamp"
)

// A Source is where one input's bytes come from, and how to read them.
type Source struct {
	Input *network.Input
	// Open is called on the source's goroutine, since opening a named pipe waits for its writer.
	Open func() (io.ReadCloser, error)
	// Receive, if set, stands in for Open. It returns io.EOF at the end, and soon after its context ends. Run waits for that.
	Receive func(context.Context) (Delivery, error)
	// Format is that of every message unless ByMessage is set, which lets each show its own.
	Format    read.Format
	ByMessage bool
	Document  syntax.Document
	// Framing is not used for records. Its Tracks must correspond to the input's. Its File, Scope, Keep, Static, Now and Warn are filled in.
	Framing framing.Options
	// TimeKey, unless it is empty, is the key that times records for readers without TIMESTAMP BY. The input's Arrival must be set.
	TimeKey string
	// KeepUntimed adds what belongs to no element to the static data.
	KeepUntimed bool
	// Live is set if reading may wait for a writer.
	Live bool
	// Idle, if positive, is how long a live source may be silent before it gets heartbeats.
	Idle time.Duration
	// DropLate and SkipMalformed go on past elements that are out of place and
	// past malformed input, which are otherwise errors. Rejects, if set, keeps both.
	DropLate, SkipMalformed bool
	Rejects                 Rejects

	// These say what has been read so far.
	Counts           framing.Counts
	Dropped, Skipped int
	Bytes            int64

	borrowed timestamp.Instant  // the time from which heartbeats count while there has been no element
	rejected framing.Element    // the latest, which another track may reject again
	places   []place            // of the latest messages
	timer    *pipeline.KeyTimer // for TimeKey
	doubted  bool               // whether that has given its warning
	warn     func(*diag.Error)
	batches  chan *batch
	spent    chan *batch // those that have been applied, whose lists the parser may use again
	ended    bool
	failure  error // ends the run once the other inputs have caught up
}

// Rejects keeps what a source goes on past.
type Rejects interface {
	Element(reason *diag.Error, e *framing.Element) error
	Record(reason *diag.Error, r row.Row) error
	Text(reason *diag.Error, text []byte) error
}

// A batch is what a source found between two reads.
type batch struct {
	elements []framing.Element
	static   []staticRun
	expected []framing.Element // the times of the element that has begun
	records  []row.Row
	keys     []string // that no earlier record had
	warnings []*diag.Error
	skipped  []malformed
	places   []place
	ack      func() error
	counts   framing.Counts
	bytes    int64
	last     bool
	err      error
	// silence is how long the source has been idle, if it is, and now the time of day.
	silence time.Duration
	now     timestamp.Instant
}

type malformed struct {
	reason *diag.Error
	text   []byte
}

const (
	batchElements = 512
	queueBatches  = 8
)

// A parser is a source's goroutine.
type parser struct {
	ctx    context.Context
	out    chan<- *batch
	reader io.Reader
	framer *framing.Framer // nil for records
	batch  *batch
	spent  <-chan *batch
	// arrival is when the latest bytes came.
	arrival timestamp.Instant
	// midway is set if the text so far stops inside a statement or a graph.
	midway bool
}

func (s *Source) start(ctx context.Context, warn func(*diag.Error), receivers *sync.WaitGroup) {
	s.batches, s.borrowed, s.warn = make(chan *batch, queueBatches), timestamp.Min, warn
	s.spent, s.timer = make(chan *batch, queueBatches), s.keyTimer()
	s.Input.Late, s.Input.LateRecord, s.Input.Malformed = s.lateElement, s.lateRecord, s.malformedRow
	s.Input.Warn = func(warning *diag.Error) {
		s.locate(warning)
		warn(warning)
	}
	done, finish := context.WithCancel(ctx)
	p := &parser{ctx: ctx, out: s.batches, spent: s.spent, batch: &batch{}, reader: &lazyFile{open: s.Open, closed: done}}
	if s.Live && s.Idle > 0 {
		p.reader = &impatient{ctx: ctx, source: p.reader, period: s.Idle, silent: p.silent}
	}
	prepare := p.readElements
	if s.Receive != nil {
		prepare = p.readMessages
	} else if s.Input.Records != nil {
		prepare = p.readRecords
	}
	parse := prepare(s)
	work := func() {
		defer finish()
		err := parse()
		p.batch.last, p.batch.err = true, err
		_ = p.send() // if the run is over, nobody wants the batch
	}
	if s.Receive != nil {
		receivers.Go(work)
	} else {
		go work()
	}
}

func (p *parser) warn(warning *diag.Error) { p.batch.warnings = append(p.batch.warnings, warning) }

// Read passes on all that has been found before it asks for more, since it may have to wait.
func (p *parser) Read(buffer []byte) (int, error) {
	if err := p.send(); err != nil {
		return 0, err
	}
	n, err := p.reader.Read(buffer)
	p.batch.bytes, p.arrival = p.batch.bytes+int64(n), max(p.arrival, timestamp.Instant(time.Now().UnixNano()))
	return n, err
}

func (p *parser) skipText(reason *diag.Error, text []byte) error {
	p.batch.skipped = append(p.batch.skipped, malformed{reason, bytes.Clone(text)})
	return nil
}

// send delivers the batch with the times of the element that has begun.
func (p *parser) send() error {
	if p.framer != nil {
		p.framer.Expected(func(e *framing.Element) { p.batch.expected = append(p.batch.expected, *e) })
	}
	return p.deliver()
}

func (p *parser) deliver() error {
	full := p.batch
	if p.framer != nil {
		full.counts = p.framer.Counts
	}
	p.batch = &batch{bytes: full.bytes}
	select {
	case old := <-p.spent:
		p.batch.elements, p.batch.records = old.elements[:0], old.records[:0]
	default:
	}
	select {
	case p.out <- full:
		return nil
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}

// A lazyFile is opened by its first read, since opening a named pipe waits for its writer.
type lazyFile struct {
	open   func() (io.ReadCloser, error)
	file   io.ReadCloser
	closed context.Context // done once the file is no longer needed
}

func (f *lazyFile) Read(p []byte) (int, error) {
	if f.file == nil {
		file, err := f.open()
		if err != nil {
			return 0, err
		}
		f.file = file
		context.AfterFunc(f.closed, func() { _ = file.Close() }) // nothing was written
	}
	return f.file.Read(p)
}
