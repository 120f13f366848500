package rsp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/term"
)

// A timing gives the elements of one input to the windows that follow their predicates.
type timing struct {
	followed term.Key // by the windows that name none

	// A graph comes once for each of its predicates. These are about the latest, which is number graphs.
	name   term.Key
	graphs int
	taken  bool

	passed int      // the graphs that no window has taken
	other  term.Key // a predicate of one
}

func (t *timing) push(in *network.Input, e *framing.Element) error {
	t.followed = cmp.Or(t.followed, e.Predicate)
	if e.Name != t.name {
		t.name, t.graphs, t.taken, t.passed = e.Name, t.graphs+1, false, t.passed+1
	}
	for i, track := range in.Tracks {
		if len(track) == 0 && t.graphs == 1 && e.Predicate != t.followed && t.followed != term.GeneratedAtTime {
			return refusal{&Error{
				Cause:  fmt.Sprintf("the first element has several timestamp predicates: %s, %s", framing.Show(t.followed), framing.Show(e.Predicate)),
				Remedy: "choose one with BY in the window, or with ReadOptions.Timestamps",
			}}
		}
		if e.Track = i; !slices.Contains(track, e.Predicate) && (len(track) > 0 || t.followed != e.Predicate) {
			continue
		}
		if !t.taken {
			t.taken, t.passed = true, t.passed-1
		}
		if err := in.Push(e); err != nil {
			return err
		}
	}
	if !t.taken {
		t.other = e.Predicate
	}
	return nil
}

func (t *timing) warning(in *network.Input) *Error {
	return &Error{
		Cause:  fmt.Sprintf("graphs of stream %s that no window follows, timed by predicates such as %s, were passed over: %d", in.Stream, framing.Show(t.other), t.passed),
		Remedy: "check the predicate, or name it with BY in a window",
	}
}
