package rsp_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLibraryNeedsNoBrokerServerOrCommandLine(t *testing.T) {
	public := []string{".", "./bgp", "./conformance", "./dataset", "./digest", "./partialorder", "./rdf", "./rdfstream", "./squal", "./timestamp", "./window"}
	imported, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, public...)...).Output()
	require.NoError(t, err)
	for _, edge := range []string{"nats-io/", "eclipse/paho", "twmb/", "coder/websocket", "prometheus/", "spf13/", "schollz/"} {
		assert.NotContains(t, string(imported), edge)
	}
}
