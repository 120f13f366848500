package service

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/stored"
)

// MaxText limits a program, so that it fits in the catalog.
const MaxText = 256 << 10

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
		return false, refuse(Malformed, "ask for less, or have the operator raise --state-budget", "the budget passes the server's limit of %s", limit.ShowSize(s.Budget))
	}
	if err := checkEffort(r.Name, r.Text, nil); err != nil {
		return false, refuseAs(Malformed, err)
	}
	o, err := outlineOf(r.Name, r.Text)
	if err != nil {
		return false, refuseAs(Malformed, err)
	}
	if err := s.admin.Take(ctx); err != nil {
		return false, err
	}
	defer s.admin.Give()
	if q, _ := s.freshQuery(ctx, r.Name); q != nil { // whether it is paused decides what the same text does
		asking, cancel := context.WithTimeout(ctx, patience)
		askAll(asking, q.currentTasks(), inquiry{})
		cancel()
	}
	g := &registering{Service: s, Registration: r, outline: o, newID: journal.NewID()}
	err = s.amend(ctx, func() (string, record, error) { return g.decide(ctx) })
	if q, _ := s.query(r.Name); q != nil && q.results.ID() == g.newID {
		created = true
	} else if _, refused := errors.AsType[*Refusal](err); err == nil || refused || errors.Is(err, journal.ErrFull) || errors.Is(err, journal.ErrNoPeers) {
		for _, id := range g.newLogs {
			_ = s.store.Delete(id) // at worst an empty log stays
		}
	}
	if err == nil && g.generation > 0 {
		s.Log.Info("query registered", "query", r.Name, "generation", g.generation)
	}
	return created, err
}

// registering is a registration under way.
type registering struct {
	*Service
	Registration
	outline *outline
	// newID and newLogs are for a query that is new.
	newID      string
	newLogs    []string
	generation int64
}

func (g *registering) decide(ctx context.Context) (key string, value record, err error) {
	q, err := g.admit(g.Name, g.outline)
	if err == nil {
		err = g.refreshFor(ctx, g.outline, q)
	}
	if err != nil {
		return "", nil, err
	}
	var def stored.Query
	id, d, same, paused := g.newID, g.divide(g.Name, g.Text, g.outline), false, false
	if q != nil {
		g.mu.Lock()
		id, def, paused = q.results.ID(), q.def, q.standing().State == Paused
		same = g.Text == def.Text && !g.CurrentStatic && d.fits(&def)
		read := []map[string]stored.Place{q.standing().Progress.Inputs}
		if last := q.results.Latest().Head; last.Generation == def.Generation { // its task may not have started, and found that out
			read = append(read, taken(last))
		}
		for _, places := range read {
			for name, place := range places {
				same = same && !g.lost(name, place)
			}
		}
		g.mu.Unlock()
	} else if g.newLogs = append(g.newLogs, queryLogs(id, d.Count)...); g.store.Room(0) != nil {
		return "", nil, journal.ErrFull
	}
	if same && g.Budget == def.Budget && !paused {
		return "", nil, nil
	}
	if def.Budget, def.Attempt = g.Budget, def.Attempt+1; !same {
		if err = g.nextGeneration(&def, g.Registration, g.outline); err == nil {
			err = g.place(ctx, id, &def, d)
		}
	}
	g.generation = def.Generation
	return queryWord + "." + id, &def, err
}

// admit returns the query of a name, if there is one, or why a program cannot have that name.
func (s *Service) admit(name string, o *outline) (*query, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ready() {
		return nil, errStopping
	}
	if s.queries[name] == nil && len(s.queries) >= maxQueries {
		return nil, refuse(Conflict, "delete some, or put several statements in one", "the server has %d queries, which is the limit", maxQueries)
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

// lost reports whether the stream that a place is in has been deleted. The caller holds mu.
func (s *Service) lost(name string, place stored.Place) bool {
	from := s.source(name)
	return place.Log != "" && (from == nil || from.ID() != place.Log)
}

// refreshFor brings up to date the logs that a new generation depends on. The query may be nil.
func (s *Service) refreshFor(ctx context.Context, o *outline, q *query) error {
	logs := append(s.logsOf(slices.Collect(maps.Keys(o.inputs))...)(), s.static.log)
	if q != nil {
		logs = append(logs, q.results)
	}
	return forEach(logs, func(log followed) error { return log.Refresh(ctx) })
}

// nextGeneration gives a definition a new text, and says where that starts.
func (s *Service) nextGeneration(def *stored.Query, r Registration, o *outline) (err error) {
	claims := def.Claims
	def.Name, def.Text, def.Generation, def.Claims = r.Name, r.Text, def.Generation+1, map[string]int64{}
	def.Start, def.Ends = stored.Progress{Inputs: map[string]stored.Place{}, Static: s.static.log.Last()}, map[string]stored.Place{}
	def.Pending = def.Generation > 1
	floors := map[source]uint64{}
	s.mu.Lock()
	for name := range o.outputs {
		if def.Claims[name] = claims[name]; def.Claims[name] == 0 {
			def.Claims[name] = s.nextClaim(name)
		}
	}
	for name := range o.inputs {
		var start, end stored.Place
		if from := s.source(name); from != nil {
			start, end = placeIn(from, from.Floor()), placeIn(from, from.Last())
			floors[from] = start.Seq
		}
		if def.Start.Inputs[name], def.Ends[name] = start, end; r.FromNow {
			def.Start.Inputs[name] = end
		}
	}
	s.mu.Unlock()
	if !r.FromNow && !r.CurrentStatic {
		def.Start.Static, err = s.static.versionAt(s.life, floors)
	}
	return err
}

// nextClaim returns one on a stream's name that is later than all there are. The caller holds mu.
func (s *Service) nextClaim(name string) (claim int64) {
	for _, q := range s.queries {
		claim = max(claim, q.def.Claims[name])
	}
	return claim + 1
}

func placeIn(from source, seq uint64) stored.Place {
	return stored.Place{Log: from.ID(), Seq: seq, Stepped: from.nature().stepped}
}
