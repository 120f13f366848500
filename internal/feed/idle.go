package feed

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// An impatient reader reports each period for which its source stays silent.
type impatient struct {
	ctx    context.Context
	source io.Reader
	period time.Duration
	// silent is called within Read. Its error ends the reading.
	silent func(since time.Duration) error
	// buffer is what the source fills, since a read that is given up may go on.
	buffer []byte
	heard  time.Time
}

func (r *impatient) Read(p []byte) (int, error) {
	if r.heard.IsZero() {
		r.heard = time.Now()
	}
	var n int
	var err error
	done := make(chan struct{})
	r.buffer = slices.Grow(r.buffer[:0], len(p))
	go func() {
		defer close(done)
		n, err = r.source.Read(r.buffer[:len(p)])
	}()
	for {
		select {
		case <-done:
			r.heard = time.Now()
			return copy(p, r.buffer[:n]), err
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		case <-time.After(r.period):
			if err := r.silent(time.Since(r.heard)); err != nil {
				return 0, err
			}
		}
	}
}

// silent ends the element that the input stopped after, and asks for a heartbeat.
func (p *parser) silent(since time.Duration) error {
	if p.framer != nil && !p.midway {
		if err := p.framer.Pause(); err != nil {
			return err
		}
	}
	p.batch.silence, p.batch.now = since, timestamp.Instant(time.Now().UnixNano())
	return p.send()
}

// beat announces, if the batch asks for it, the source's last event time plus the
// time since. A source that has had no element counts from the latest time of the others.
func (s *Source) beat(b *batch, sources []*Source) error {
	if due := b.silence > 0 && s.failure == nil && !s.Input.Positional(); !due {
		return nil
	}
	if s.arrives() {
		return s.Input.Advance(b.now.Add(-s.Input.Policy.Lateness))
	}
	since := s.Input.Newest()
	if since == timestamp.Min {
		if s.borrowed == timestamp.Min {
			for _, other := range sources {
				s.borrowed = max(s.borrowed, other.Input.Newest())
			}
			if s.borrowed == timestamp.Min {
				return nil
			}
			s.borrowed = s.borrowed.Add(-b.silence)
		}
		since = s.borrowed
	}
	return s.Input.Advance(since.Add(b.silence - s.Input.Policy.Lateness))
}
