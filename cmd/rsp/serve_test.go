package main

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/servertest"
)

// refusal returns what a server says that must not start.
func refusal(t *testing.T, status int, flags ...string) string {
	t.Helper()
	server, url := servertest.Launch(t, "rsp", flags...)
	require.Empty(t, <-url, "it started")
	assert.Equal(t, status, server.Wait(), server.Log())
	return server.Log()
}

func TestTerminationIsClean(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := servertest.Start(t, "rsp", "--dir", dir)
	assert.Contains(t, refusal(t, 1, "--dir", dir), "another rsp server is using this directory")
	server.Do("PUT /queries/q", survivors["dips"])
	subscriber, err := server.Open("GET /queries/q/results", "")
	require.NoError(t, err)
	for n := range 10 {
		server.Do("POST /streams/quotes", batchOf("quotes", n))
	}
	want := server.Results("q")
	text := bufio.NewReader(subscriber.Body)
	for range want {
		_, err := text.ReadString('\n')
		require.NoError(t, err)
	}
	assert.Equal(t, 0, server.Stop(syscall.SIGTERM))
	rest, err := io.ReadAll(text)
	require.NoError(t, err)
	assert.Empty(t, rest)
	assert.NotRegexp(t, "WARN|ERROR", server.Log())
	assert.Equal(t, want, servertest.Start(t, "rsp", "--dir", dir).Results("q"))
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestABadCallMakesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	connectors := func(text string) string { return "--connectors=" + writeFile(t, "c.json", text) }
	for flag, words := range map[string]string{
		"--listen=192.0.2.1:7878":                        "so it needs a token",
		"--listen=7878":                                  "write HOST:PORT",
		"--tls-cert=cert.pem":                            "go together",
		"--max-body=12":                                  "this is no size",
		"--query-time=0":                                 "more than 0",
		"--nats=nats://127.0.0.1":                        "give one of them",
		"--token-file=" + writeFile(t, "token", "\n"):    "does not hold one token",
		connectors("{\"sources\": [\n {\"title\": 1}]}"): `c.json:2:3: there is no key "title"; use one of: ca_file,`,
		connectors(`{"sources": [{"name": "a", "url": "mqtt://127.0.0.1/t"}]}`):                  `source 1: it names no "stream"`,
		connectors(`{"sinks": [{"name": "a", "query": "q", "url": "mqtt://127.0.0.1/t?qs=1"}]}`): "sink 1: ",
	} {
		assert.Contains(t, refusal(t, 2, "--dir", dir, flag), words)
	}
	assert.NoDirExists(t, dir)
}

func TestTLSAndATokenLeaveNoSecretInTheLog(t *testing.T) {
	t.Parallel()
	certificates := brokertest.NewCertificates(t)
	server := servertest.Start(t, "rsp", "--dir", t.TempDir(), "--log-level", "debug", "--token-file", writeFile(t, "token", "\uFEFFopen-sesame\r\n"),
		"--tls-cert", certificates.CertFile, "--tls-key", certificates.KeyFile,
		"--connectors", writeFile(t, "c.json", `{"sources": [{"name": "a", "stream": "s", "url": "mqtt://ann:sesame-too@`+brokertest.FreeAddr(t)+`/t"}]}`))
	require.True(t, strings.HasPrefix(server.URL, "https://"))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificates.Server().ClientCAs}, ForceAttemptHTTP2: true}}
	for token, want := range map[string]int{"open-sesame": 200, "wrong-sesame": 401} {
		request, err := http.NewRequest(http.MethodGet, server.URL+"/sparql?query=ASK{}&key="+token, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}
	until(t, func() bool { return strings.Contains(server.Log(), "will try again") })
	assert.Equal(t, 0, server.Stop(os.Interrupt))
	assert.Contains(t, server.Log(), "status=401")
	assert.NotContains(t, server.Log(), "sesame")
}

func until(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "it never happened")
	}
}

