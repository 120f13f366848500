package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

func TestAServerThatDoesNotAnswerIsNoEqualStream(t *testing.T) {
	t.Parallel()
	token, text := writeFile(t, "token", "open-sesame\n"), prologue+batchOf("heat", 0)
	server, file := servertest.Start(t, "rsp", "--dir", t.TempDir(), "--token-file", token), writeFile(t, "heat.trig", text)
	server.Do("POST /streams/heat", text, "Authorization: Bearer open-sesame")
	diff := func(path string, status int, words string) {
		t.Helper()
		command := exec.Command("rsp", "diff", file, server.URL+path)
		printed, _ := command.CombinedOutput()
		require.Equal(t, status, command.ProcessState.ExitCode(), "%s", printed)
		assert.Contains(t, string(printed), words)
		assert.NotContains(t, string(printed), "sesame")
	}
	diff("/streams/heat#token_file="+token, 0, "no differences; 20 and 20 elements; 1 and 1 requests")
	diff("/streams/heat", 2, "401")
	diff("/streams/cold#token_file="+token, 2, `there is no stream "cold"`)
	server.Stop(os.Kill)
	diff("/streams/heat#token_file="+token, 2, "cannot connect")
}
