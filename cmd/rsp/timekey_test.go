package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

func TestARunOnExportedRecordsEqualsTheServer(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	const program = "FROM <r> |> COMPUTE (SUM(?v) AS ?sum) OVER [RANGE PT2S] |> MAP ?v ?sum (NOW() AS ?now)"
	query := tempFile(t, "q.rq", program)
	for _, c := range []struct{ settings, record, flags string }{
		{`{}`, `{"v": %d}`, ""},
		{`{"timestamp": "?at", "timezone": "+02:00"}`, `{"v": %d, "at": "2026-01-01 00:00:0%[1]d"}`, ""},
		{`{"timestamp": "?at", "time_unit": "s"}`, `{"v": %d, "at": %[1]d}`, "--time-unit s"},
	} {
		server := servertest.Start(t, "rsp", "--dir", t.TempDir())
		server.Do("PUT /streams/r", c.settings)
		server.Do("PUT /queries/q", program)
		for _, v := range []int{1, 2, 5, 6, 9} {
			server.Do("POST /streams/r", fmt.Sprintf(c.record, v), "Content-Type: application/json")
		}
		want := servertest.WithoutIDs(server.Results("q"))
		require.GreaterOrEqual(t, len(want), 4)
		line := fmt.Sprintf("curl -s '%s/streams/r?time=t' | rsp run %s --timestamp '?t' --at-end stop --quiet %s", server.URL, query, c.flags)
		got, err := exec.Command("sh", "-ec", line).CombinedOutput()
		require.NoError(t, err, "%s", got)
		assert.Equal(t, strings.Join(want, "\n")+"\n", string(got), c.settings)
	}
}
