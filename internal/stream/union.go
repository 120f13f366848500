package stream

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
)

// An Input is one of the streams of a [Union].
type Input struct {
	Name   string // for errors
	Graphs Graphs
	// Live is set if reading may wait for a writer. Such an input is not waited for on a predicate that it has not used.
	Live bool
}

// A Union makes one stream of several. An element is held until no input can
// still bring a lesser one: with instants of one predicate, that is one element
// of each input. A graph's elements stay together unless their orders conflict.
type Union struct {
	Orders *partialorder.Bindings
	// Limit, if positive, is how many bytes may be held. Beyond it the earliest
	// element goes out, and it is an error if a lesser one does come.
	Limit int
	// Private, if set, tells the labels that mean nothing outside their input.
	// Graphs of different inputs that differ only in those count as equal.
	Private func(label string) bool

	// Repeated counts the elements left out as equal to another, and Divided how often an element was parted from its graph's others.
	Repeated, Divided int

	inputs []*cursor
	lanes  []*lane
	bytes  int
}

type cursor struct {
	Input
	next  func() (Graph, error, bool)
	held  int
	ended bool
}

type held struct {
	graph       Graph
	input, size int
}

// Run passes the union of the inputs to yield. It is an error if one of them is no stream.
func (u *Union) Run(inputs []Input, yield func(Graph) error) error {
	for _, in := range inputs {
		next, stop := iter.Pull2(in.Graphs)
		defer stop()
		u.inputs = append(u.inputs, &cursor{Input: in, next: next})
	}
	for {
		wanted := slices.IndexFunc(u.inputs, func(c *cursor) bool { return c.held == 0 && !c.ended })
		if wanted < 0 {
			h, from, to := u.choose()
			if h == nil {
				return nil
			}
			if wanted = u.awaited(h.graph[from:to]); wanted < 0 {
				if err := u.release(h, from, to, yield); err != nil {
					return err
				}
				continue
			}
		}
		if err := u.read(wanted); err != nil {
			return err
		}
	}
}

func (u *Union) lane(predicate term.Key) *lane {
	at := slices.IndexFunc(u.lanes, func(l *lane) bool { return l.predicate == predicate })
	if at >= 0 {
		return u.lanes[at]
	}
	by := u.Orders.Of(predicate.Value())
	l := &lane{predicate: predicate, order: by, inputs: make([]reach, len(u.inputs)), output: order.NewChecker(by), copies: map[digest][]int{}}
	u.lanes = append(u.lanes, l)
	return l
}

func (u *Union) read(input int) error {
	c := u.inputs[input]
	g, err, more := c.next()
	if c.ended = !more; err != nil || !more {
		return err
	}
	first := &g[0] // by predicate, so that it is the same in every copy
	for i := range g {
		e := &g[i]
		if earlier, ok := u.lane(e.Predicate).admit(input, e.Time); !ok {
			late := lateError(c.Name, e, earlier)
			if len(g) > 1 {
				late.Remedy += "; if " + e.Predicate.String() + " is no timestamp, name the one that is with --timestamp"
			}
			return late
		}
		if e.Predicate < first.Predicate {
			first = e
		}
	}
	id, alike := u.identify(g)
	if u.lane(first.Predicate).repeats(input, first.Time, id, alike) {
		u.Repeated += len(g)
		return nil
	}
	h := &held{g, input, g.size()}
	for _, e := range g {
		u.lane(e.Predicate).insert(entry{e.Time, h})
	}
	c.held, u.bytes = c.held+1, u.bytes+h.size
	return nil
}

// identify returns the digest of g with its private nodes numbered, and whether it has any.
func (u *Union) identify(g Graph) (id digest, alike bool) {
	e := framing.Element{Element: *g.Content()}
	numbers := map[string]string{}
	if u.Private != nil {
		e = Relabel(e, func(label string) string {
			if !u.Private(label) {
				return label
			}
			if numbers[label] == "" {
				numbers[label] = " " + strconv.Itoa(len(numbers))
			}
			return numbers[label]
		})
	}
	return digestContent(&e.Element), len(numbers) > 0
}

// choose returns the elements to go next: the earliest whole graph that nothing
// held has to precede or, if there is none, one element of a graph.
func (u *Union) choose() (h *held, from, to int) {
	var whole, part entry
	for _, l := range u.lanes {
		if len(l.waiting) == 0 {
			continue
		}
		first := l.waiting[0]
		if !slices.ContainsFunc(first.graph, func(e framing.Element) bool { return !u.lane(e.Predicate).minimal(first.held, e.Time) }) {
			if whole.held == nil || first.compare(whole) < 0 {
				whole = first
			}
		} else if part.held == nil || first.compare(part) < 0 {
			part, from = first, slices.IndexFunc(first.graph, func(e framing.Element) bool { return e.Predicate == l.predicate })
		}
	}
	if whole.held != nil {
		return whole.held, 0, len(whole.graph)
	}
	return part.held, from, from + 1
}

// awaited returns an input that could still bring something less than one of the elements, or −1.
func (u *Union) awaited(elements Graph) int {
	if u.Limit > 0 && u.bytes > u.Limit {
		return -1
	}
	for _, e := range elements {
		l := u.lane(e.Predicate)
		for i, c := range u.inputs {
			if !c.ended && !l.passed(i, e.Time) && (!c.Live || l.inputs[i].checker != nil) {
				return i
			}
		}
	}
	return -1
}

func (u *Union) release(h *held, from, to int, yield func(Graph) error) error {
	g, c := h.graph, u.inputs[h.input]
	if to-from < len(g) {
		g, h.graph = g.Split(from)
		u.Divided++
	} else {
		c.held, u.bytes = c.held-1, u.bytes-h.size
	}
	for _, e := range g {
		l := u.lane(e.Predicate)
		if earlier, ok := l.output.Admit(e.Time); !ok {
			return &diag.Error{
				File: c.Name, Pos: e.Pos,
				Cause:  fmt.Sprintf("the element at %s comes too far into this input: the output has already reached %s by %s", e.Format(e.Time), e.Format(earlier), e.Predicate),
				Remedy: "give all the inputs to rsp sort, which reads them to the end first",
			}
		}
		l.remove(h)
		l.forget(e.Time)
	}
	return yield(g)
}
