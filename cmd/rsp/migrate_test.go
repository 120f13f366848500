//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/servertest"
)

// TestDataMovesToAClusterAndBack starts from the directory of a killed server.
func TestDataMovesToAClusterAndBack(t *testing.T) {
	t.Parallel()
	root, cluster := unpackFixture(t, journal.Version), servertest.NewCluster(t)
	assert.Regexp(t, `^copied \d\d logs with `, printed(t, "migrate", filepath.Join(root, "data"), cluster.URL))
	requireReplicas(t, cluster.URL, 3)
	one, other := servertest.Start(t, "rsp", "--nats", cluster.URL), servertest.Start(t, "rsp", "--nats", cluster.URL)
	requireAnswers(t, root, one)
	requireCarriesOn(t, other)

	back := filepath.Join(t.TempDir(), "back")
	assert.Contains(t, complaint(t, 1, "migrate", cluster.URL, back), "an rsp server is using that JetStream")
	want := map[string][]string{}
	for _, path := range answerPaths() {
		want[path] = servertest.Lines(one.Do("GET "+path, ""))
	}
	require.Zero(t, one.Stop(syscall.SIGTERM))
	require.Zero(t, other.Stop(syscall.SIGTERM))
	printed(t, "migrate", cluster.URL, back)
	alone := servertest.Start(t, "rsp", "--dir", back)
	for path, lines := range want {
		requireSame(t, lines, servertest.Lines(alone.Do("GET "+path, "")), path)
	}
	requireAnswers(t, root, servertest.Start(t, "rsp", "--dir", filepath.Join(root, "data")))
}

func TestAMoveThatIsCutShortStartsAgain(t *testing.T) {
	t.Parallel()
	root, broker := unpackFixture(t, journal.Version), brokertest.NATS(t, noCredentials)
	data, url, js := filepath.Join(root, "data"), "nats://"+broker.Addr, broker.JetStream(t)
	blocker, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "other", Subjects: []string{"rsp.log.static.>"}}) // which is copied last
	require.NoError(t, err)
	require.Error(t, exec.Command("rsp", "migrate", data, url).Run())
	assert.Contains(t, refusal(t, 1, "--nats", url), "a move was cut short")

	require.NoError(t, js.DeleteStream(t.Context(), blocker.CachedInfo().Config.Name))
	printed(t, "migrate", data, url)
	assert.Contains(t, complaint(t, 1, "migrate", data, url), "is not empty")
	requireAnswers(t, root, servertest.Start(t, "rsp", "--nats", url))
}

func TestAMoveLeavesOtherDataAlone(t *testing.T) {
	t.Parallel()
	from, to, none := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "none")
	assert.Contains(t, complaint(t, 1, "migrate", none, to), "has stored nothing there")
	assert.NoDirExists(t, none)
	for _, dir := range []string{from, to} {
		server := servertest.Start(t, "rsp", "--dir", dir)
		server.Do("POST /streams/"+filepath.Base(dir), `{"v": 1}`)
		assert.Contains(t, complaint(t, 1, "migrate", dir, none), "another")
		server.Stop(os.Kill)
	}
	assert.Contains(t, complaint(t, 1, "migrate", from, to), "is not empty")
	assert.Equal(t, 1, strings.Count(servertest.Start(t, "rsp", "--dir", to).Do("GET /streams/"+filepath.Base(to), ""), `"v"`))
}
