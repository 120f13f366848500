// The race detector makes a sync.Pool lose items, and jsontext draws its decoders from one.
//go:build !race

package jsonld

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOrdinaryLinesDoNotAllocate(t *testing.T) {
	allocations := func(count int) float64 {
		text := readings(count)
		return testing.AllocsPerRun(1, func() { drain(t, text, direct) })
	}
	assert.InDelta(t, allocations(1000), allocations(3000), 50)
}
