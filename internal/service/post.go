package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A Post is what is sent to a stream at once.
type Post struct {
	Documents []intake.Document
	// Key, unless it is empty, makes a second post with the same one add nothing.
	Key string
	// Connector names the source, if a broker is. Nothing is then refused: what cannot enter goes to the rejects.
	// Cursor, its place after this post, is stored with it. After is the place that must be stored so far.
	Connector, Cursor, After string
}

// ErrMoved is the error for a post of a connector whose stored place is not what it thinks.
var ErrMoved = errors.New("the connector's place has changed")

// A Receipt says what became of a post.
type Receipt struct {
	Accepted int
	// Repeated is set if the stream has had the post's key.
	Repeated bool
	Rejects  []stored.Reject
	Warnings []*diag.Error
	// Frontier is the stream's, and Unit what its times count.
	Frontier timestamp.Instant
	Unit     time.Duration
}

// Post appends to a stream, which it makes if need be, and returns once that is on disk. After a refusal nothing is appended.
func (s *Service) Post(ctx context.Context, name string, post Post) (*Receipt, error) {
	size := 0
	for _, doc := range post.Documents {
		size += len(doc.Data)
	}
	if err := s.store.Room(size); err != nil {
		s.TurnedAway(name)
		return nil, err
	}
	// Posts are read side by side. The writer reads one again only if the stream has changed meanwhile in a way that matters.
	reader, key := s.reader(name), keyOf(post)
	var found *intake.Post
	var mistake error
	if !reader.Rules.Arrives(reader.State) {
		found, mistake = reader.Read(post.Documents)
	}
	receipt := &Receipt{}
	err := s.submit(name, &request{ctx: ctx, size: size, creates: true, apply: func(d *draft) error {
		*receipt = Receipt{}
		defer func() { _, receipt.Frontier = intake.Reach(&d.state); receipt.Unit = d.state.Unit }()
		if repeated, err := d.repeats(key, receipt); repeated || err != nil {
			return err
		}
		if d.state.Cursors[post.Connector] != post.After {
			return ErrMoved
		}
		d.heard, d.state.Silence = time.Now(), 0
		if d.rules.Text != reader.Rules.Text || d.state.Followed != reader.State.Followed || d.rules.Arrives(&d.state) {
			reader.Rules, reader.State, reader.Arrival = d.rules, new(d.state), arrival(d.rules, &d.state)
			found, mistake = reader.Read(post.Documents)
		}
		if mistake != nil {
			return refuseAs(Malformed, mistake)
		}
		return d.admit(found, post, key, receipt)
	}})
	if err != nil {
		return nil, err
	}
	return receipt, nil
}

// reader returns what reads documents for a stream as it now is.
func (s *Service) reader(name string) intake.Reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := intake.Reader{Context: s.Context, Limit: s.MaxTerms}
	r.State, r.Rules = s.streams[name].current()
	for _, q := range s.readers[name] {
		r.Expected = max(r.Expected, q.outline.inputs[name])
	}
	r.Arrival = arrival(r.Rules, r.State)
	return r
}

// arrival returns the time of day, or a later one if that would be late.
func arrival(rules *intake.Rules, state *stored.Stream) timestamp.Instant {
	if len(rules.Timing(state)) == 0 || rules.Arrives(state) {
		return max(now(), state.Arrival, state.Promised)
	}
	return now()
}

func (d *draft) admit(found *intake.Post, post Post, key stored.Key, receipt *Receipt) error {
	state, batch, reasons := d.rules.Admit(d.state, found)
	if len(reasons) > 0 && !d.rules.DropLate && post.Connector == "" {
		return &Refusal{OutOfPlace, reasons}
	}
	if post.Cursor != "" {
		state.Cursors = maps.Collect(maps.All(state.Cursors))
		state.Cursors[post.Connector] = post.Cursor
	}
	if key != "" {
		d.newKeys = append(d.newKeys, key)
	}
	d.state, d.batches, d.changed = state, append(d.batches, batch), true
	receipt.Accepted, receipt.Rejects, receipt.Warnings = len(batch.Graphs)+len(batch.Records), batch.Rejects, slices.Clip(found.Warnings)
	if receipt.Accepted+len(receipt.Rejects) == 0 {
		receipt.Warnings = append(receipt.Warnings, &diag.Error{Cause: "the body has no element and no record", Remedy: "with curl, send a file by --data-binary @FILE, which keeps its line breaks"})
	}
	return nil
}

// A Foothold is what a connector needs to know before it reads on.
type Foothold struct {
	// Cursor is its place after its last post, and Store the ID of the server's data.
	Cursor, Store string
	// Idle is the stream's setting.
	Idle   time.Duration
	Exists bool
}

// Foothold returns that of a connector on a stream, as this worker knows it.
func (s *Service) Foothold(name, connector string) Foothold {
	r := s.reader(name)
	return Foothold{r.State.Cursors[connector], s.store.ID, r.Rules.Idle, s.keptOf(name) != nil}
}

// TimeOf returns when the first element or record of a document begins, if it can tell without the clock.
// A record that the stream does not time has the time that the first query to do so gives it.
func (s *Service) TimeOf(name string, doc intake.Document) (timestamp.Instant, bool) {
	reader := s.reader(name)
	switch p, err := reader.Read([]intake.Document{doc}); {
	case err != nil || len(p.Timing) == 0:
	case p.Timing[0] != intake.Arrival && len(p.Graphs) > 0:
		return p.Graphs[0][0].Time.Begin, true
	case p.Timing[0] != intake.Arrival && len(p.Records) > 0:
		return p.Records[0].Time, true
	case len(p.Records) > 0:
		s.mu.Lock() // which the outlines' expressions need too
		defer s.mu.Unlock()
		for _, q := range s.readers[name] {
			if in := q.outline.records[name]; in != nil {
				in.Zone, in.Unit = reader.Rules.Zone, reader.Rules.Unit
				if t, ok := in.RecordTime(p.Records[0]); ok {
					return t, true
				}
			}
		}
	}
	return 0, false
}
