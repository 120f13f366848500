package order

import (
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// Rows is a [Sequence] of records. Each is stood in for by an element whose Track is its number.
type Rows struct {
	*Sequence
	standIn framing.Element
	latest  row.Row
	held    map[int]row.Row
	passed  bool // the latest has been released
}

// NewRows returns a sequence that passes each row to release.
func NewRows(policy Policy, release func(row.Row)) *Rows {
	s := &Rows{held: map[int]row.Row{}}
	s.Sequence = New(policy, func(e *framing.Element) {
		if e.Track == s.standIn.Track && !s.passed {
			s.passed = true
			release(s.latest)
			return
		}
		r := s.held[e.Track]
		delete(s.held, e.Track)
		s.bytes -= rowSize(r)
		release(r)
	})
	return s
}

var aboutRecords = strings.NewReplacer("the element", "the record", "elements", "records", " with rsp sort", "")

// Push accepts a row, or returns why it is out of place and changes nothing. The error names no file.
func (s *Rows) Push(r row.Row) *diag.Error {
	s.standIn.Track++
	s.standIn.Time, s.standIn.Unit, s.standIn.Pos, s.latest, s.passed = timestamp.At(r.Time), r.Unit, r.Pos(), r, false
	reason := s.Sequence.Push(&s.standIn)
	if reason != nil {
		reason.Cause, reason.Remedy = aboutRecords.Replace(reason.Cause), aboutRecords.Replace(reason.Remedy)
	} else if !s.passed {
		s.hold(r)
	}
	s.passed = true
	return reason
}

func (s *Rows) hold(r row.Row) { s.held[s.standIn.Track], s.bytes = r, s.bytes+rowSize(r) }

func rowSize(r row.Row) int64 {
	const perRow, perCell = 120, 40
	bytes := perRow
	for i := range r.Cells {
		if bytes += perCell; r.Cells[i].Kind() == term.String {
			bytes += len(r.Cells[i].Text())
		}
	}
	return int64(bytes)
}
