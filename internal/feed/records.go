package feed

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/write"
)

// arrives reports whether the source is timed by when its bytes come.
func (s *Source) arrives() bool {
	return s.Input.Arrival && s.TimeKey == "" || slices.ContainsFunc(s.Framing.Tracks, func(t framing.Track) bool { return slices.Contains(t, framing.Arrival) })
}

// keyTimer returns a new one for TimeKey, or nil if there is none.
func (s *Source) keyTimer() *pipeline.KeyTimer {
	if s.TimeKey == "" {
		return nil
	}
	timer, _ := pipeline.NewKeyTimer(s.TimeKey, s.Input.Zone, s.Input.Unit) // a variable always compiles
	return timer
}

// named returns the keys that the records are expected to have.
func (s *Source) named() []string {
	names := s.Input.Records.Named()
	if s.TimeKey == "" || slices.Contains(names, s.TimeKey) {
		return names
	}
	return append(slices.Clip(names), s.TimeKey)
}

func (p *parser) recordOptions(s *Source) records.Options {
	wanted := s.Input.Keys()
	options := records.Options{File: s.Document.File, Named: s.named(), Stored: !s.Live, Zone: s.Input.Zone, Warn: p.warn}
	options.Keep = func(key string) bool {
		p.batch.keys = append(p.batch.keys, key)
		return s.Rejects != nil || key == s.TimeKey || wanted(key)
	}
	return options
}

// readRecords returns what reads an input of records on the parser's goroutine.
func (p *parser) readRecords(s *Source) func() error {
	options := p.recordOptions(s)
	if s.SkipMalformed {
		options.Skip = p.skipText
	}
	return func() error {
		return s.Format.ReadRecords(p, options, func(r row.Row) error {
			r.Time = p.arrival
			if p.batch.records = append(p.batch.records, r); len(p.batch.records) < batchElements {
				return nil
			}
			return p.deliver()
		})
	}
}

func (s *Source) pushRecords(b *batch) error {
	for _, key := range b.keys {
		if s.Input.Records.Saw(key); s.timer != nil {
			s.timer.Keys.Saw(key)
		}
	}
	for i := range b.records {
		if err := s.pushRecord(&b.records[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) pushRecord(r *row.Row) error {
	if s.timer != nil {
		doubt, reason := s.timer.Stamp(r)
		if reason != nil {
			return s.malformedRow(*r, reason)
		}
		if doubt != nil && !s.doubted {
			s.doubted = true
			s.Input.Warn(doubt)
		}
	}
	return s.Input.PushRecord(*r)
}

func (s *Source) lateRecord(r row.Row, reason *diag.Error) error {
	if s.locate(reason); !s.DropLate {
		s.failure = reason
		return errFailed
	}
	s.Dropped++
	again := r.Line > 0 && r.Pos() == s.rejected.Pos
	if s.rejected.Pos = r.Pos(); s.Rejects == nil || again {
		return nil
	}
	return s.Rejects.Record(reason, r)
}

// malformedRow deals with a record that has no time, or a row from this source that a box cannot use.
func (s *Source) malformedRow(r row.Row, reason *diag.Error) error {
	if reason.File == "" {
		s.locate(reason)
	}
	if !s.SkipMalformed {
		reason.Remedy += ", or skip such rows with --on-error skip"
		return reason
	}
	if s.noteSkipped(reason); s.Rejects == nil {
		return nil
	}
	// It is kept as a remark, since it would stop a run that reads the rejects back.
	var text []byte
	for i, name := range r.Shape.Names() {
		if !r.Cells[i].IsZero() && !row.Hidden(name) {
			text = append(write.Prefixes{}.AppendTerm(append(text, "?"+name+" "...), r.Cells[i].Key()), '\n')
		}
	}
	return s.Rejects.Text(reason, text)
}
