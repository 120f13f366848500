package rsp_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp"
	"github.com/rdfstream/rsp/rdfstream"
)

func TestSetLimits(t *testing.T) {
	defer func() {
		require.NoError(t, rsp.SetLimits(rsp.Limits{Term: 64 << 20, Element: 128 << 20, Nesting: 1000}))
	}()
	deep := "ASK { FILTER" + strings.Repeat("(", 1500) + "1" + strings.Repeat(")", 1500) + " }"
	require.ErrorContains(t, rsp.SetLimits(rsp.Limits{Nesting: 2000, Term: -1}), "Limits.Term is -1")
	_, err := rsp.Compile(deep, nil, nil)
	require.ErrorContains(t, err, "limit of 1000")

	require.NoError(t, rsp.SetLimits(rsp.Limits{Nesting: 2000, Term: 8}))
	_, err = rsp.Compile(deep, nil, nil)
	require.NoError(t, err)
	_, err = rdfstream.Collect(rdfstream.Read(strings.NewReader(`<x:s> <x:p> "more than eight" .`), rdfstream.ReadOptions{}))
	require.ErrorContains(t, err, "limit of 8 bytes")
}
