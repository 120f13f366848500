package reconcile

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/timestamp"
)

// A Side is one of the two streams. Several goroutines may ask it at once.
type Side interface {
	// Ask returns the answer to a constraint, and the bytes of both.
	Ask(context.Context, Constraint) (*Answer, int64, error)
	// Fetch passes on the items that lie at some times, which are in order, with their elements.
	Fetch(ctx context.Context, instants []timestamp.Instant, each func(Item)) (Cost, error)
}

// Cost is what has been asked of one side.
type Cost struct{ Requests, Bytes int64 }

func (c *Cost) add(more Cost) { c.Requests, c.Bytes = c.Requests+more.Requests, c.Bytes+more.Bytes }

// Options say how to descend.
type Options struct {
	// By is the attribute, and Narrow the first function on it. If that is zero, the bounds decide.
	By     string
	Narrow Function
	// All compares even what lies beyond the frontiers of two live streams, or before the retention of either.
	All bool
	// Trace, which may be nil, is told of each request, level by level, with how many buckets or elements each side gave and how many of those buckets differ.
	Trace func(c *Constraint, given [2]int, differing int)
}

// A Report is the outcome of a descent.
type Report struct {
	// Differences are in order of time.
	Differences []Difference
	Cost        [2]Cost
	// Counts are those of all the elements, and Compared of those from From through Through.
	Counts, Compared [2]int64
	// Bare is set if there are elements, and none has the attribute.
	Bare bool
	// From and Through bound the times that were compared, where that may have left a difference out. Otherwise they are infinite.
	From, Through timestamp.Instant

	sides [2]Side
}

// bounded reports whether only some of the times were compared.
func (r *Report) bounded() bool { return r.From != timestamp.Min || r.Through != timestamp.Max }

// A bucket is opened while it has more elements than these: on either side, or on the one side that has any.
const (
	large         = 32
	largeOneSided = 10_000
)

// A visit is a request to each side that has anything within it.
type visit struct {
	Constraint
	empty   [2]bool
	answers [2]*Answer
	costs   [2]Cost
}

type descent struct {
	Options
	*Report
	frontiers [2]timestamp.Instant
	items     [2][]Item
}

// Compare returns the differences between two streams, the left and the right.
func Compare(ctx context.Context, sides [2]Side, o Options) (*Report, error) {
	d := &descent{Options: o, Report: &Report{sides: sides, From: timestamp.Min, Through: timestamp.Max}}
	first := unbounded(o.By, o.Narrow)
	if o.By == ByTime && o.Narrow.kind != all {
		return nil, &diag.Error{Cause: "a descent by time follows the calendar, and cannot be narrowed by " + o.Narrow.String(), Remedy: "descend by name or by a predicate, with --by"}
	} else if o.By == ByTime {
		first.function = byYear
	}
	root, err := d.begin(ctx, first)
	if err != nil {
		return nil, err
	}
	for level := []*visit{root}; len(level) > 0; {
		var next []*visit
		for _, v := range level {
			next = append(next, d.open(v)...)
		}
		if err := d.ask(ctx, next); err != nil {
			return nil, err
		}
		level = next
	}
	return d.Report, d.match()
}

// begin returns the answered visit to all that is to be compared.
func (d *descent) begin(ctx context.Context, c Constraint) (*visit, error) {
	root := &visit{Constraint: c}
	if err := d.ask(ctx, []*visit{root}); err != nil {
		return nil, err
	}
	if err := d.survey(root); err != nil || !d.bounded() {
		return root, err
	}
	d.trace(root, 0)
	c.from, c.until = d.From, d.Through.Add(1)
	if root = (&visit{Constraint: c}); c.from < c.until {
		if err := d.ask(ctx, []*visit{root}); err != nil {
			return nil, err
		}
		if d.Compared = root.counts(); d.Compared != [2]int64{} {
			return root, nil
		}
	}
	return nil, &diag.Error{
		Cause:  "the streams are not alike, but no element lies in the time that both have reached and still retain",
		Remedy: "compare all that they hold with --all",
	}
}

func (v *visit) counts() [2]int64 {
	return [2]int64{v.answers[0].whole.Count, v.answers[1].whole.Count}
}

func (d *descent) trace(v *visit, differing int) {
	if a := v.answers; d.Trace != nil {
		d.Trace(&v.Constraint, [2]int{len(a[0].buckets) + len(a[0].items), len(a[1].buckets) + len(a[1].items)}, differing)
	}
}

func (d *descent) ask(ctx context.Context, level []*visit) error {
	asking, wanted := errgroup.WithContext(ctx)
	asking.SetLimit(8)
	for _, v := range level {
		for side := range d.sides {
			if v.empty[side] {
				v.answers[side], _ = NewTally(v.Constraint).Answer() // of nothing, which cannot fail
				continue
			}
			asking.Go(func() error {
				if err := context.Cause(wanted); err != nil {
					return err
				}
				answer, bytes, err := d.sides[side].Ask(wanted, v.Constraint)
				v.answers[side], v.costs[side] = answer, Cost{1, bytes}
				return err
			})
		}
	}
	err := asking.Wait()
	for _, v := range level {
		d.Cost[0].add(v.costs[0])
		d.Cost[1].add(v.costs[1])
	}
	return cmp.Or(context.Cause(ctx), err)
}

