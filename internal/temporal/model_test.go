package temporal_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A formula is a model as textbooks write it. It is given at least as many values as it needs, and returns no finite number for unbound.
type formula struct {
	text  string
	needs int
	value func(ts, xs []float64) float64
}

func mean(xs []float64) (sum float64) {
	for _, x := range xs {
		sum += x
	}
	return sum / float64(len(xs))
}

func covariation(xs, ys []float64) (sum float64) {
	for i, mx, my := 0, mean(xs), mean(ys); i < len(xs); i++ {
		sum += (xs[i] - mx) * (ys[i] - my)
	}
	return sum
}

func zScore(xs []float64, n int) float64 {
	before := xs[len(xs)-1-n : len(xs)-1]
	return (xs[len(xs)-1] - mean(before)) / math.Sqrt(covariation(before, before)/float64(n-1))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func formulas(n int, alpha, beta, gamma float64) []formula {
	return []formula{
		{fmt.Sprintf("EWMA(?x, %g)", alpha), 1, func(_, xs []float64) float64 {
			average := xs[0]
			for _, x := range xs[1:] {
				average = alpha*x + (1-alpha)*average
			}
			return average
		}},
		{fmt.Sprintf("ZSCORE(?x, %d)", n), n + 1, func(_, xs []float64) float64 { return zScore(xs, n) }},
		{fmt.Sprintf("FORECAST(?x, %d, 3)", n), n, func(ts, xs []float64) float64 {
			ts, xs = ts[len(ts)-n:], xs[len(xs)-n:]
			return mean(xs) + covariation(ts, xs)/covariation(ts, ts)*(ts[n-1]+3-mean(ts))
		}},
		{fmt.Sprintf("HOLT_WINTERS(?x, %g, %g, %g, %d)", alpha, beta, gamma, n), 2 * n, func(_, xs []float64) float64 {
			level, trend, seasons := mean(xs[:n]), (mean(xs[n:2*n])-mean(xs[:n]))/float64(n), []float64{}
			for _, x := range xs[:n] {
				seasons = append(seasons, x-level)
			}
			for i, x := range xs[n:] {
				next := alpha*(x-seasons[i]) + (1-alpha)*(level+trend)
				level, trend, seasons = next, beta*(next-level)+(1-beta)*trend, append(seasons, gamma*(x-next)+(1-gamma)*seasons[i])
			}
			return level + trend + seasons[len(xs)-n]
		}},
		{fmt.Sprintf("CUSUM(?x, %d, %g)", n, beta), n + 1, func(_, xs []float64) float64 {
			var up, down, z float64
			for i := n + 1; i <= len(xs); i++ {
				if z = zScore(xs[:i], n); finite(z) {
					up, down = max(0, up+z-beta), max(0, down-z-beta)
				}
			}
			return max(up, down) + 0*z
		}},
	}
}

func drawFormula(t *rapid.T) formula {
	weight := rapid.SampledFrom([]float64{0.3, 0.5, 0.05, 1, 0})
	return rapid.SampledFrom(formulas(rapid.IntRange(2, 4).Draw(t, "n"), weight.Draw(t, "α"), weight.Draw(t, "β"), weight.Draw(t, "γ"))).Draw(t, "model")
}

func modelBox(models ...formula) string {
	text := "MODEL "
	for i, m := range models {
		text += fmt.Sprintf("(%s AS ?m%d) ", m.text, i)
	}
	return text + "PARTITION BY ?k"
}

func TestModelsEqualTheirFormulas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		models := []formula{drawFormula(t), drawFormula(t)}
		events, reached := drawEvents(t)
		out := newRig(t, modelBox(models...), box.Box{}).play(t, events, reached).out
		var ts, xs [3][]float64
		for _, e := range events {
			if e.x != 0 {
				ts[e.k], xs[e.k] = append(ts[e.k], float64(e.time)), append(xs[e.k], float64(e.x))
			}
			if len(xs[e.k]) < max(models[0].needs, models[1].needs) {
				continue
			}
			require.NotEmpty(t, out)
			require.Equal(t, []any{e.row().Cells, e.row().Stamp, e.i}, []any{out[0].Cells[:3], out[0].Stamp, out[0].pushed})
			for i, m := range models {
				if want, got := m.value(ts[e.k], xs[e.k]), out[0].Cells[3+i]; e.x == 0 || !finite(want) {
					require.True(t, got.IsZero(), m.text)
				} else {
					require.Equal(t, term.Double, got.Kind(), m.text)
					require.InDelta(t, want, got.Float64(), 1e-9, m.text)
				}
			}
			out = out[1:]
		}
		require.Empty(t, out)
	})
}

