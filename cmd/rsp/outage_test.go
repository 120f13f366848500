package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/servertest"
)

func TestAFullJetStreamIsFreedByRetentionAndByDeleting(t *testing.T) {
	t.Parallel()
	url := "nats://" + brokertest.NATS(t, noCredentials, func(o *server.Options) { o.JetStreamMaxStore = 2 << 20 }).Addr
	worker := servertest.Start(t, "rsp", "--nats", url, "--upkeep", "200ms")
	post := func(stream string) int {
		answer, err := worker.Try("POST /streams/"+stream, fmt.Sprintf(`{"v": %q}`, strings.Repeat("x", 300_000)))
		require.NoError(t, err)
		return answer.Status
	}
	worker.Do("PUT /streams/brief", `{"retention": {"age": "3s"}}`)
	worker.Do("PUT /streams/other", "{}")
	until(t, func() bool { return post("brief") == 507 })
	until(t, func() bool { return post("other") == 200 })

	worker.Do("DELETE /streams/brief", "")
	until(t, func() bool { return post("other") == 507 })
	assert.Contains(t, complaint(t, 1, "migrate", url, t.TempDir()), "an rsp server is using")
	worker.Do("DELETE /streams/other", "")
	assert.Equal(t, 200, post("other"))
}

func TestWritesAreLetGoWhileJetStreamIsOut(t *testing.T) {
	t.Parallel()
	cluster := servertest.NewCluster(t)
	worker := servertest.Start(t, "rsp", "--nats", cluster.URL)
	worker.Do("POST /streams/s", `{"v": 1}`)
	worker.Do("PUT /queries/q", "FROM <s> |> MAP ?v")
	cluster.Kill(0)
	cluster.Kill(1)
	var asking sync.WaitGroup
	for request, body := range map[string]string{
		"POST /streams/s": `{"v": 2}`, "PUT /streams/new": "{}", "PUT /queries/new": "FROM <s>", "PUT /graphs?default": "<urn:a> <urn:b> 1 .", "DELETE /queries/q": "",
	} {
		asking.Go(func() {
			answer, err := worker.Try(request, body)
			if assert.NoError(t, err) {
				assert.Equal(t, 503, answer.Status, request)
			}
		})
	}
	asking.Wait()
}
