package intake

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

// Fresh is the state of a stream to which nothing has happened.
var Fresh = stored.Stream{Settings: "{}", Promised: timestamp.Min, Arrival: timestamp.Min, Latest: timestamp.Min, Before: timestamp.Min}

// Admit returns a stream's state after a post, and the batch for its log, in which what is late or too far ahead
// has become a reject. It also returns the reasons for those. It changes neither the state given nor the post.
// What it admits, an order.Sequence with the same policy does.
func (r *Rules) Admit(s stored.Stream, p *Post) (stored.Stream, stored.Batch, []*diag.Error) {
	a := admission{r, &s, p.Arrival}
	b := stored.Batch{Arrival: p.Arrival, Rejects: slices.Clip(p.Rejects), Heartbeat: timestamp.Min}
	var reasons []*diag.Error
	refuse := func(reason *diag.Error, i int, text string) {
		reason.File = p.files[i]
		reasons, b.Rejects = append(reasons, reason), append(b.Rejects, stored.Reject{Reason: *reason, Text: text})
	}
	lanes := make([]stored.Lane, len(p.Timing))
	for i, name := range p.Timing {
		lanes[i] = stored.Lane{Timestamp: name, Newest: timestamp.Min, Frontier: s.Promised}
		if at := slices.IndexFunc(s.Lanes, func(l stored.Lane) bool { return l.Timestamp == name }); at >= 0 {
			lanes[i] = s.Lanes[at]
		}
	}
	s.Lanes = lanes
	for i, g := range p.Graphs {
		part, reason := r.Partitions.OfGraph(g)
		if reason == nil {
			reason = a.admit(g, "element")
		}
		if reason != nil {
			refuse(reason, i, nquads(stream.Graph(g).Content()))
			continue
		}
		if b.Graphs, s.Triples = append(b.Graphs, g), s.Triples+int64(len(g[0].Graph)+len(g[0].About)); r.Partitions.Count > 0 {
			b.Parts = append(b.Parts, uint8(part))
		}
	}
	var standIn [1]framing.Element
	for i, record := range p.Records {
		standIn[0] = framing.Element{Time: timestamp.At(record.Time), Unit: record.Unit, Pos: record.Pos()}
		if reason := a.admit(standIn[:], "record"); reason != nil {
			refuse(reason, i, string(records.AppendJSON(nil, record)))
		} else if b.Records = append(b.Records, record); r.Partitions.Count > 0 {
			b.Parts = append(b.Parts, uint8(r.Partitions.OfRecord(record)))
		}
	}
	r.spread(&s, &b)
	if accepted := len(b.Graphs) + len(b.Records); accepted > 0 {
		s.Kind, s.Followed, s.Accepted = p.Kind, p.Timing[0], s.Accepted+int64(accepted)
	}
	s.Arrival, s.Rejected = max(s.Arrival, p.Arrival), s.Rejected+int64(len(b.Rejects))
	return s, b, reasons
}

type admission struct {
	*Rules
	state   *stored.Stream
	arrival timestamp.Instant
}

// admit takes all the elements of a graph, or none.
func (a admission) admit(elements []framing.Element, noun string) *diag.Error {
	for i := range elements {
		if e := &elements[i]; e.Track >= 0 {
			if cause, remedy := a.judge(&a.state.Lanes[e.Track], e); cause != "" {
				return &diag.Error{Pos: e.Pos, Cause: fmt.Sprintf("the %s at %s is %s", noun, e.Format(e.Time), cause), Remedy: remedy}
			}
		}
	}
	a.state.Latest = max(a.state.Latest, stream.Graph(elements).At())
	for i := range elements {
		e := &elements[i]
		if e.Track < 0 {
			continue
		}
		lane, by := &a.state.Lanes[e.Track], a.orderOf(e)
		if lane.Newest = max(lane.Newest, e.Time.Begin); by != partialorder.Unordered {
			lane.Frontier = max(lane.Frontier, lane.Newest.Add(-a.Policy.Lateness))
		}
		if by == partialorder.Bounds && a.Policy.Lateness == 0 {
			lane.Maxima = append(slices.DeleteFunc(slices.Clone(lane.Maxima), func(m timestamp.Interval) bool { return by.LessEq(m, e.Time) }), e.Time)
		}
		if e.Track == 0 {
			a.state.Unit = e.Unit
		}
	}
	return nil
}

func (a admission) orderOf(e *framing.Element) partialorder.Order {
	return a.Policy.Orders.Of(e.Predicate.Value())
}

func (a admission) judge(lane *stored.Lane, e *framing.Element) (cause, remedy string) {
	const orDrop = `, or keep such in the rejects with "on_late": "drop"`
	newest := timestamp.At(lane.Newest)
	switch {
	case e.Time.Begin > a.arrival.Add(a.MaxFuture):
		return fmt.Sprintf("more than %s ahead of the server's clock, at %s", a.MaxFuture, a.arrival), `correct its time or its zone, raise the stream's "max_future"` + orDrop
	case a.MaxJump > 0 && lane.Newest != timestamp.Min && e.Time.Begin > max(lane.Newest, a.state.Promised).Add(a.MaxJump):
		return fmt.Sprintf("more than %s ahead of the newest before it, at %s", a.MaxJump, e.Format(newest)), `correct its time, raise the stream's "max_jump"` + orDrop
	case e.Time.End < a.state.Promised:
		return "late: a heartbeat had promised that nothing before " + e.Format(timestamp.At(a.state.Promised)) + " would come",
			`send heartbeats later, raise the stream's "idle" or "lateness"` + orDrop
	case e.Time.End >= lane.Frontier:
		at := slices.IndexFunc(lane.Maxima, func(m timestamp.Interval) bool { return partialorder.Less(a.orderOf(e), e.Time, m) })
		if at < 0 || a.Policy.Lateness > 0 {
			return "", ""
		}
		newest = lane.Maxima[at]
	}
	behind := math.Ceil(newest.Begin.Time().Sub(e.Time.End.Time()).Seconds())
	return "late: the stream had already reached " + e.Format(newest), fmt.Sprintf(`allow for disorder from now on with the stream's "lateness": "%.0fs"`, max(1, behind)) + orDrop
}

// Promise returns a stream's state after a heartbeat.
func Promise(s stored.Stream, t timestamp.Instant) stored.Stream {
	s.Promised, s.Lanes = max(s.Promised, t), slices.Clone(s.Lanes)
	for i := range s.Lanes {
		s.Lanes[i].Frontier = max(s.Lanes[i].Frontier, t)
	}
	return s
}

// Followed returns the predicate of the elements that a stream's frontier is about. It is empty until there is one.
func Followed(s *stored.Stream) term.Key {
	switch track, err := setting.Track(s.Followed, nil); {
	case err != nil:
		return ""
	case track[0] == framing.Arrival:
		return term.GeneratedAtTime
	default:
		return track[len(track)-1]
	}
}

// Reach returns the newest time of a stream's followed timestamp, and its frontier.
func Reach(s *stored.Stream) (newest, frontier timestamp.Instant) {
	if len(s.Lanes) == 0 {
		return timestamp.Min, s.Promised
	}
	return s.Lanes[0].Newest, s.Lanes[0].Frontier
}
