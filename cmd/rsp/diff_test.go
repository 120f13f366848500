package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

func TestMissingElementsWithTimesInTheServersZoneDrawAWarning(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, "rsp", "--dir", t.TempDir())
	for zone, warns := range map[string]bool{"": true, "Z": false} {
		server.Do("PUT /streams/s"+zone, `{"timezone": "+02:00"}`)
		server.Do("POST /streams/s"+zone, prologue+`:g :at [ <http://www.w3.org/2006/time#inXSDDateTime> "2026-01-01T00:00:00`+zone+`"^^xsd:dateTime ] . :g { :s :p 1 }`)
		printed, _ := exec.Command("rsp", "diff", server.URL+"/streams/s"+zone, writeFile(t, "empty.trig", ""), "--missing", "-").CombinedOutput()
		assert.Contains(t, string(printed), "1 only-left")
		assert.Equal(t, warns, strings.Contains(string(printed), "without a zone"), "%s", printed)
	}
}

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
