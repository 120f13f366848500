// Package dump makes a stream of a document whose elements are out of order, or
// whose statements stand apart from the rest of their element. It works in
// bounded memory, through temporary files.
package dump

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/spill"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/term"
)

// Space says what a sort may use.
type Space struct {
	// Memory is about how many bytes of data it holds at once.
	Memory int
	// Dir is where temporary files go. If it is empty, they go to the system's folder for them.
	Dir string
}

// sorter returns one of the two that may be full at once.
func (s Space) sorter() *spill.Sorter { return &spill.Sorter{Memory: s.Memory / 2, Dir: s.Dir} }

// A Sorter collects documents, and yields their graphs by the end of the leading
// timestamp, then by its beginning, and then in the order in which they were written.
type Sorter struct {
	space  Space
	graphs *spill.Sorter
	// A document may be read twice. Each record names its reading, and failed says which do not count.
	failed     []bool
	key, value []byte
}

// NewSorter returns an empty sorter, which must be closed.
func NewSorter(space Space) *Sorter { return &Sorter{space: space, graphs: space.sorter()} }

// Close removes the temporary files.
func (s *Sorter) Close() { s.graphs.Close() }

// Add reads a source, which it may open several times. If the source's Static is
// set, static data is kept for [Sorter.Each] instead. With several tracks, each element is sorted by itself.
func (s *Sorter) Add(source streamio.Source) (streamio.Found, error) {
	if source.Framing.Static != nil {
		source.Framing.Static = func(triples []term.Triple) error {
			key := []byte{0} // before any time, and after lists of members, which keep other subjects from being read as elements
			if triples[0].Predicate == framing.TreeMember {
				key = nil
			}
			return s.graphs.Add(key, appendTriples(s.reading(), triples))
		}
	}
	if source.Framing.Whole || slices.ContainsFunc(source.Framing.Tracks, func(t framing.Track) bool { return t[0] == framing.Arrival }) {
		return s.try(source, streamio.Source.Read)
	}
	strict := source
	strict.Framing.Static, strict.Framing.SkipUntimed, strict.SkipMalformed = nil, false, false
	found, err := s.try(strict, func(source streamio.Source, yield func(stream.Graph) error) (streamio.Found, error) {
		found, err := source.Read(yield)
		if err == nil && found.Scattered {
			err = errScattered
		}
		return found, err
	})
	if _, isData := errors.AsType[*diag.Error](err); !isData && !errors.Is(err, errScattered) {
		return found, err
	}
	found, err = s.try(source, func(source streamio.Source, yield func(stream.Graph) error) (streamio.Found, error) {
		return Gather(source, s.space, yield)
	})
	if errors.Is(err, ErrNoDump) {
		return s.try(source, streamio.Source.Read)
	}
	return found, err
}

var errScattered = errors.New("one pass may have misread the document")

// reading starts a record's value.
func (s *Sorter) reading() []byte { return appendNumbers(s.value[:0], int64(len(s.failed)-1)) }

// try reads a source in one way. If that fails, it leaves neither graphs nor warnings.
func (s *Sorter) try(source streamio.Source, read func(streamio.Source, func(stream.Graph) error) (streamio.Found, error)) (streamio.Found, error) {
	var warnings []*diag.Error
	warn := source.Document.Warn
	source.Document.Warn = func(warning *diag.Error) { warnings = append(warnings, warning) }
	s.failed = append(s.failed, true)
	found, err := read(source, func(g stream.Graph) error {
		for len(source.Framing.Tracks) > 1 && len(g) > 1 {
			var one stream.Graph
			one, g = g.Split(0)
			if err := s.add(one); err != nil {
				return err
			}
		}
		return s.add(g)
	})
	if s.failed[len(s.failed)-1] = err != nil; err == nil && warn != nil {
		for _, warning := range warnings {
			warn(warning)
		}
	}
	return found, err
}

func (s *Sorter) add(g stream.Graph) error {
	const sign = 1 << 63
	s.key = s.key[:0]
	for _, n := range [...]int64{int64(g[0].Time.End), int64(g[0].Time.Begin), int64(len(s.failed)), int64(g[0].Pos.Line), int64(g[0].Pos.Column)} {
		s.key = binary.BigEndian.AppendUint64(s.key, uint64(n)^sign)
	}
	s.value = appendGraph(s.reading(), g)
	return s.graphs.Add(s.key, s.value)
}

// Each passes on the static data, and then the graphs in order.
func (s *Sorter) Each(static func([]term.Triple) error, yield func(stream.Graph) error) error {
	return s.graphs.Each(func(key, value []byte) error {
		switch d := decode(value); {
		case s.failed[d.number()]:
			return nil
		case len(key) <= 1:
			return static(d.triples())
		default:
			return yield(d.graph())
		}
	})
}
