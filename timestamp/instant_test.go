package timestamp

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFromTimeStopsAtTheLimit(t *testing.T) {
	first := time.Date(1678, 1, 1, 0, 0, 0, 0, time.UTC)
	last := time.Date(2262, 1, 1, 0, 0, 0, -1, time.UTC)
	for _, inside := range []time.Time{first, last} {
		i, err := FromTime(inside)
		require.NoError(t, err)
		assert.Equal(t, inside, i.Time())
	}
	for _, outside := range []time.Time{first.Add(-1), last.Add(1), {}} {
		_, err := FromTime(outside)
		assert.ErrorContains(t, err, "limit")
	}
}

func TestAddSaturates(t *testing.T) {
	assert.Equal(t, Instant(-2), Instant(5).Add(-7))
	assert.Equal(t, Max, Instant(5).Add(math.MaxInt64))
	assert.Equal(t, Min, Instant(-5).Add(math.MinInt64))
	assert.Equal(t, Max, Max.Add(-time.Hour))
	assert.Equal(t, Min, Min.Add(time.Hour))
}

func TestString(t *testing.T) {
	assert.Equal(t, "1969-12-31T23:59:59.999999999Z", At(-1).String())
	assert.Equal(t, "-infinity/+infinity", Interval{Min, Max}.String())
}
