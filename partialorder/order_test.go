package partialorder

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/timestamp"
)

type orderFunc func(x, y timestamp.Interval) bool

func (f orderFunc) LessEq(x, y timestamp.Interval) bool { return f(x, y) }

var (
	containment = orderFunc(func(x, y timestamp.Interval) bool { return y.Begin <= x.Begin && x.End <= y.End })
	builtIn     = []Order{Chronological, Bounds, Unordered}
)

// intervals has every interval over six instants, which is enough for three
// intervals to lie in every possible way.
var intervals = func() (all []timestamp.Interval) {
	instants := []timestamp.Instant{timestamp.Min, -1, 0, 1, 2, timestamp.Max}
	for i, begin := range instants {
		for _, end := range instants[i:] {
			all = append(all, timestamp.Interval{Begin: begin, End: end})
		}
	}
	return all
}()

func TestOrdersArePartialOrders(t *testing.T) {
	for _, o := range builtIn {
		for _, x := range intervals {
			require.True(t, o.LessEq(x, x), "%v is reflexive at %v", o, x)
			for _, y := range intervals {
				require.Equal(t, x == y, o.LessEq(x, y) && o.LessEq(y, x), "%v is antisymmetric at %v, %v", o, x, y)
				for _, z := range intervals {
					if o.LessEq(x, y) && o.LessEq(y, z) {
						require.True(t, o.LessEq(x, z), "%v is transitive at %v, %v, %v", o, x, y, z)
					}
				}
			}
		}
	}
}

func TestOrdersRespectNaturalTime(t *testing.T) {
	for _, o := range []Order{Chronological, Bounds} {
		for _, x := range intervals {
			for _, y := range intervals {
				if x.End < y.Begin {
					require.True(t, Less(o, x, y), "%v: %v, %v", o, x, y)
				}
				if o.LessEq(x, y) {
					require.True(t, x.Begin <= y.Begin && x.End <= y.End, "%v: %v, %v", o, x, y)
				}
			}
		}
	}
}

func TestTouchingIntervals(t *testing.T) {
	x, y := timestamp.Interval{Begin: 0, End: 1}, timestamp.Interval{Begin: 1, End: 2}
	assert.False(t, Less(Chronological, x, y))
	assert.True(t, Less(Bounds, x, y))
	assert.False(t, Less(Unordered, x, y))
}

func TestNamed(t *testing.T) {
	for i, name := range []string{"chronological", "bounds", "unordered"} {
		o, err := Named(name)
		require.NoError(t, err)
		assert.Equal(t, builtIn[i], o)
	}
	_, err := Named("total")
	assert.EqualError(t, err, `there is no order called "total"; use chronological, bounds or unordered`)
}

func TestBindings(t *testing.T) {
	assert.Equal(t, Chronological, (*Bindings)(nil).Of("urn:p"))
	var b Bindings
	assert.Equal(t, Chronological, b.Of("urn:p"))
	require.NoError(t, b.Bind("urn:p", Bounds))
	require.NoError(t, b.Bind("urn:p", Bounds))
	require.ErrorContains(t, b.Bind("urn:p", Unordered), "<urn:p> is given two orders, bounds and unordered")
	assert.Equal(t, Bounds, b.Of("urn:p"))

	require.Error(t, b.Bind("urn:q", nil))
	require.NoError(t, b.Bind("urn:q", containment))
	require.ErrorContains(t, b.Bind("urn:q", orderFunc(Bounds.LessEq)), "two orders")
}
