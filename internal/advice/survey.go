package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Candidate is a predicate or a path that might time the elements.
type Candidate struct {
	Track framing.Track
	// Values counts the statements in which it gives a time.
	Values int
	// Unit is what its values would count if they are integers, and else 0.
	Unit time.Duration

	beside bool // it stands in the default graph
}

// String returns the candidate as --timestamp takes it.
func (c *Candidate) String() string {
	var steps []string
	for _, step := range c.Track {
		steps = append(steps, framing.Show(step))
	}
	return strings.Join(steps, "/")
}

// A survey is a [syntax.Sink] that looks for candidates.
type survey struct {
	statements, messages int
	graphs               bool
	declared             bool // it names its timestamp predicate
	candidates           []*Candidate
	byTrack              map[[2]term.Key]*Candidate
	// reachedBy gives the predicate that led to each recent node.
	reachedBy map[term.Key]term.Key
}

const (
	maxRecent     = 4096
	maxCandidates = 1024
	// maxRemembered is the most bytes of a predicate and an object that may lead to a time.
	maxRemembered = 16 << 10
)

// timeWord matches the end of a predicate whose integers may be times.
var timeWord = regexp.MustCompile(`(?i)[#/:]([^#/:]*(time|date|stamp|tick|epoch|created|modified|millis)[^#/:]*|ts?|at|when)$`)

func newSurvey() *survey {
	return &survey{byTrack: map[[2]term.Key]*Candidate{}, reachedBy: map[term.Key]term.Key{}}
}

func (s *survey) OpenGraph(term.Bytes, diag.Pos) error {
	s.graphs = true
	return nil
}

func (s *survey) EndMessage() error {
	s.messages++
	return nil
}

func (s *survey) Quad(q *syntax.Quad) error {
	s.statements++
	s.graphs = s.graphs || len(q.Graph) > 0
	predicate, object, beside := q.Predicate.View(), q.Object.View(), len(q.Graph) == 0
	s.declared = s.declared || predicate == framing.TimestampPath
	from := s.reachedBy[q.Subject.View()]
	switch {
	case framing.Leads(predicate, nil): // OWL-Time, so what led here gives a time
		if from != "" {
			s.count([2]term.Key{from}, 0, beside)
			delete(s.reachedBy, q.Subject.View())
		}
	case len(object)+len(predicate) > maxRemembered:
	case !object.IsLiteral():
		if len(s.reachedBy) >= maxRecent {
			clear(s.reachedBy)
		}
		s.reachedBy[q.Object.Key()] = q.Predicate.Key()
	default:
		if unit, ok := timeUnit(predicate, object); ok {
			if s.count([2]term.Key{predicate}, unit, beside); from != "" && (len(q.Graph) == 0 || q.Subject.View().Tag() == term.Blank) {
				s.count([2]term.Key{from, predicate}, unit, beside)
			}
		}
	}
	return nil
}

// timeUnit reports whether a literal may be a time and, if it is an integer, what it seems to count.
func timeUnit(predicate, object term.Key) (unit time.Duration, ok bool) {
	value := object.Value()
	if len(value) >= len("2006-01-02") && value[4] == '-' {
		_, err := timestamp.Parser{}.Parse(object.Term(), nil)
		return 0, err == nil
	}
	if value == "" || value[0] < '0' || value[0] > '9' || strings.Contains(value, ".") {
		return 0, false
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || !timeWord.MatchString(predicate.Value()) {
		return 0, false
	}
	const year2000, year2100 = 946_684_800, 4_102_444_800
	for _, unit = range []time.Duration{time.Second, time.Microsecond, time.Nanosecond} {
		if seconds := n / int64(time.Second/unit); year2000 <= seconds && seconds < year2100 {
			return unit, true
		}
	}
	return time.Millisecond, true
}

func (s *survey) count(path [2]term.Key, unit time.Duration, beside bool) {
	c := s.byTrack[path]
	if c == nil {
		if len(s.candidates) == maxCandidates {
			return
		}
		path = [2]term.Key{term.Key(strings.Clone(string(path[0]))), term.Key(strings.Clone(string(path[1])))}
		c = &Candidate{Track: slices.DeleteFunc(slices.Clone(path[:]), func(k term.Key) bool { return k == "" }), Unit: unit, beside: beside}
		s.byTrack[path], s.candidates = c, append(s.candidates, c)
	}
	c.Values++
}

// ranked returns the likeliest candidates first: dates before integers, those
// beside the graphs, the commonest, and predicates before paths.
func (s *survey) ranked() []*Candidate {
	rank := func(c *Candidate) (n int) {
		if c.Unit != 0 {
			n += 2
		}
		if !c.beside {
			n++
		}
		return n
	}
	slices.SortStableFunc(s.candidates, func(a, b *Candidate) int {
		return cmp.Or(rank(a)-rank(b), b.Values-a.Values, len(a.Track)-len(b.Track))
	})
	return s.candidates
}
