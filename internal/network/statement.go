package network

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/answer"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A Statement is one query of a running program.
type Statement struct {
	plan.Query
	Product
	// Match is set if the statement is the pattern of a pipeline's MATCH, which is evaluated for each element.
	Match bool
	// Evaluations counts them, and Withheld the partial ones that were left out.
	Evaluations, Withheld int

	network  *Network
	scope    string
	answerer *answer.Answerer
	cohort   *cohort
	probes   []*probe
	unbound  []plan.Unbound
	waiting  waitingList // of the patterns outside WINDOW
	// unstreamed has those of them that no window of FROM STREAM has matched.
	unstreamed waitingList
	shape      *row.Shape
	places     box.Queue[diag.Pos] // of the elements that MATCH has yet to see

	// channel is set if the statement is divided.
	channel *channel

	// additions wait for the first evaluation that is to see them.
	additions []addition
	// removalsSeen counts the removals of static data that came before its latest evaluation.
	removalsSeen int

	table   results.Table
	element syntax.Element
}

func (n *Network) newStatement(q plan.Query, scope string) (*Statement, error) {
	c := n.cohortFor(q.Windows)
	options := answer.Options{Scope: scope, Snapshot: n.options.Snapshot, Windows: c.shared, Follows: len(c.statements) > 0, Profile: n.profile, Unsaved: n.options.Unsaved}
	if n.division != nil && n.division.queries[q.Query] != nil {
		options.Division, options.Role = n.division.queries[q.Query], incremental.Role{Part: n.options.Role.Part, Parts: n.division.count}
	}
	answerer, err := answer.New(q, n.dict, options)
	if err != nil {
		return nil, err
	}
	s := &Statement{Query: q, network: n, scope: scope, answerer: answerer, cohort: c, unbound: q.Unbound()}
	c.statements = append(c.statements, s)
	s.Product = Product{Name: q.Name, Pos: q.Pos, graphs: q.Form == sparql.Construct || q.Form == sparql.Describe, frontier: s.resultsFrontier}
	s.stepped = slices.ContainsFunc(q.Windows, func(w *sparql.Window) bool { return slide.SpecOf(w.Spec).Stepped() })
	s.shape = row.NewShape(q.Vars...)
	if !n.leavesToParts(q.Query) {
		s.watch()
	}
	s.table = results.Table{Stream: q.Name, Vars: q.Vars, Ask: q.Form == sparql.Ask}
	if s.table.Ask {
		s.table.Vars = nil
	}
	n.static.attach(s, n.dict)
	return s, nil
}

// outside returns where the changes to what lies outside WINDOW go.
func (s *Statement) outside() store.Feed {
	return append(store.Tee{&s.waiting}, s.answerer.Source(0)...)
}

func (s *Statement) evaluate(at slide.Evaluation) error {
	if s.applyAdditions(at.Time); s.channel != nil && s.network.sender != nil {
		return s.share(at)
	}
	rows := s.answer(at.Time)
	if at.Partial && s.network.options.StopAtEnd {
		s.Withheld++
		return nil
	}
	return s.emit(rows, at)
}

func (s *Statement) answer(now timestamp.Instant) *store.Rows {
	s.removalsSeen = s.network.static.removed()
	return s.answerer.Evaluate(now)
}

func (s *Statement) emit(rows *store.Rows, at slide.Evaluation) error {
	if s.Evaluations++; s.flow != nil {
		if err := s.pass(rows, at); err != nil {
			return err
		}
	}
	if rows.Len == 0 || s.Match {
		return nil
	}
	result := s.result(rows, at)
	if result.Unit = s.network.unitOf(s.origins); s.Graphs() {
		name := term.Make(term.Blank, s.scope+"e"+strconv.Itoa(s.Evaluations))
		stamp := term.Triple{Subject: name, Predicate: term.GeneratedAtTime, Object: term.Make(term.DateTime, at.Time.String())}
		s.element.Name, s.element.About = name, append(s.element.About[:0], stamp)
	} else {
		s.table.Time, s.table.Partial = framing.Format(at.Time, result.Unit), at.Partial
	}
	if s.derived != nil {
		s.derived.Append(at.Time, &s.element)
	}
	return s.send(&result)
}

// pass gives an answer to the pipelines that read it.
func (s *Statement) pass(rows *store.Rows, at slide.Evaluation) error {
	stamp := row.Stamp{Time: at.Time, Unit: s.network.unitOf(s.origins), Partial: at.Partial && !s.Match}
	if s.places.Len() > 0 {
		pos := s.places.Pop()
		if pos == elsewhere {
			return nil
		}
		stamp.Input, stamp.Line, stamp.Column = s.origins[0].input.number, int32(pos.Line), int32(pos.Column)
	}
	for i := range rows.Len {
		cells := make([]xsd.Value, rows.Width)
		for column, id := range rows.Row(i) {
			cells[column] = s.network.dict.Value(id)
		}
		if err := s.flow.Emit(at.Time, row.Row{Shape: s.shape, Cells: cells, Stamp: stamp}); err != nil {
			return err
		}
	}
	return nil
}

// progress tells the statements that read this one how far it has come.
func (s *Statement) progress(p slide.Progress) error {
	switch {
	case s.channel != nil && s.network.sender != nil:
		return s.shareProgress(p)
	case s.derived != nil:
		s.derived.Progress = p
		return nil
	case p.Frontier == timestamp.Max:
		return s.flow.End(p.Filled)
	default:
		return s.flow.Advance(p.Frontier)
	}
}

func (s *Statement) resultsFrontier() timestamp.Instant {
	switch {
	case s.channel != nil && s.network.gatherer != nil:
		return s.channel.progress.Frontier
	case s.cohort.schedule != nil:
		return s.cohort.schedule.Progress().Frontier
	case s.Evaluations > 0:
		return timestamp.Max
	default:
		return timestamp.Min
	}
}

func (s *Statement) answerOnce(now timestamp.Instant) error {
	s.Evaluations++
	result := s.result(s.answer(now), slide.Evaluation{Time: now})
	return s.send(&result)
}

// result turns IDs back into terms.
func (s *Statement) result(rows *store.Rows, at slide.Evaluation) Result {
	dict := s.network.dict
	dict.Meter.Reserve(int64(max(0, len(rows.Cells)-cap(s.table.Cells)-3*cap(s.element.Graph))), 16)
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
