package service

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/timestamp"
)

// committer is the part of a run that takes its results to the log.
type committer struct {
	pen     *journal.Pen[stored.Commit, *committed]
	outputs []*output
	// replay is the last commit, until the run has come as far again.
	replay *stored.Commit

	// reading names the input of the step under way, which has emitted so many results as begun says.
	// The first skip of them are already in the log. rebuilding is set if an earlier generation had taken this step.
	reading     string
	begun, skip int64
	rebuilding  bool

	pending []stored.Result
	size    int
	count   uint64
	latest  timestamp.Instant
	// static is that of the last commit, and passed what its progress had.
	static, passed uint64
}

// An output is one product of the program.
type output struct {
	*network.Product
	key  string
	mark stored.Mark
	// told is the frontier in the last commit.
	told timestamp.Instant
	// covered is the time through which earlier generations have spoken. once is set if it emits at most once for a time.
	covered timestamp.Instant
	once    bool
}

// commitSize is how many bytes of results may wait for the end of their step.
const commitSize = 1 << 20

func (r *run) connectOutputs() {
	last := r.pen.Before
	if r.passed, r.net.Busy = r.def.Start.Static, r.ctx.Err; r.replay != nil {
		r.passed = r.replay.Progress.Static
	}
	if r.part != network.Last {
		r.net.Share = r.share
		return
	}
	if r.count, r.static, r.latest = last.Head.Count, last.Head.Static, timestamp.Min; r.replay != nil || len(r.def.Marks) > 0 {
		r.latest = last.Head.Latest
	}
	unnamed := 0
	for _, p := range r.net.Products {
		o := &output{Product: p, key: p.Name, covered: timestamp.Min}
		if p.Name == "" {
			unnamed++
			o.key = "." + strconv.Itoa(unnamed)
		}
		for _, key := range []string{anyOutput, o.key} {
			if mark, ok := r.def.Marks[key]; ok {
				o.covered = mark.Latest
			}
		}
		if o.mark = (stored.Mark{Latest: o.covered, Frontier: timestamp.Min}); r.replay != nil {
			o.mark = r.replay.Marks[o.key]
		}
		o.told, o.once = o.mark.Frontier, slices.ContainsFunc(r.net.Statements, func(s *network.Statement) bool { return &s.Product == p })
		p.Output = func(result *network.Result) error { return r.emit(o, result) }
		r.outputs = append(r.outputs, o)
	}
}

func (r *run) emit(o *output, result *network.Result) error {
	if result.Time <= o.covered && (o.once || r.rebuilding) || r.repeats() {
		return nil
	}
	kept, size := keep(result)
	if kept.Stream = o.Name; !o.Read() {
		r.count++
		kept.ID = r.count
	}
	r.latest, o.mark.Latest = max(r.latest, result.Time), max(o.mark.Latest, result.Time)
	return r.add(kept, size)
}

// keep returns a copy of a result that stays valid, and about how many bytes it has.
func keep(result *network.Result) (kept stored.Result, size int) {
	kept, size = stored.Result{Time: result.Time, Unit: result.Unit}, 64
	if e := result.Element; e != nil {
		kept.Element = &syntax.Element{Name: e.Name, About: slices.Clone(e.About), Graph: slices.Clone(e.Graph)}
		return kept, size + intake.Size(e.Graph...)
	}
	t := result.Table
	kept.Table = &results.Table{Vars: slices.Clone(t.Vars), Rows: t.Rows, Cells: slices.Clone(t.Cells), Ask: t.Ask, Boolean: t.Boolean}
	for _, cell := range t.Cells {
		size += len(cell)
	}
	return kept, size
}

// repeats counts a result, and reports whether it is in the log already.
func (r *run) repeats() bool {
	if r.replay != nil {
		return true
	}
	r.begun++
	return r.begun <= r.skip
}

func (r *run) add(result stored.Result, size int) error {
	if r.pending, r.size = append(r.pending, result), r.size+size; r.size < commitSize {
		return nil
	}
	return r.commit()
}

func (r *run) noteFrontiers() {
	for _, o := range r.outputs {
		o.mark.Frontier = max(o.mark.Frontier, o.Frontier())
	}
}

// untold reports whether an output is a stream, and has a frontier that is not in the log.
func (r *run) untold(o *output) bool { return o.Name != "" && o.mark.Frontier > o.told }

// awaited reports whether some query reads an output, and needs to know of its frontier or that it has passed a change of the static data.
func (r *run) awaited(o *output) bool {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	return (r.untold(o) || r.progress.Static > r.static) && len(s.readers[o.Name]) > 0 && s.makers[o.Name] == r.query
}

// commit writes the results that are pending, together with how far the run has read. It waits for room if the disk is full.
func (r *run) commit() error { return r.commitIf(r.awaited) }

// commitIf is like commit. It writes an entry with no results only if an output has news.
func (r *run) commitIf(news func(*output) bool) error {
	awaited := r.part != network.Last && r.progress.Static > r.passed // by the last stage
	if r.replay != nil || len(r.pending) == 0 && !awaited && !slices.ContainsFunc(r.outputs, news) {
		return nil
	}
	head := stored.Commit{
		Generation: r.def.Generation, Progress: r.progress.Clone(), Next: r.reading, Begun: max(r.begun, r.skip),
		Static: max(r.static, r.progress.Static), Count: r.count, Latest: r.latest, Marks: map[string]stored.Mark{}, Rebuilt: r.rebuilding,
	}
	if r.gathers() {
		head.Taken = r.takenByAll()
	}
	for _, o := range r.outputs {
		head.Marks[o.key] = o.mark
	}
	for {
		_, err := r.pen.Append(head, &committed{results: r.pending}, false)
		if err == nil {
			break
		}
		if !errors.Is(err, journal.ErrFull) {
			return err
		}
		r.update(func(stand *standing) {
			stand.Reason = &diag.Error{Cause: "the disk is full, so results cannot be stored", Remedy: "make room, and the query goes on"}
		})
		select {
		case <-time.After(time.Second):
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
	}
	for _, o := range r.outputs {
		o.told = o.mark.Frontier
	}
	r.pending, r.size, r.static, r.passed = nil, 0, head.Static, r.progress.Static
	return nil
}
