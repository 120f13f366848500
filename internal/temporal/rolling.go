package temporal

import (
	"math"
	"time"
)

// rolling has sums over the last n points. Nothing is ever subtracted from them, so no
// error outlasts its point: after every n points, the sums from each to the last are
// worked out afresh, and those of the points since then are kept apart. All are
// measured from the anchor, which is one of the n, so their cancellation is bounded.
type rolling struct {
	n int
	// timed makes u a point's time, and else it is its value, as v is.
	timed  bool
	slots  []slot
	next   int
	anchor point
	since  sums
}

type slot struct {
	point
	onward sums
}

type sums struct{ u, v, uu, uv float64 }

func (s sums) plus(t sums) sums { return sums{s.u + t.u, s.v + t.v, s.uu + t.uu, s.uv + t.uv} }

func (r *rolling) sumsOf(p point) sums {
	v := p.above(r.anchor)
	u := v
	if r.timed {
		u = p.after(r.anchor)
	}
	return sums{u, v, u * u, u * v}
}

func (r *rolling) add(p point) {
	if len(r.slots) < r.n {
		r.slots = append(r.slots, slot{})
	}
	r.slots[r.next].point, r.since = p, r.since.plus(r.sumsOf(p))
	if r.next++; r.next < r.n {
		return
	}
	r.anchor, r.since, r.next = p, sums{}, 0
	r.sumOnward()
}

func (r *rolling) sumOnward() {
	var onward sums
	for i := r.n - 1; i >= 0; i-- {
		onward = onward.plus(r.sumsOf(r.slots[i].point))
		r.slots[i].onward = onward
	}
}

// moments returns the means of u and v, and the sums of products of their deviations.
// They are NaN if there are too few points, if u does not vary, or if its squares are out of a double's range.
func (r *rolling) moments() sums {
	const least = 0x1p-960
	if len(r.slots) == r.n {
		s, n := r.slots[r.next].onward.plus(r.since), float64(r.n)
		if m := (sums{s.u / n, s.v / n, s.uu - s.u/n*s.u, s.uv - s.u/n*s.v}); m.uu > least && finite(m.uu) {
			return m
		}
	}
	return sums{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
}

// ZScore is how many sample deviations a value lies above the mean of the n before it.
func ZScore(n int) Model {
	return Model{needs: n + 1, keeps: n, start: func() estimator { return &zScore{rolling{n: n}} }}
}

type zScore struct{ rolling }

func (z *zScore) observe(p point) float64 {
	m := z.moments()
	score := (p.above(z.anchor) - m.v) / math.Sqrt(m.uu/float64(z.n-1))
	z.add(p)
	return score
}

// CUSUM is the larger of the two one-sided cumulative sums of [ZScore], less an allowance for each.
func CUSUM(n int, allowance float64) Model {
	return Model{needs: n + 1, keeps: n, start: func() estimator { return &cusum{scores: zScore{rolling{n: n}}, allowance: allowance} }}
}

type cusum struct {
	scores              zScore
	allowance, up, down float64
}

func (c *cusum) observe(p point) float64 {
	score := c.scores.observe(p)
	if !finite(score) {
		return math.NaN()
	}
	c.up, c.down = max(0, c.up+score-c.allowance), max(0, c.down-score-c.allowance)
	return max(c.up, c.down)
}

// Forecast is the least-squares line through the last n points, read some time after the latest.
func Forecast(n int, ahead time.Duration) Model {
	return Model{needs: n, keeps: n, start: func() estimator { return &forecast{rolling{n: n, timed: true}, float64(ahead)} }}
}

type forecast struct {
	rolling
	ahead float64
}

func (f *forecast) observe(p point) float64 {
	f.add(p)
	m := f.moments()
	return f.anchor.plus(m.v + m.uv*(p.after(f.anchor)+f.ahead-m.u)/m.uu)
}
