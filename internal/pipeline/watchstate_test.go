package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/wire"
)

func TestWatchesOfAnotherReleaseArePassedOver(t *testing.T) {
	describe := func(watches ...*watch) func(*wire.Codec) {
		return func(c *wire.Codec) { ifAlike(c, watches, (*watch).state) }
	}
	data := wire.Write(describe(&watch{failed: true}, &watch{excused: 3}))
	var first, second watch
	require.NoError(t, wire.Read(data, describe(&first)))
	assert.Zero(t, first)
	require.NoError(t, wire.Read(data, describe(&first, &second)))
	assert.Equal(t, []watch{{failed: true}, {excused: 3}}, []watch{first, second})
}
