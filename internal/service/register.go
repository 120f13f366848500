package service

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// MaxText limits a program, so that it fits in the catalog.
const MaxText = 256 << 10

// An outline is what can be known of a program without running it.
type outline struct {
	inputs  map[string]stored.Kind
	outputs map[string]nature
	plan    string
	doubts  []*diag.Error
	// records has the inputs of that kind in a network that never runs, which can tell their times.
	records map[string]*network.Input
	// printed names the outputs that subscribers get.
	printed []string
}

func compile(name, text string, options network.Options) (*network.Network, error) {
	program, err := sparql.Parse(name, text, "")
	if err != nil {
		return nil, err
	}
	options.StateLimit = math.MaxInt64 // the budget stands for it
	n, err := network.New(program, options)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(n.Statements, func(s *network.Statement) bool { return len(s.Windows) == 0 }); at >= 0 {
		return nil, &diag.Error{
			File: name, Pos: n.Statements[at].Pos, Cause: "this query declares no window, so it has no time at which to run",
			Remedy: "add FROM NAMED WINDOW :w ON :stream [RANGE PT10S STEP PT10S] and match it with WINDOW :w { }, or answer it once at /sparql",
		}
	}
	for _, in := range n.Inputs {
		in.Arrival = true
	}
	return n, n.CheckTimes()
}

func outlineOf(name, text string) (*outline, error) {
	n, err := compile(name, text, network.Options{})
	if err != nil {
		return nil, err
	}
	o := &outline{map[string]stored.Kind{}, map[string]nature{}, n.Explain(), n.Doubts(), map[string]*network.Input{}, nil}
	for _, in := range n.Inputs {
		if o.inputs[in.Stream] = kindOf(in.Records == nil); in.Records != nil {
			o.records[in.Stream] = in
		}
	}
	for _, p := range n.Products {
		if !p.Read() {
			o.printed = append(o.printed, p.Name)
		}
		if p.Name != "" && !slices.ContainsFunc(n.Statements, func(s *network.Statement) bool { return &s.Product == p && s.Form == sparql.Ask }) {
			o.outputs[p.Name] = nature{kindOf(p.Graphs()), p.Stepped()}
		}
	}
	return o, nil
}

func kindOf(graphs bool) stored.Kind {
	if graphs {
		return stored.Elements
	}
	return stored.Records
}

// A Registration is a program, and how to start it.
type Registration struct {
	Name, Text string
	// FromNow starts it after what its streams now hold. CurrentStatic joins even that with the static data as it now is.
	FromNow, CurrentStatic bool
	// Budget is for its state, in bytes. 0 stands for the most allowed.
	Budget int64
}

// Register starts a query, or replaces the one of its name, and reports whether it is new.
// The text that it already has changes only the budget, and resumes it if it is paused.
func (s *Service) Register(ctx context.Context, r Registration) (created bool, err error) {
	if err := CheckName(r.Name); err != nil {
		return false, err
	}
	if r.Budget > s.Budget {
		return false, refuse(Malformed, "ask for less, or have the operator raise --state-budget", "the budget passes the server's limit of %s", setting.ShowSize(s.Budget))
	}
	if err := checkEffort(r.Name, r.Text, nil); err != nil {
		return false, refuseAs(Malformed, err)
	}
	o, err := outlineOf(r.Name, r.Text)
	if err != nil {
		return false, refuseAs(Malformed, err)
	}
	if err := s.admin.take(ctx); err != nil {
		return false, err
	}
	defer s.admin.give()
	q, err := s.admit(r.Name, o)
	if created = q == nil; err == nil && created {
		if err = s.store.Room(0); err == nil {
			q, err = s.openQuery(s.life, journal.NewID(), r.Name)
		}
	}
	if err != nil {
		return false, err
	}
	same := !created && r.Text == q.def.Text && !r.CurrentStatic && !s.lost(q)
	if same && r.Budget == q.def.Budget && q.standing().state != Paused {
		return false, nil
	}
	q.stop()
	def := q.def
	if def.Budget = r.Budget; !same {
		err = s.nextGeneration(&def, q, r, o)
	}
	if err == nil {
		err = s.put(queryWord, q.results.ID(), &def)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		q.def, q.outline, s.queries[r.Name] = def, o, q
		s.index()
		s.Log.Info("query registered", "query", r.Name, "generation", def.Generation)
	}
	if err == nil || !created {
		q.start()
	}
	return created, err
}

// admit returns the query of a name, if there is one, or why a program cannot have that name.
func (s *Service) admit(name string, o *outline) (*query, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.Ready() {
		return nil, errStopping
	}
	if s.queries[name] == nil && len(s.queries) >= MaxQueries {
		return nil, refuse(Conflict, "delete some, or put several statements in one", "the server has %d queries, which is the limit", MaxQueries)
	}
	for _, stream := range slices.Sorted(maps.Keys(o.inputs)) {
		if from := s.source(stream); from != nil {
			if err := checkKind(stream, from.nature().kind, o.inputs[stream]); err != nil {
				return nil, refuseAs(Conflict, err)
			}
		}
		if s.feeds(o, name, stream, map[string]bool{}) {
			return nil, refuse(Conflict, "give the results another name; queries may not form a cycle", "stream %s would depend on itself, by way of another query", diag.Quote(stream))
		}
	}
	return s.queries[name], nil
}

