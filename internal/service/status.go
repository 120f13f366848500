package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/timestamp"
)

// A QueryStatus describes a query.
type QueryStatus struct {
	// ID tells it from an earlier query of the same name.
	Name, ID string
	State    State
	// Reason says why it is paused, or does not read what there is.
	Reason     *diag.Error
	Generation int64
	// Results is the latest ID, and Latest the latest time of a result.
	Results uint64
	Latest  timestamp.Instant
	// Lag counts the messages of its streams' logs that it has yet to read, and Skipped what it has been unable to use.
	Lag           uint64
	Skipped       int64
	Bytes, Budget int64
	Subscribers   int
	Reads, Makes  []string
	// Worker is the one that makes the results, if there are several. Parts is empty unless the query is divided.
	Worker string
	Parts  []PartStatus
}

// A PartStatus describes the task that reads one partition.
type PartStatus struct {
	Worker string
	State  State
	Lag    uint64
	Bytes  int64
}

// Queries describes all, in the order of their names.
func (s *Service) Queries() (all []QueryStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range sorted(s.queries) {
		all = append(all, q.status())
	}
	return all
}

// standing returns that of all the tasks together, with the progress of one that reads the streams. The caller holds the service's mutex.
func (q *query) standing() standing {
	all := q.tasks[0].standing()
	for _, t := range q.tasks[1:] {
		part := t.standing()
		if all.State != Paused && part.State != Running {
			all.State, all.Reason = part.State, cmp.Or(part.Reason, all.Reason)
		}
		all.Reason, all.Progress = cmp.Or(all.Reason, part.Reason), part.Progress
		all.Newest, all.Bytes, all.Skipped = max(all.Newest, part.Newest), all.Bytes+part.Bytes, all.Skipped+part.Skipped
	}
	return all
}

// lag returns how far a task is behind in an input. The caller holds the service's mutex.
func (t *task) lag(name string) uint64 {
	if from, place := t.source(name), t.standing().Progress.Inputs[name]; from != nil && (place.Log == "" || place.Log == from.ID()) {
		return from.Last() - min(place.Seq, from.Last())
	}
	return 0
}

func (t *task) totalLag() (lag uint64) {
	for name := range t.origin().Inputs {
		lag += t.lag(name)
	}
	return lag
}

// status is called with the service's mutex held.
func (q *query) status() QueryStatus {
	last, stand := q.results.Latest(), q.standing()
	status := QueryStatus{
		Name: q.name, ID: q.results.ID(), State: stand.State, Reason: stand.Reason, Generation: q.def.Generation, Results: last.Head.Count, Latest: timestamp.Min,
		Skipped: stand.Skipped, Bytes: stand.Bytes, Budget: q.service.budgetOf(q.def), Subscribers: q.subscribed(), Worker: stand.Worker,
		Reads: slices.Sorted(maps.Keys(q.outline.inputs)), Makes: slices.Sorted(maps.Keys(q.outline.outputs)),
	}
	if last.Seq > 0 {
		status.Latest = last.Head.Latest
	}
	for _, t := range q.tasks[1:] {
		part := t.standing()
		status.Parts = append(status.Parts, PartStatus{part.Worker, part.State, t.totalLag(), part.Bytes})
		status.Lag = max(status.Lag, t.totalLag())
	}
	status.Lag += q.tasks[0].totalLag()
	return status
}

// A QueryDetail is all that can be said of a query. Most of the inspection is left out if it is paused, or is too busy to ask.
type QueryDetail struct {
	QueryStatus
	Text, Plan string
	// After is the time of the last result of the text that this one has replaced.
	After timestamp.Instant
	// Division says what the parts do, and Undivided why there are none.
	Division  string
	Undivided *diag.Error
	Inspection
}

// Query describes one, after it has had a moment to catch up.
func (s *Service) Query(ctx context.Context, name string) (*QueryDetail, error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	settling, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	s.settle(settling, q)
	asking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var found []Inspection
	replies := askAll(asking, q.currentTasks(), inquiry{Inspect: true})
	for _, r := range replies {
		if r.Called {
			found = append(found, r.Inspection)
		}
	}
	d := &QueryDetail{}
	if len(found) == len(replies) {
		d.Inspection = combine(found)
	}
	s.describeQuery(q, d)
	s.describeDivision(q, d)
	return d, nil
}

func (s *Service) describeQuery(q *query, d *QueryDetail) {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings, inspected := slices.Clone(q.outline.doubts), d.Inputs
	d.QueryStatus, d.Text, d.Plan, d.Inputs = q.status(), q.def.Text, q.outline.plan, nil
	if d.After = timestamp.Min; len(q.def.Marks) > 0 && !q.def.Pending {
		d.After = q.def.Marks[anyOutput].Latest
	}
	for _, name := range d.Reads {
		in := InputStatus{Stream: name, Frontier: timestamp.Min}
		if at := slices.IndexFunc(inspected, func(status InputStatus) bool { return status.Stream == name }); at >= 0 {
			in = inspected[at]
		}
		for _, t := range readers(q.tasks) {
			in.Lag = max(in.Lag, t.lag(name))
		}
		if in.Exists = s.source(name) != nil; !in.Exists && s.near(name) != "" {
			warnings = append(warnings, &diag.Error{
				Cause:  fmt.Sprintf("there is no stream %s yet, but there is %s", diag.Quote(name), diag.Quote(s.near(name))),
				Remedy: "a stream has one name: its IRI, percent-encoded in a URL, or a word that a query writes as <word>",
			})
		}
		d.Inputs = append(d.Inputs, in)
	}
	for _, name := range d.Makes {
		if from := s.source(name); from != nil && from.ID() != q.results.ID() {
			warnings = append(warnings, &diag.Error{
				Cause: "another stream already has the name " + diag.Quote(name) + ", so queries cannot read this output", Remedy: "if any is to, give it a name of its own",
			})
		}
	}
	d.Warnings = append(warnings, d.Warnings...)
}

func (s *Service) describeDivision(q *query, d *QueryDetail) {
	def, o := q.definition()
	now := s.divide(def.Name, def.Text, o)
	changed := &diag.Error{Cause: "the partitions of its streams have changed since it was registered", Remedy: "PUT it again, which rebuilds it from the log"}
	switch {
	case now.fits(&def):
		d.Division, d.Undivided = now.Summary, now.Reason
	case def.Parts == 0:
		d.Undivided = changed
	default:
		d.Division, d.Warnings = divideBy(def.Name, def.Text, def.Layouts).Summary, append(d.Warnings, changed)
	}
}

// near returns a stream whose name ends as another does. The caller holds mu.
func (s *Service) near(name string) string {
	for _, other := range s.streamNames() {
		if network.LastSegment(other) == network.LastSegment(name) {
			return other
		}
	}
	return ""
}
