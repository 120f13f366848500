package network

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/answer"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Statement is one query of a running program.
type Statement struct {
	plan.Query
	// Output receives the results, if it is set. Its error ends the run.
	Output func(*Result) error
	// Evaluations and Emitted count evaluations, and the rows or triples that they emitted.
	Evaluations, Emitted int

	network  *Network
	scope    string
	answerer *answer.Answerer
	cohort   *cohort
	probes   []*probe
	waiting  waitingList // of the patterns outside WINDOW
	derived  *slide.Log  // of its results, if other statements read them

	// additions wait for the first evaluation that is to see them.
	additions []addition
	// removalsSeen counts the removals of static data that came before its latest evaluation.
	removalsSeen int

	table   results.Table
	element syntax.Element
}

func (n *Network) newStatement(q plan.Query, scope string) (*Statement, error) {
	c := n.cohortFor(q.Windows)
	options := answer.Options{Scope: scope, Snapshot: n.options.Snapshot, Windows: c.shared, Follows: len(c.statements) > 0, Profile: n.profile}
	answerer, err := answer.New(q, n.dict, options)
	if err != nil {
		return nil, err
	}
	s := &Statement{Query: q, network: n, scope: scope, answerer: answerer, cohort: c}
	c.statements = append(c.statements, s)
	s.watch()
	s.table = results.Table{Stream: q.Name, Vars: q.Vars, Ask: q.Form == sparql.Ask}
	if s.table.Ask {
		s.table.Vars = nil
	}
	n.static.attach(s, n.dict)
	return s, nil
}

// Graphs reports whether the statement emits elements, and not rows.
func (s *Statement) Graphs() bool { return s.Form == sparql.Construct || s.Form == sparql.Describe }

// Read reports whether another statement reads this one's results.
func (s *Statement) Read() bool { return s.derived != nil }

// outside returns where the changes to what lies outside WINDOW go.
func (s *Statement) outside() store.Feed {
	return append(store.Tee{&s.waiting}, s.answerer.Source(0)...)
}

// attach puts a reader's i-th window on this statement's results.
func (s *Statement) attach(reader *cohort, i int) {
	if s.derived == nil {
		s.derived, s.cohort.producers = slide.NewLog(s.network.dict), append(s.cohort.producers, s)
	}
	spec := slide.Spec(reader.declared[i].Spec)
	// A stepped result at t sums up the time before t, so it belongs to the window that ends then.
	if spec.Closed == slide.Unspecified && slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return slide.Spec(w.Spec).Stepped() }) {
		spec.Closed = slide.Right
	}
	reader.open(i, s.derived, spec)
}

func (s *Statement) evaluate(at slide.Evaluation) error {
	s.applyAdditions(at.Time)
	rows := s.answer(at.Time)
	if at.Partial && s.network.options.StopAtEnd {
		return nil
	}
	return s.emit(rows, at)
}

func (s *Statement) answer(now timestamp.Instant) *store.Rows {
	s.removalsSeen = s.network.static.removed()
	return s.answerer.Evaluate(now)
}

func (s *Statement) emit(rows *store.Rows, at slide.Evaluation) error {
	s.Evaluations++
	if rows.Len == 0 {
		return nil
	}
	result := s.result(rows, at)
	if s.Graphs() {
		name := term.Make(term.Blank, s.scope+"e"+strconv.Itoa(s.Evaluations))
		stamp := term.Triple{Subject: name, Predicate: term.GeneratedAtTime, Object: term.Make(term.DateTime, at.Time.String())}
		s.element.Name, s.element.About = name, append(s.element.About[:0], stamp)
	} else {
		s.table.Time, s.table.Partial = framing.Format(at.Time, s.network.unit), at.Partial
	}
	if s.derived != nil {
		s.derived.Append(at.Time, &s.element)
	}
	return s.send(&result)
}

func (s *Statement) answerOnce(now timestamp.Instant) error {
	s.Evaluations++
	result := s.result(s.answer(now), slide.Evaluation{Time: now})
	return s.send(&result)
}

func (s *Statement) send(result *Result) error {
	if s.Output == nil {
		return nil
	}
	return s.Output(result)
}

// result turns IDs back into terms.
func (s *Statement) result(rows *store.Rows, at slide.Evaluation) Result {
	dict := s.network.dict
	s.Emitted += rows.Len
	switch {
	case s.Graphs():
		s.element.Graph = s.element.Graph[:0]
		for i := range rows.Len {
			s.element.Graph = append(s.element.Graph, dict.KeysOf(store.Triple(rows.Row(i))))
		}
		return Result{Time: at.Time, Partial: at.Partial, Element: &s.element}
	case s.table.Ask:
		s.table.Boolean = dict.Key(rows.Cells[0]).Value() == "true"
	default:
		s.table.Rows, s.table.Cells = rows.Len, s.table.Cells[:0]
		for _, id := range rows.Cells {
			s.table.Cells = append(s.table.Cells, dict.Key(id))
		}
	}
	return Result{Time: at.Time, Partial: at.Partial, Table: &s.table}
}