// survey takes in what the first answers discover.
func (d *descent) survey(root *visit) error {
	a := root.answers
	d.Counts, d.Compared, d.frontiers = root.counts(), root.counts(), [2]timestamp.Instant{timestamp.Max, timestamp.Max}
	d.Bare = a[0].least == "" && a[1].least == "" && d.Counts != [2]int64{}
	if a[0].least != "" && a[1].least != "" && a[0].least.valueType() != a[1].least.valueType() {
		return mixed(d.By)
	}
	if d.All || a[0].whole == a[1].whole {
		return nil
	}
	if d.From = max(a[0].Retained, a[1].Retained); a[0].Frontier != timestamp.Max && a[1].Frontier != timestamp.Max {
		d.frontiers, d.Through = [2]timestamp.Instant{a[0].Frontier, a[1].Frontier}, min(a[0].Frontier, a[1].Frontier)
	}
	if left, right := a[0].Followed, a[1].Followed; d.bounded() && left != right && left != "" && right != "" {
		return &diag.Error{
			Cause:  "one stream is timed by " + framing.Show(left) + " and the other by " + framing.Show(right) + ", so they have no common frontier or retention",
			Remedy: "compare all that they hold with --all, or give a file the server's --timestamp",
		}
	}
	return nil
}

// open takes in a visit's answers, and returns the visits to the buckets that differ.
func (d *descent) open(v *visit) (next []*visit) {
	digests, nothing := map[key]*[2]Digest{}, Sum{}.digest()
	for side, a := range v.answers {
		if !d.All && v.answers[0].whole != v.answers[1].whole {
			d.From = max(d.From, a.Retained) // which may move meanwhile
		}
		d.items[side] = append(d.items[side], a.items...)
		for _, b := range a.buckets {
			if digests[b.lo] == nil {
				digests[b.lo] = &[2]Digest{nothing, nothing}
			}
			digests[b.lo][side] = b.Digest
		}
	}
	differing := 0
	descend := func(c Constraint, pair [2]Digest, finer Function) {
		if c.from, c.until = max(c.from, d.From), min(c.until, d.Through.Add(1)); pair[0] != pair[1] && c.from < c.until {
			c.function = d.choose(c, pair, finer)
			next = append(next, &visit{Constraint: c, empty: [2]bool{pair[0].Count == 0, pair[1].Count == 0}})
		}
		if pair[0] != pair[1] {
			differing++
		}
	}
	a, c := v.answers, v.Constraint
	for _, lo := range slices.Sorted(maps.Keys(digests)) {
		within, finer := d.enter(v, lo, len(digests) == 1)
		descend(within, *digests[lo], finer)
	}
	if d.By != ByTime && v.scope == both {
		if c.scope = present; v.function.kind == all && !d.Bare && a[0].whole != a[1].whole {
			// Those with the attribute have no digest of their own. The whole stands for it, with their count.
			with := [2]Digest{{a[0].whole.Count - a[0].without.Count, a[0].whole.Hash}, {a[1].whole.Count - a[1].without.Count, a[1].whole.Hash}}
			descend(c, with, v.discovered())
		}
		c.scope = absent
		descend(c, [2]Digest{a[0].without, a[1].without}, byYear)
	}
	d.trace(v, differing)
	return next
}

// enter returns the constraint for one of a visit's buckets, and the function that would divide it.
func (d *descent) enter(v *visit, lo key, alone bool) (Constraint, Function) {
	c := v.Constraint
	_, hi := c.function.bucket(lo)
	finer, divisible := c.function.finer()
	if c.function.kind == calendar {
		if c.from, c.until = max(c.from, lo.time()), min(c.until, hi.time()); !divisible {
			return c, listing
		}
		return c, finer
	}
	c.lo, c.hi, c.scope = lo, hi, present
	switch found := v.discovered(); {
	case !divisible || hi == lo+"\x00" || found == byYear:
		return c, byYear // many elements have this one value
	case alone && d.Narrow.kind == all:
		return c, found
	default:
		return c, finer
	}
}

// discovered returns the function that suits the bounds in a visit's answers.
func (v *visit) discovered() Function {
	a, b := v.answers[0], v.answers[1]
	least, most := min(cmp.Or(a.least, b.least), cmp.Or(b.least, a.least)), max(a.most, b.most)
	if least == most {
		return byYear
	}
	return dividing(least, most)
}

// choose returns the finer function for a bucket, unless its elements are few enough to list.
func (d *descent) choose(c Constraint, pair [2]Digest, finer Function) Function {
	most := max(pair[0].Count, pair[1].Count)
	switch {
	case min(pair[0].Count, pair[1].Count) == 0 && most <= largeOneSided:
		return listing
	case most > large || c.By == ByTime && finer.kind == calendar && finer.n <= day:
		return finer
	default:
		return listing
	}
}