type latest struct{ row.Row }

func (l *latest) Push(r row.Row) error {
	l.Row = r
	return nil
}

func (*latest) Advance(timestamp.Instant) error { return nil }

// The times are nanoseconds apart in this century, and the values far from zero, with spikes that dwarf them.
func TestModelsDoNotDrift(t *testing.T) {
	const rows, epoch = 300_000, 1_800_000_000_000_000_000
	models := formulas(9, 0.3, 0.1, 0.2)[:4]
	for _, offset := range []xsd.Value{xsd.Integer(0), xsd.Double(1e12), xsd.Integer(4e18)} {
		r, flow := compile(t, modelBox(models...), box.Box{})
		var got latest
		flow.Connect(&got)
		random, now := rand.New(rand.NewPCG(3, 4)), 0
		var ts, xs []float64
		for i := range rows {
			x := random.Int64N(100)
			if now += 1 + random.IntN(9); i%1000 == 0 && i < rows/2 {
				x = 1e15
			}
			ts, xs = append(ts, float64(now)), append(xs, float64(x))
			if err := r.in.Emit(timestamp.Instant(epoch+now), rowOf(timestamp.Instant(epoch+now), 0, xsd.Add(offset, xsd.Integer(x)), i)); err != nil {
				t.Fatal(err)
			}
			if i%1000 == 10 && i > 10 { // the spike has just left
				require.InDelta(t, zScore(xs, 9), got.Cells[4].Float64(), 1e-12)
			}
		}
		ts, xs = ts[rows-9:], xs[rows/2+1000:]
		recent := xs[len(xs)-9:]
		forecast := mean(recent) + covariation(ts, recent)/covariation(ts, ts)*(ts[8]+3e6-mean(ts))
		for cell, want := range map[int]float64{3: models[0].value(nil, xs), 5: forecast, 6: models[3].value(nil, xs)} {
			assert.InDelta(t, offset.Float64()+want, got.Cells[cell].Float64(), 1e-6+offset.Float64()*0x1p-52, models[cell-3].text)
		}
	}
}

func TestAValueWithoutWeightLeavesNoTrace(t *testing.T) {
	r := newRig(t, "MODEL (EWMA(?x, 0) AS ?first) (EWMA(?x, 1) AS ?last) |> MAP ?first ?last", box.Box{})
	for i, x := range []float64{3, 1e30, 5} {
		require.NoError(t, r.send(ms(i), 0, xsd.Double(x)))
	}
	assert.Equal(t, "2: 3 5", r.take()[2])
}

func TestEqualValuesHaveNoScoreWhateverCameBefore(t *testing.T) {
	r := newRig(t, "MODEL (ZSCORE(?x, 3) AS ?z) |> MAP ?z", box.Box{})
	for i, x := range []float64{1e9 / 7, 0.3, 0.1, 0.1, 0.1, 0.1, 5} {
		require.NoError(t, r.send(ms(i), 0, xsd.Double(x)))
	}
	assert.Equal(t, []string{"5: _", "6: _"}, r.take()[2:])
}

func TestModelsRefuseWhatIsNoNumberInRange(t *testing.T) {
	const text = "MODEL (EWMA(?i, 0.5) AS ?count) (EWMA(?x, 0.5) AS ?mean) |> MAP ?count ?mean"
	for _, bad := range []xsd.Value{xsd.String("12"), xsd.Double(math.NaN()), xsd.Double(math.Inf(-1)), xsd.Double(-1e308), xsd.Boolean(true)} {
		assert.ErrorContains(t, newRig(t, text, box.Box{}).send(0, 0, bad), "q.rq:1:11: MODEL needs ?x to be a number within ±1e100")

		skipped := 0
		r := newRig(t, text, box.Box{Malformed: func(row.Row, *diag.Error) error { skipped++; return nil }})
		for i, x := range []xsd.Value{xsd.Integer(2), bad, xsd.Integer(6)} {
			require.NoError(t, r.send(ms(i), 0, x))
		}
		assert.Equal(t, []string{"0: 1 2", "2: 2 4"}, r.take())
		assert.Equal(t, 1, skipped)
	}
}
