package box_test

import (
	"cmp"
	"slices"
)

// These define the sequence in which a box takes its rows, and the first call at which it can know each to be next.

// stepsOf returns one input's steps as a box with an order takes them.
func stepsOf(calls []step, input int, o order) []step {
	own := slices.DeleteFunc(slices.Clone(calls), func(s step) bool { return s.input != input })
	if !o.timed || o.slack > 0 {
		return own
	}
	var sorted, waiting []step
	for _, s := range own {
		if s.datum != nil {
			waiting = append(waiting, s)
			slices.SortStableFunc(waiting, func(a, b step) int { return cmp.Compare(a.time, b.time) })
		}
		for ; len(waiting) > 0 && waiting[0].time <= s.frontier; waiting = waiting[1:] {
			move := step{s.call, input, waiting[0].time, nil}
			sorted = append(sorted, move, step{s.call, input, move.frontier, waiting[0].datum})
		}
		sorted = append(sorted, step{s.call, input, s.frontier, nil})
	}
	return sorted
}

// A turn is a step of a box with several inputs. Its frontier is the least of theirs.
type turn struct {
	step
	// closes is set at the end of an input, which has reached a time.
	closes  bool
	reached int
}

// turns takes the row with the lowest timestamp, the first input's on a tie, once no input can bring one that goes before.
func turns(calls []step, inputs []input) (all []turn) {
	queues, frontiers := make([][]step, len(inputs)), make([]int, len(inputs))
	for i, in := range inputs {
		queues[i], frontiers[i] = stepsOf(calls, i, in.order), never
	}
	for call := 0; call < len(calls); {
		arrived := func(i int) bool { return len(queues[i]) > 0 && queues[i][0].call <= call }
		earliest := make([]int, len(inputs))
		for i := range inputs {
			for ; arrived(i) && queues[i][0].datum == nil && queues[i][0].frontier != ended; queues[i] = queues[i][1:] {
				frontiers[i] = queues[i][0].frontier
			}
			if earliest[i] = frontiers[i]; arrived(i) && queues[i][0].datum != nil {
				earliest[i] = queues[i][0].time
			}
		}
		i := slices.Index(earliest, slices.Min(earliest))
		next := turn{step: step{call: call, input: i, frontier: slices.Min(frontiers)}}
		if all = append(all, next); !arrived(i) {
			call++
			continue
		}
		if next.datum, queues[i] = queues[i][0].datum, queues[i][1:]; next.datum == nil {
			next.closes, next.reached, frontiers[i] = true, frontiers[i], ended
		}
		all = append(all, next)
	}
	return all
}
