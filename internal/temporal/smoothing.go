package temporal

import "math"

// EWMA is the exponentially weighted moving average, which starts from the first value.
func EWMA(alpha float64) Model {
	return Model{needs: 1, start: func() estimator { return &ewma{alpha: alpha} }}
}

type ewma struct {
	alpha float64
	// The average is offset above the latest value, or the first if later ones have no weight.
	latest  point
	offset  float64
	started bool
}

func (e *ewma) observe(p point) float64 {
	if e.started && e.alpha == 0 {
		return e.latest.plus(0)
	}
	if e.started {
		before := e.offset + e.latest.above(p)
		e.offset = before - e.alpha*before
	}
	e.latest, e.started = p, true
	return p.plus(e.offset)
}

// HoltWinters is the additive seasonal forecast of the next value. The weights are those of level, trend and season.
func HoltWinters(alpha, beta, gamma float64, period int) Model {
	return Model{needs: 2 * period, keeps: 2 * period, start: func() estimator {
		return &holtWinters{alpha: alpha, beta: beta, gamma: gamma, period: period}
	}}
}

type holtWinters struct {
	alpha, beta, gamma float64
	period             int
	// opening holds the values until there are two periods of them.
	opening []point
	// The level is offset above the latest value. next is the season of the value after that.
	latest        point
	offset, trend float64
	seasons       []float64
	next          int
}

func (h *holtWinters) observe(p point) float64 {
	if h.seasons != nil {
		h.update(p)
	} else if h.opening = append(h.opening, p); len(h.opening) == 2*h.period {
		h.begin()
	} else {
		return math.NaN()
	}
	return p.plus(h.offset + h.trend + h.seasons[h.next])
}

// begin takes level and seasons from the first period and the trend from both, and then smooths the second.
func (h *holtWinters) begin() {
	first, second, n := h.opening[:h.period], h.opening[h.period:], float64(h.period)
	h.latest, h.seasons, h.opening = first[h.period-1], make([]float64, h.period), nil
	for i, p := range first {
		h.offset += p.above(h.latest)
		h.trend += second[i].above(p)
	}
	h.offset, h.trend = h.offset/n, h.trend/(n*n)
	for i, p := range first {
		h.seasons[i] = p.above(h.latest) - h.offset
	}
	for _, p := range second {
		h.update(p)
	}
}

// update is Winters' three equations, written as corrections by the error of the forecast.
func (h *holtWinters) update(p point) {
	season := &h.seasons[h.next]
	expected := h.latest.above(p) + h.offset + h.trend
	miss := -(expected + *season)
	h.latest, h.offset, h.next = p, expected+h.alpha*miss, (h.next+1)%h.period
	h.trend += h.alpha * h.beta * miss
	if *season += (1 - h.alpha) * h.gamma * miss; h.next == 0 {
		h.centre()
	}
}

// centre moves the mean of the seasons into the level, which changes no forecast. No error of a
// forecast corrects that mean, so a spike would leave both large for ever, and their sum coarse.
func (h *holtWinters) centre() {
	var sum float64
	for _, season := range h.seasons {
		sum += season
	}
	mean := sum / float64(h.period)
	for i := range h.seasons {
		h.seasons[i] -= mean
	}
	h.offset += mean
}
