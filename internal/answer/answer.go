// Package answer turns the changes to a query's sources into what the query
// emits: it picks an evaluator, applies the query's form, and takes the
// differences that ISTREAM and DSTREAM ask for.
package answer

import (
	"slices"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/snapshot"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// An Answerer evaluates one query again and again.
type Answerer struct {
	// Reads says what it needs of each source.
	Reads []plan.Reads
	// Plan and Observed are nil with the snapshot evaluator.
	Plan     *plan.Top
	Observed *incremental.Observations
	// Settle makes the operators let go of the terms that have left the sources, as an evaluation would. It changes no answer.
	Settle func()
	// Seal promises that source 0 will not change again.
	Seal func()
	// Inlets is set in the last stage of a division, and takes what the parts give by [Answerer.Share].
	Inlets *incremental.Inlets

	query    plan.Query
	dict     *store.Dict
	context  *expr.Context
	sources  []store.Tee
	shapes   []*shape // of the template
	minted   int      // by the template
	previous memory   // nil for RSTREAM
	part     *incremental.Part

	// Each evaluation calls just one of these: the whole answer in order, or its change.
	rows    func() *store.Rows
	changes func() *store.Bag
	// emit returns the rows of SELECT, the triples of CONSTRUCT and DESCRIBE, or the value of ASK as one cell.
	emit func() *store.Rows
}

// Options are the choices that leave the answers the same.
type Options struct {
	// Scope, of ASCII letters and digits, keeps the blank nodes that the query mints apart from all others.
	Scope string
	// Snapshot evaluates everything afresh each time, which is slow and is the definition.
	Snapshot bool
	// Windows, if set, are shared with the answerers whose windows change exactly as this
	// one's do. Follows is set for all of them but one, whose sources feed what they share.
	Windows *incremental.Windows
	Follows bool
	// Unsaved promises that [Answerer.State] will not be called.
	Unsaved bool
	// Profile, if set, measures the operators.
	Profile *incremental.Profile
	// Division, if set, is the query's, and Role says which stage of it this is. It rules out Snapshot.
	Division *plan.Division
	Role     incremental.Role
}

// New compiles a query.
func New(q plan.Query, dict *store.Dict, options Options) (*Answerer, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	a := &Answerer{Reads: q.Reads(q.Body), query: q, dict: dict, context: &expr.Context{Dict: dict, Scope: options.Scope}, Seal: func() {}}
	if options.Division != nil && options.Role.Part != incremental.Last {
		return a, a.compilePart(options)
	}
	differences := q.Operator != sparql.RStream
	ordered := q.Form == sparql.Select && len(plan.ModifiersOf(q.Body).Keys) > 0
	byChange := q.Form == sparql.Ask || differences && !ordered && q.Form != sparql.Describe
	if err := a.compile(options, byChange); err != nil {
		return nil, err
	}
	switch {
	case q.Form == sparql.Ask:
		a.emit = a.ask()
	case q.Form == sparql.Construct:
		a.emit = a.construct(options.Scope)
	case q.Form == sparql.Describe:
		a.emit = a.differences(3, a.describe())
	case byChange:
		a.emit = a.changed(options.Unsaved)
	default:
		a.emit = a.differences(len(q.Vars), a.rows)
	}
	return a, nil
}

func (a *Answerer) compile(options Options, byChange bool) error {
	if options.Snapshot {
		return a.compileSnapshot()
	}
	if options.Division == nil {
		a.Plan = plan.Build(a.query)
	} else {
		a.Plan, a.Inlets = options.Division.Last, incremental.NewInlets(options.Division)
	}
	shared := incremental.Options{Windows: options.Windows, Profile: options.Profile, Role: options.Role, Inlets: a.Inlets}
	var source func(int) store.Feed
	if byChange {
		e, err := incremental.NewChanges(a.query, a.Plan, a.context, shared)
		if err != nil {
			return err
		}
		source, a.changes, a.Observed, a.Settle, a.Seal = e.Source, e.Evaluate, &e.Observations, e.Settle, e.Seal
	} else {
		e, err := incremental.NewAnswers(a.query, a.Plan, a.context, shared)
		if err != nil {
			return err
		}
		source, a.rows, a.Observed, a.Settle, a.Seal = e.Source, e.Evaluate, &e.Observations, e.Settle, e.Seal
	}
	a.connect(source, options.Follows)
	return nil
}

func (a *Answerer) compilePart(options Options) (err error) {
	shared := incremental.Options{Windows: options.Windows, Profile: options.Profile, Role: options.Role}
	a.part, err = incremental.NewPart(a.query, options.Division, a.context, shared)
	a.Observed, a.Settle = &a.part.Observations, a.part.Settle
	a.connect(a.part.Source, options.Follows)
	return err
}

func (a *Answerer) connect(source func(int) store.Feed, follows bool) {
	a.sources = make([]store.Tee, len(a.Reads))
	for i := range a.sources {
		if i == 0 || !follows {
			a.sources[i] = store.Tee{source(i)}
		}
	}
}

func (a *Answerer) compileSnapshot() error {
	e, err := snapshot.New(a.query, a.query.Body, a.query.Vars, a.context, nil)
	if err != nil {
		return err
	}
	rows := &store.Rows{Width: len(a.query.Vars)}
	a.rows = func() *store.Rows {
		rows.Clear()
		e.Evaluate(func(row []store.ID) { rows.Append(row, 1) })
		return rows
	}
	a.changes, a.Settle = newHistory(a.dict, rows.Width, a.rows).step, func() {}
	a.dict.Meter.Track(rows.Bytes)
	for i := range a.Reads {
		a.sources = append(a.sources, store.Tee{e.Source(i)})
	}
	return nil
}

// Source returns where the changes to a source go. Sources are numbered as in package plan.
func (a *Answerer) Source(source int) store.Tee { return a.sources[source] }

// Evaluate returns what the query emits now: the rows of SELECT, the triples of
// CONSTRUCT or DESCRIBE, or for ASK at most one row with a boolean. They are
// valid until a source changes or the dictionary is swept.
func (a *Answerer) Evaluate(now timestamp.Instant) *store.Rows {
	a.setNow(now)
	return a.emit()
}

// Share takes the place of [Answerer.Evaluate] in a part of a division. See [incremental.Part.Evaluate].
func (a *Answerer) Share(now timestamp.Instant) (change []byte, size int64) {
	if a.part.Timed {
		a.setNow(now)
	}
	return a.part.Evaluate()
}

func (a *Answerer) setNow(now timestamp.Instant) {
	a.context.Now = xsd.Parse(term.Make(term.DateTime, now.String()))
}

// sign is the sign of the changes that the query emits.
func (a *Answerer) sign() int64 {
	if a.query.Operator == sparql.DStream {
		return -1
	}
	return 1
}

// sorted returns the places of a bag's rows in the total order of terms.
func (a *Answerer) sorted(bag *store.Bag, keep func(store.Place) bool) []store.Place {
	var places []store.Place
	for at := range bag.Places() {
		if a.dict.Meter.Tick(); keep(at) {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, func(x, y store.Place) int { return a.dict.CompareRows(bag.Row(x), bag.Row(y)) })
	return places
}

// changed is ISTREAM or DSTREAM of an unordered SELECT.
func (a *Answerer) changed(unsaved bool) func() *store.Rows {
	out, given := &store.Rows{Width: len(a.query.Vars)}, a.newLedger().given
	a.dict.Meter.Track(out.Bytes)
	return func() *store.Rows {
		changes := a.changes()
		if !unsaved {
			for row, weight := range changes.All() {
				a.dict.Meter.Tick()
				given.Add(row, weight)
			}
		}
		out.Clear()
		for _, at := range a.sorted(changes, func(at store.Place) bool { return changes.Count(at)*a.sign() > 0 }) {
			a.dict.Expand(out, changes.Row(at), changes.Count(at)*a.sign())
		}
		return out
	}
}

// ask emits the answer at each evaluation under RSTREAM. When the answer
// changes, ISTREAM emits the new one and DSTREAM the old.
func (a *Answerer) ask() func() *store.Rows {
	truth := map[bool]store.ID{true: a.dict.Constant(term.Make(term.Boolean, "true")), false: a.dict.Constant(term.Make(term.Boolean, "false"))}
	out := &store.Rows{Width: 1, Len: 1, Cells: make([]store.ID, 1)}
	var solutions int64
	return a.differences(1, func() *store.Rows {
		for _, weight := range a.changes().All() {
			solutions += weight
		}
		out.Cells[0] = truth[solutions > 0]
		return out
	})
}
