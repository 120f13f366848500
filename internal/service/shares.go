package service

import (
	"context"
	"maps"
	"strconv"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

// The parts of a divided query commit shares as another would results. Its last stage reads those logs as another would streams.

// partName is that of a part's shares as an input, which no stream can have.
func partName(part int) string { return "." + strconv.Itoa(part) }

func partOf(name string) int {
	part, _ := strconv.Atoi(name[1:]) // it is from partName
	return part
}

// shares are those of one part in one generation.
type shares struct {
	*resultLog
	generation int64
}

func (shares) nature() nature { return nature{} }

// The last stage takes a change once it has all that the parts made before they took it.
func (s shares) cut(ctx context.Context, change journal.Label[stored.Static]) (uint64, error) {
	before := func(l journal.Label[stored.Commit]) bool {
		return l.Head.Generation < s.generation || l.Head.Generation == s.generation && l.Head.Progress.Static < change.Seq
	}
	if before(s.Latest()) {
		return undecided, nil
	}
	return s.Search(ctx, before)
}

func (r *run) share(data []byte) error {
	if r.repeats() {
		return nil
	}
	return r.add(stored.Result{Share: string(data)}, len(data))
}

// gather takes the entry after a place in a part's shares, and returns its own place.
func (r *run) gather(in *input, after uint64) (uint64, error) {
	e, err := in.source.(shares).Next(r.ctx, after)
	if err != nil {
		return 0, err
	}
	if e.Head.Generation != r.def.Generation {
		return e.Seq, nil
	}
	r.rebuilding, in.Taken = e.Head.Rebuilt, taken(e.Head)
	for _, result := range e.Body.results {
		if err := r.net.Gather(partOf(in.name), []byte(result.Share)); err != nil {
			return 0, err
		}
	}
	return e.Seq, nil
}

// taken returns how far the streams have been read for a commit, counting a step that it was made in the middle of.
func taken(c stored.Commit) map[string]stored.Place {
	if len(c.Taken) > 0 {
		return c.Taken
	}
	places := maps.Clone(c.Progress.Inputs)
	if place, begun := places[c.Next]; begun {
		place.Seq++
		places[c.Next] = place
	}
	return places
}

// takenByAll returns how far every part has read each stream, as the last stage knows it.
func (r *run) takenByAll() map[string]stored.Place {
	least := map[string]stored.Place{}
	for name, start := range r.def.Start.Inputs {
		for i, in := range r.inputs {
			place, read := in.Taken[name]
			if !read {
				place = start
			}
			if i == 0 || place.Seq < least[name].Seq {
				least[name] = place
			}
		}
	}
	return least
}
