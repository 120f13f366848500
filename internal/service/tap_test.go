package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/row"
)

func TestATapTakesASampleAndGoesWhenNobodyLooks(t *testing.T) {
	n, err := compile("q", "FROM s |> MAP (1 AS ?one)", network.Options{})
	require.NoError(t, err)
	push := func(count int) {
		for range count {
			require.NoError(t, n.Inputs[0].PushRecord(row.Row{Shape: row.NewShape()}))
		}
	}
	r, port := &run{net: n}, network.Port{Pos: diag.Pos{Line: 1, Column: 11}}
	first := r.sample(watch{Port: port})
	push(3 * tapRoom)
	second := r.sample(first.Next)
	assert.Len(t, second.Lines, tapRoom)
	push(2)
	assert.Len(t, r.sample(second.Next).Lines, 2)

	kept := r.taps[port]
	kept.looked = time.Now().Add(-2 * tapLife)
	r.dropTaps()
	push(1)
	assert.Empty(t, r.taps)
	assert.Equal(t, tapRoom+2, kept.taken)
}