func TestAnOutsideJetStreamMayGoAndComeBack(t *testing.T) {
	t.Parallel()
	broker := brokertest.NATS(t, brokertest.Options{})
	flags := []string{"--nats", strings.TrimSuffix(broker.URL(""), "/")}
	server := servertest.Start(t, "rsp", flags...)
	assert.Contains(t, refusal(t, 1, append(flags, "--replicas", "3")...), "the data in JetStream has 1 replicas, and not 3")
	server.Do("PUT /queries/q", survivors["dips"])
	for n := range 12 {
		switch n {
		case 4:
			broker.Stop()
			until(t, func() bool { answer, _ := server.Try("GET /healthz", ""); return answer.Status == 503 })
			server.Expect(503, "POST /streams/quotes", batchOf("quotes", n))
			broker.Start()
			until(t, func() bool { answer, _ := server.Try("GET /healthz", ""); return answer.Status == 200 })
		case 8:
			server.Stop(os.Kill)
			server = servertest.Start(t, "rsp", flags...)
		}
		server.Do("POST /streams/quotes", batchOf("quotes", n))
	}
	server.Do("PUT /queries/again", survivors["dips"])
	require.NotEmpty(t, server.Results("q"))
	assert.Equal(t, server.Results("again"), server.Results("q"))
}

// TestTheServersConnectors sends records through each broker to a stream, and the results back, with the server killed between the halves.
func TestTheServersConnectors(t *testing.T) {
	t.Parallel()
	for name, urls := range map[string]func(*testing.T) (in, out string){
		"mqtt": func(t *testing.T) (string, string) {
			broker := brokertest.Mosquitto(t, brokertest.Options{})
			return broker.URL("in"), broker.URL("out")
		},
		"kafka": func(t *testing.T) (string, string) {
			broker := brokertest.Kafka(t, brokertest.Options{})
			broker.AddTopic(t, "in", 1)
			broker.AddTopic(t, "out", 1)
			return broker.URL("in"), broker.URL("out")
		},
		"nats": func(t *testing.T) (string, string) {
			broker := brokertest.NATS(t, brokertest.Options{})
			broker.AddStream(t, "both", "in", "out")
			return broker.URL("in"), broker.URL("out")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in, out := urls(t)
			results, err := connector.OpenSource(t.Context(), connector.Endpoint{URL: out}, connector.SourceOptions{})
			require.NoError(t, err)
			defer func() { assert.NoError(t, results.Close()) }()
			file := fmt.Sprintf(`{"sources": [{"name": "from", "url": %q, "stream": "r"}], "sinks": [{"name": "to", "url": %q, "query": "q"}]}`, in, out)
			flags := []string{"--dir", t.TempDir(), "--connectors", writeFile(t, "c.json", file)}
			server := servertest.Start(t, "rsp", flags...)
			server.Do("PUT /queries/q", "FROM <r> |> COMPUTE (SUM(?v) AS ?sum) OVER [ALL] |> MAP ?sum (TOPIC() AS ?topic)")
			until(t, func() bool { return strings.Contains(server.Log(), "source connected") })
			brokertest.Publish(t, in, `{"v": 1}`, `{"v": oops}`, `{"v": 2}`)
			received := brokertest.Collect(t, results, 2)
			if name == "mqtt" { // which would repeat what a kill leaves unacknowledged
				server.Stop(syscall.SIGTERM)
			}
			server.Stop(os.Kill)
			brokertest.Publish(t, in, `{"v": 4}`)
			server = servertest.Start(t, "rsp", flags...)
			for !strings.Contains(string(received[len(received)-1].Payload), `"id":3`) {
				received = append(received, brokertest.Collect(t, results, 1)...)
			}
			byID := map[string]string{}
			for _, m := range received {
				byID[m.ID] = string(m.Payload)
			}
			logged := server.Results("q")
			assert.ElementsMatch(t, logged, slices.Collect(maps.Values(byID)))
			assert.Regexp(t, `"sum":{"type":"literal","value":"7".*"value":"in"`, logged[2])
			assert.Regexp(t, `^{.*"detail":"from \(in.*oops.*}\n$`, server.Do("GET /streams/r/rejects", ""))
		})
	}
}
