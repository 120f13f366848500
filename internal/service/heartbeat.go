package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// Heartbeat promises that nothing before a time will come on a stream, which it makes if need be.
// The time is written as a timestamp of that stream would be.
func (s *Service) Heartbeat(ctx context.Context, name, when string) (*Receipt, error) {
	receipt := &Receipt{}
	err := s.submit(name, &request{ctx: ctx, creates: true, apply: func(d *draft) error {
		t, err := readTime(when, d.rules)
		if err != nil {
			return err
		}
		if t > now().Add(d.rules.MaxFuture) {
			return refuse(OutOfPlace, `correct it, or raise the stream's "max_future"`, "the time %s is more than %s ahead of the server's clock, at %s", t, d.rules.MaxFuture, now())
		}
		d.promise(t, 0)
		if d.state.Silence = 0; d.state.Accepted > 0 && !d.rules.Arrives(&d.state) { // so that idle heartbeats go on from this one
			newest, _ := intake.Reach(&d.state)
			d.state.Silence = max(0, d.state.Promised.Add(d.rules.Policy.Lateness).Time().Sub(newest.Time()))
		}
		d.heard = time.Now().Add(-d.state.Silence)
		_, receipt.Frontier = intake.Reach(&d.state)
		receipt.Unit = d.state.Unit
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return receipt, nil
}

func readTime(text string, rules *intake.Rules) (timestamp.Instant, error) {
	datatype := term.XSD + "string"
	if text != "" && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") == "" {
		datatype = term.XSD + "integer"
	}
	reading, err := timestamp.Parser{Zone: rules.Zone, Unit: cmp.Or(rules.Unit, time.Millisecond)}.Parse(rdf.Literal(text, datatype), nil)
	if err != nil {
		return 0, refuse(Malformed, "write ?time=2026-01-01T00:00:00Z, with %2B for a plus sign, or an integer", "%s is not a time", diag.Quote(text))
	}
	return reading.Begin, nil
}

func (d *draft) promise(t timestamp.Instant, silence time.Duration) {
	d.state, d.changed = intake.Promise(d.state, t), true
	d.batches = append(d.batches, stored.Batch{Arrival: now(), Heartbeat: t, Silence: silence})
}

// awaitSilence has the stream looked at again once it may have been idle, if that is this worker's job. The caller holds mu.
func (st *stream) awaitSilence() {
	if st.timer != nil {
		st.timer.Stop()
	}
	s := st.service
	if st.kept == nil || st.writing || !s.keeping {
		return
	}
	if _, rules := st.current(); rules.Idle > 0 {
		st.timer = time.AfterFunc(rules.Idle, st.checkSilence)
	}
}

func (st *stream) checkSilence() {
	s, began := st.service, time.Now()
	err := s.SurveyStream(s.life, st.name)
	if time.Since(began) > time.Second { // no post can have been stored meanwhile
		s.turnAway(st.name)
	}
	if err == nil {
		err = s.submit(st.name, &request{ctx: s.life, apply: (*draft).idle})
	}
	if errors.Is(err, errStopping) && s.life.Err() == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		st.turnedAway = time.Now() // as any post has been
		st.timer.Reset(time.Second)
	}
}

// idle adds a heartbeat at the stream's last event time plus the time since, if it has been silent long enough.
func (d *draft) idle() error {
	st := d.stream
	silence := d.state.Silence + st.listening(time.Since(d.heard)-d.state.Silence)
	if d.heard = time.Now().Add(-silence); d.rules.Idle == 0 || silence < d.rules.Idle || st.listening(d.rules.Idle) < d.rules.Idle {
		return nil
	}
	newest, _ := intake.Reach(&d.state)
	switch late := d.rules.Policy.Lateness; {
	case d.state.Accepted > 0 && d.rules.Arrives(&d.state):
		d.promise(now(), silence)
	case d.state.Accepted > 0:
		d.promise(newest.Add(silence-late), silence)
	default: // it has no time of its own yet, and keeps up with the streams read beside it
		t := max(d.state.Promised.Add(silence-d.state.Silence), min(st.service.beside(st.name), now()).Add(-late))
		if t == timestamp.Min {
			return nil
		}
		d.promise(t, 0)
	}
	d.state.Silence = silence
	return nil
}

// listening returns for how long the stream could have had a post: its sources were connected, and none was turned away.
func (st *stream) listening(atMost time.Duration) time.Duration {
	atMost = st.service.linked(st.name, atMost)
	st.service.mu.Lock()
	defer st.service.mu.Unlock()
	return min(atMost, time.Since(st.turnedAway))
}

// TurnedAway notes that a post to a stream has been refused through no fault of its own. It will come again, so the stream is not idle.
func (s *Service) TurnedAway(name string) {
	if s.turnAway(name) {
		s.store.Tell(awayTopic, []byte(name))
	}
}

const awayTopic = "away"

// turnAway reports whether the stream has an idle time.
func (s *Service) turnAway(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.streams[name]
	if st != nil {
		st.turnedAway = time.Now()
	}
	_, rules := st.current()
	return rules.Idle > 0
}

// beside returns the newest time that any query which reads a stream has seen.
func (s *Service) beside(name string) timestamp.Instant {
	s.mu.Lock()
	defer s.mu.Unlock()
	newest := timestamp.Min
	for _, q := range s.readers[name] {
		newest = max(newest, q.standing().Newest)
	}
	return newest
}