// feeds reports whether a program's outputs could reach a stream, through the queries other than the one it replaces.
// A posted stream of the same name does not break a cycle, since it may be deleted.
func (s *Service) feeds(o *outline, replaced, stream string, seen map[string]bool) bool {
	if seen[stream] {
		return false
	}
	seen[stream] = true
	_, reaches := o.outputs[stream]
	for name, q := range s.queries {
		if _, makes := q.outline.outputs[stream]; makes && name != replaced {
			for input := range q.outline.inputs {
				reaches = reaches || s.feeds(o, replaced, input, seen)
			}
		}
	}
	return reaches
}

func checkKind(stream string, has, read stored.Kind) error {
	switch has {
	case stored.Undecided, read:
		return nil
	case stored.Records:
		return &diag.Error{Cause: "stream " + diag.Quote(stream) + " has records, but the query reads it as RDF", Remedy: "read it with a plain FROM, and make RDF with CONSTRUCT"}
	default:
		return &diag.Error{Cause: "stream " + diag.Quote(stream) + " has RDF, but the query reads it as records", Remedy: "make rows of its elements with FROM … MATCH { pattern }"}
	}
}

// lost reports whether a stream that a query has read has been deleted.
func (s *Service) lost(q *query) bool {
	progress := q.standing().progress
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, place := range progress.Inputs {
		if from := s.source(name); place.Log != "" && (from == nil || from.ID() != place.Log) {
			return true
		}
	}
	return false
}

// nextGeneration gives a definition a new text, and says where that starts and what it takes over. The query must be stopped.
func (s *Service) nextGeneration(def *stored.Query, q *query, r Registration, o *outline) (err error) {
	old, last := *def, q.results.Latest()
	def.Name, def.Text, def.Generation, def.Claims = r.Name, r.Text, def.Generation+1, map[string]int64{}
	for name := range o.outputs {
		if def.Claims[name] = old.Claims[name]; def.Claims[name] == 0 {
			def.Claims[name] = time.Now().UnixNano()
		}
	}
	def.Start, def.Handover = stored.Progress{Inputs: map[string]stored.Place{}}, stored.Progress{Inputs: map[string]stored.Place{}}
	floors, anew := map[source]uint64{}, last.Seq == 0
	s.cut.RLock()
	s.mu.Lock()
	def.Start.Static = s.static.log.Last()
	for name := range o.inputs {
		var start, end stored.Place
		if from := s.source(name); from != nil {
			start, end = placeIn(from, from.Floor()), placeIn(from, from.Last())
			floors[from] = start.Seq
		}
		if def.Start.Inputs[name] = start; r.FromNow {
			def.Start.Inputs[name] = end
		}
		def.Handover.Inputs[name] = handover(name, end, old.Handover, last.Head)
		read := last.Head.Progress.Inputs[name].Log
		anew = anew || read != "" && read != end.Log // the times of a stream that has been deleted say nothing of the new one
	}
	if def.Marks = s.spoken(q, last.Head); anew {
		def.Marks, def.Handover = nil, stored.Progress{}
	}
	s.mu.Unlock()
	s.cut.RUnlock()
	if !r.FromNow && !r.CurrentStatic {
		def.Start.Static, err = s.static.versionAt(s.life, floors)
	}
	return err
}

// spoken returns the time through which each output of a query has had its say. The caller holds mu.
func (s *Service) spoken(q *query, last stored.Commit) map[string]stored.Mark {
	marks := map[string]stored.Mark{anyOutput: {Latest: last.Latest, Frontier: timestamp.Min}}
	for key, mark := range last.Marks {
		through := max(mark.Latest, mark.Frontier.Add(-1))
		if s.makers[key] != q || len(s.readers[key]) == 0 { // or else the frontier has been promised to a reader
			through = min(through, last.Latest)
		}
		marks[key] = stored.Mark{Latest: through, Frontier: timestamp.Min}
	}
	return marks
}

// anyOutput has the mark for the outputs that the generation before did not have.
const anyOutput = "."

func placeIn(from source, seq uint64) stored.Place {
	return stored.Place{Log: from.ID(), Seq: seq, Stepped: from.nature().stepped}
}

// handover returns how far the generations so far have emitted the results of an input. If they did not read it, that is its end.
func handover(name string, end stored.Place, earlier stored.Progress, last stored.Commit) stored.Place {
	place, read := last.Progress.Inputs[name]
	if !read {
		return end
	}
	if name == last.Next {
		place.Seq++
	}
	if before := earlier.Inputs[name]; before.Log == end.Log {
		place.Seq = max(place.Seq, before.Seq)
	}
	return place
}
