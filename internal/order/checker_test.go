package order

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

func init() { testenv.Seed() }

type orderFunc func(x, y timestamp.Interval) bool

func (f orderFunc) LessEq(x, y timestamp.Interval) bool { return f(x, y) }

var (
	containment = orderFunc(func(x, y timestamp.Interval) bool { return y.Begin <= x.Begin && x.End <= y.End })
	builtIn     = []partialorder.Order{partialorder.Chronological, partialorder.Bounds, partialorder.Unordered}
)

func TestCheckerAgreesWithBruteForce(t *testing.T) {
	for _, o := range append([]partialorder.Order{containment, orderFunc(partialorder.Bounds.LessEq)}, builtIn...) {
		rapid.Check(t, func(t *rapid.T) {
			checker := NewChecker(o)
			var admitted []timestamp.Interval
			for i := range 40 {
				begin := timestamp.Instant(i/4 + rapid.IntRange(0, 8).Draw(t, "begin"))
				next := timestamp.Interval{Begin: begin, End: begin + timestamp.Instant(rapid.IntRange(0, 16).Draw(t, "length"))}
				late := slices.ContainsFunc(admitted, func(a timestamp.Interval) bool { return partialorder.Less(o, next, a) })
				earlier, ok := checker.Admit(next)
				require.Equal(t, !late, ok)
				if ok {
					admitted = append(admitted, next)
				} else {
					require.Contains(t, admitted, earlier)
					require.True(t, partialorder.Less(o, next, earlier))
				}
			}
		})
	}
}

func TestCheckerForgetsWhatIsPast(t *testing.T) {
	for _, o := range append([]partialorder.Order{orderFunc(partialorder.Bounds.LessEq)}, builtIn...) {
		checker := NewChecker(o)
		for i := range timestamp.Instant(100) {
			checker.Admit(timestamp.Interval{Begin: i / 2, End: i/2 + 10})
		}
		assert.LessOrEqual(t, len(checker.maxima), 1, o)
	}
}
