package feed

import (
	"bytes"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// formatOf goes by the message's content type, and else by its look.
func (s *Source) formatOf(m *Message) read.Format {
	if !s.ByMessage {
		return s.Format
	}
	name := read.NameOfType(m.ContentType)
	if name == "" && (s.Input.Records != nil || read.LooksLikeJSON(m.Payload)) {
		name = "json"
	}
	format, _ := read.Named(name) // TriG, if it has none
	return format
}

// Clock returns what finds the earliest event time in a message, for one goroutine to call. twin is the
// source's input in a second network of the same program, since an expression cannot serve two goroutines.
func (s *Source) Clock(twin *network.Input) func(Message) (timestamp.Instant, bool) {
	var earliest timestamp.Instant
	var look func(*Message) error
	if s.Input.Records != nil {
		var origins pipeline.Origins
		twin.Zone, twin.Unit = s.Input.Zone, s.Input.Unit
		options, timer := records.Options{Named: s.named(), Stored: true, Zone: twin.Zone}, s.keyTimer()
		look = func(m *Message) error {
			return s.formatOf(m).ReadRecords(bytes.NewReader(m.Payload), options, func(r row.Row) error {
				r = origins.Add(r, m.Topic, m.Key)
				if timer != nil {
					if _, reason := timer.Stamp(&r); reason == nil {
						earliest = min(earliest, r.Time)
					}
				} else if at, ok := twin.RecordTime(r); ok {
					earliest = min(earliest, at)
				}
				return nil
			})
		}
	} else {
		options := s.Framing
		options.Keep, options.Now = func(term.Key) bool { return false }, func() timestamp.Instant { return timestamp.Max }
		options.SkipUntimed = options.SkipUntimed || s.KeepUntimed
		framer := framing.New(options, func(e *framing.Element) error {
			if e.Track == 0 {
				earliest = min(earliest, e.Time.Begin)
			}
			return nil
		})
		framer.BeginMessages()
		look = func(m *Message) error { return s.frame(m, s.Document, framer) }
	}
	return func(m Message) (timestamp.Instant, bool) {
		earliest = timestamp.Max
		err := look(&m)
		return earliest, err == nil && earliest != timestamp.Max
	}
}
