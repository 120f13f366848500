package service

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// An input's trail finds where in the log its windows begin. It goes by the times that the query has
// itself accepted, since the stream may have others, on any clock, that the query does not follow.

// trace adds the entry that has just been read, after a place.
func (in *input) trace(after, seq uint64) {
	if len(in.Trail) == 0 {
		in.Keep = after
	}
	latest := max(in.latest, in.Newest())
	if last := len(in.Trail) - 1; last >= 0 && in.Trail[last].Latest >= latest {
		in.Trail[last].Seq = seq
	} else {
		in.Trail = append(in.Trail, stored.Step{Seq: seq, Latest: latest})
	}
}

// before returns a place up to which all that the query has taken is earlier than a time, and how many steps lead there.
func (in *input) before(t timestamp.Instant) (place uint64, steps int) {
	steps, _ = slices.BinarySearchFunc(in.Trail, t, func(s stored.Step, t timestamp.Instant) int { return cmp.Compare(s.Latest, t) })
	if steps == 0 {
		return in.Keep, 0
	}
	return in.Trail[steps-1].Seq, steps
}

// reading drops the steps that the windows have left behind, and returns what a checkpoint keeps.
func (in *input) reading() stored.Reading {
	const sampled = 32
	if in.Input == nil {
		return in.Reading
	}
	keep, steps := in.before(in.Oldest())
	in.Keep, in.Trail = keep, in.Trail[steps:]
	kept := in.Reading
	kept.Trail = nil
	for part := range slices.Chunk(in.Trail, len(in.Trail)/sampled+1) {
		kept.Trail = append(kept.Trail, part[len(part)-1])
	}
	return kept
}
