package feed

import (
	"slices"
	"sort"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
)

// The network knows only the line that an element or a row came from. So lines run on from
// one message to the next, and the source finds the message again when there is something to report.

// A place is a message among the running lines.
type place struct {
	before, lines int64
	number        int64
	name          string
}

const (
	// lineMask makes the running lines start again before they outgrow a row's.
	lineMask = 1<<30 - 1
	// keptPlaces is how many messages are remembered at least. An error about an older one names only the source.
	keptPlaces = 1 << 16
)

// running returns the running line for one of the message's own.
func (p *place) running(line int) int {
	if line == 0 {
		return 0
	}
	p.lines = max(p.lines, int64(line))
	return int((p.before+int64(line)-1)&lineMask) + 1
}

// in names the message for an error.
func (p *place) in(s *Source) string {
	if p.name != "" {
		return s.Document.File + " (" + p.name + ")"
	}
	return s.Document.File + " (message " + strconv.FormatInt(p.number, 10) + ")"
}

func (s *Source) remember(places []place) {
	if len(s.places) > 2*keptPlaces {
		s.places = slices.Delete(s.places, 0, len(s.places)-keptPlaces)
	}
	s.places = append(s.places, places...)
}

// locate completes an error of the network's about this source.
func (s *Source) locate(e *diag.Error) {
	if e.File = s.Document.File; len(s.places) == 0 || e.Line == 0 {
		return
	}
	last := s.places[len(s.places)-1]
	newest := last.before + last.lines
	line := newest - (newest-int64(e.Line))&lineMask
	if at := sort.Search(len(s.places), func(i int) bool { return s.places[i].before >= line }) - 1; at >= 0 {
		e.File, e.Line = s.places[at].in(s), int(line-s.places[at].before)
	} else {
		e.Pos = diag.Pos{}
	}
}
