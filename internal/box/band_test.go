package box_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
)

// A pairing defines the pairs of Join and Resample. It forgets nothing, and tries every pair.
type pairing struct {
	scale
	inputs []input
	size   int

	seen, conforming [2][]*datum
	discarded        int
}

func drawPairing(t *rapid.T) pairing {
	s := scale{times: oneOf(t, false, true)}
	return pairing{scale: s, inputs: []input{s.input(t, "L"), s.input(t, "R")}, size: between(t, 1, 8)}
}

func (p *pairing) band() box.Band {
	return box.Band{Size: p.length(p.size), Left: p.inputs[0].order.compile("L"), Right: p.inputs[1].order.compile("R")}
}

func (p *pairing) timed() bool { return p.inputs[0].order.timed && p.inputs[1].order.timed }

// A pair is a left and a right row, joined.
type pair struct {
	left, right *datum
	joined      *datum
}

// take returns the pairs that a turn completes.
func (p *pairing) take(s turn) (pairs []pair) {
	if s.datum == nil {
		return nil
	}
	violates := p.inputs[s.input].order.violates(p.seen[s.input], s.datum)
	if p.seen[s.input] = append(p.seen[s.input], s.datum); violates {
		p.discarded++
		return nil
	}
	p.conforming[s.input] = append(p.conforming[s.input], s.datum)
	for _, other := range p.conforming[1-s.input] {
		left, right := s.datum, other
		if s.input == 1 {
			left, right = right, left
		}
		distance := p.inputs[0].order.of(left) - p.inputs[1].order.of(right)
		vars, agree := maps.Clone(left.vars), true
		for name, value := range right.vars {
			agree, vars[name] = agree && (vars[name] == "" || vars[name] == value), value
		}
		if agree && max(distance, -distance) < p.size {
			pairs = append(pairs, pair{left, right, &datum{time: min(left.time, right.time), vars: vars}})
		}
	}
	return pairs
}

func TestJoinEmitsEachPairWhenItsSecondRowIsTaken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, refused := drawPairing(t), oneOf(t, "none", "a")
		build := func(b *box.Box) []box.Sink {
			left, right := box.NewJoin(b, drawn.band(), func(r row.Row) bool { return bindings(r)["k"] != refused })
			return []box.Sink{left, right}
		}
		trial{inputs: drawn.inputs, build: build, freed: drawn.timed(), define: func(calls []step) (out []emission, _ int) {
			p := drawn
			for _, s := range turns(calls, p.inputs) {
				for _, pair := range p.take(s) {
					if pair.joined.vars["k"] != refused {
						out = append(out, step{call: s.call, datum: pair.joined}.passed())
					}
				}
			}
			return out, p.discarded
		}}.check(t)
	})
}

// A sampled is a left row with the rows of one right group that pair with it.
type sampled struct {
	left    *datum
	group   string
	rows    []*datum
	emitted bool
}

func (p pairing) resample(calls []step) (out []emission, discarded int) {
	var samples []*sampled
	left, right := p.inputs[0].order, p.inputs[1].order
	closed, reached := false, never
	for _, s := range turns(calls, p.inputs) {
		for _, pair := range p.take(s) {
			group := right.groupOf(pair.right)
			at := slices.IndexFunc(samples, func(x *sampled) bool { return x.left == pair.left && x.group == group })
			if at < 0 {
				at, samples = len(samples), append(samples, &sampled{left: pair.left, group: group})
			}
			samples[at].rows = append(samples[at].rows, pair.right)
		}
		if s.closes && s.input == 1 {
			closed, reached = true, s.reached
		} else if !closed {
			reached = s.frontier
		}
		key := func(x *sampled) []int {
			return []int{left.of(x.left), right.rank(p.seen[1], x.group), slices.Index(p.seen[0], x.left)}
		}
		slices.SortFunc(samples, func(x, y *sampled) int { return slices.Compare(key(x), key(y)) })
		for _, x := range samples {
			end := left.of(x.left) + p.size
			complete := right.excludes(p.seen[1], x.group, end) || right.timed && end <= reached
			if !x.emitted && (complete || closed) {
				e := listed(x.left.vars, x.group, x.rows)
				e.call, e.time, e.partial, x.emitted = s.call, min(e.time, x.left.time), !complete, true
				out = append(out, e)
			}
		}
	}
	return out, p.discarded
}

func TestResampleEmitsEachSampleOnceNoRightRowCanEnterIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPairing(t)
		trial{inputs: p.inputs, define: p.resample, freed: p.timed(), build: func(b *box.Box) []box.Sink {
			left, right := box.NewResample(b, p.band(), newListing)
			return []box.Sink{left, right}
		}}.check(t)
	})
}
