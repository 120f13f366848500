package main

import (
	"archive/zip"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/servertest"
)

var writeFixture = flag.Bool("fixture", false, "write the fixture of this format version, which is done once for each")

// The fixture has the directory of a killed server under data, and what that server answered under answers.
func answerPaths() []string {
	paths := []string{"/graphs?format=nquads", "/streams", "/streams/heat", "/streams/damp", "/streams/damp/rejects", "/streams/quotes", "/streams/lifted"}
	paths = append(paths, "/streams/long/digests?func=Second", "/streams/long/digests?func=Elements&lo=2026-01-01T00:00:05Z&hi=2026-01-01T00:00:05.1Z")
	for _, name := range slices.Sorted(maps.Keys(survivors)) {
		paths = append(paths, "/queries/"+name+"/results?follow=false")
	}
	return paths
}

func postAll(server *servertest.Process, from, to int) {
	for n := from; n < to; n++ {
		server.Do("PUT /graphs?graph=http://example.org/tags", fmt.Sprintf("%s:s%d :tag %d .", prologue, n%20, n))
		for stream, head := range map[string]string{"heat": prologue, "damp": prologue, "quotes": ""} {
			server.Do("POST /streams/"+stream, head+batchOf(stream, n), fmt.Sprint("Idempotency-Key: ", n))
		}
	}
}

const fixturePosts = 70

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("it is written only under -fixture")
	}
	root := t.TempDir()
	flags := []string{"--dir", filepath.Join(root, "data"), "--upkeep", "1h"}
	server := servertest.Start(t, "rsp", flags...)
	server.Do("PUT /graphs?default", prologue+":s1 :in :hall . :s2 :in [ :label 'no name'@en ] .")
	server.Do("PUT /streams/damp", `{"lateness": "300ms", "on_late": "drop", "retention": {"size": "1G"}}`)
	server.Do("PUT /streams/heat", `{"partitions": {"count": 3, "by": "http://example.org/by"}}`)
	server.Do("PUT /queries/dips", "FROM <quotes> TIMESTAMP BY ?at |> FILTER (false)")
	for name, text := range survivors {
		server.Do("PUT /queries/"+name, prologue+text)
	}
	for n := range 120 { // which fill a block of digests
		server.Do("POST /streams/long", prologue+batchOf("long", n))
	}
	server.Do("GET /streams/long/digests", "")
	postAll(server, 0, fixturePosts-5)
	settled(server.Client, "reader")
	require.Equal(t, 0, server.Stop(syscall.SIGTERM))
	server = servertest.Start(t, "rsp", flags...)
	server.Do("POST /streams/damp", prologue+batchOf("damp", 1))
	server.Do("POST /streams/heat/heartbeat?time=2026-01-01T00:00:13Z", "")
	postAll(server, fixturePosts-5, fixturePosts)
	settled(server.Client, "reader")
	require.NoError(t, os.Mkdir(filepath.Join(root, "answers"), 0o700))
	for i, path := range answerPaths() {
		require.NoError(t, os.WriteFile(filepath.Join(root, "answers", fmt.Sprint(i)), []byte(path+"\n"+server.Do("GET "+path, "")), 0o600))
	}
	server.Stop(os.Kill)
	file, err := os.Create(fmt.Sprintf("testdata/data%d.zip", journal.Version))
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(os.DirFS(root)))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
}

// TestStoredDataOpensWhole starts on the directory of each format version. It must give the same answers, and
// queries that go on from its checkpoints must give what new ones do.
func TestStoredDataOpensWhole(t *testing.T) {
	t.Parallel()
	for version := 1; version <= journal.Version; version++ {
		root := unpackFixture(t, version)
		server := servertest.Start(t, "rsp", "--dir", filepath.Join(root, "data"))
		requireAnswers(t, root, server)
		requireCarriesOn(t, server)
	}
}

func unpackFixture(t *testing.T, version int) (root string) {
	archive, err := zip.OpenReader(fmt.Sprintf("testdata/data%d.zip", version))
	require.NoError(t, err)
	root = t.TempDir()
	require.NoError(t, os.CopyFS(root, archive))
	require.NoError(t, archive.Close())
	return root
}

func requireAnswers(t *testing.T, root string, server *servertest.Process) {
	answers, _ := filepath.Glob(filepath.Join(root, "answers", "*"))
	require.NotEmpty(t, answers)
	for _, file := range answers {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		path, want, _ := strings.Cut(string(text), "\n")
		require.NotEmpty(t, want, path)
		requireSame(t, servertest.Lines(want), servertest.Lines(server.Do("GET "+path, "")), path)
	}
}

func requireCarriesOn(t *testing.T, server *servertest.Process) {
	assert.Contains(t, server.Do("POST /streams/quotes", batchOf("quotes", 0), "Idempotency-Key: 0"), `"repeated": true`)
	postAll(server, fixturePosts, fixturePosts+15)
	for name := range survivors {
		server.Do("PUT /queries/again-"+name, server.Object("/queries/" + name)["text"].(string))
		requireSame(t, settled(server.Client, "again-"+name), server.Results(name), name)
	}
}
