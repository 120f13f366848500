package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUncleanPathIsNotRedirected(t *testing.T) {
	r := start(t)
	for _, path := range []string{"//streams/s", "/streams//s", "/streams/./s", "/streams/t/../s", "/streams/s/", "/streams/http://example.org/s", "//"} {
		r.refused(404, `there is nothing at "`+path+`"`, "POST "+path, elements(1))
	}
	assert.JSONEq(t, "[]", r.Do("GET /streams", ""))
	r.Do("POST /streams/http:%2F%2Fexample.org%2F..%2Fs", elements(1))
}

func TestABadHandshakeIsAProblem(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[RANGE PT1S]"))
	for _, spoiled := range []string{"Connection: keep-alive", "Sec-WebSocket-Version: 8", "Sec-WebSocket-Key: ", "Sec-WebSocket-Key: c2hvcnQ="} {
		r.refused(400, "no WebSocket handshake", "GET /queries/q/results", "",
			"Upgrade: websocket", "Connection: keep-alive, Upgrade", "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==", spoiled)
	}
}

func TestTheTypeWithTheBestQualityIsGiven(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/s", elements(1))
	for accept, want := range map[string]string{
		"*/*, application/trig;q=0.1":                    "application/n-quads",
		"application/*;q=0.9, application/ld+json;q=0.1": "application/trig",
		"*/*, application/ld+json, application/trig":     "application/ld+json",
		"application/trig;q=0, */*":                      "application/n-quads",
		"application/*;q=0, application/ld+json":         "application/ld+json",
		"*/*;q=0, application/n-quads;q=0.1":             "application/n-quads",
		"application/trig;q=0.0, application/*;q=.5":     "application/n-quads",
	} {
		answer, err := r.Try("GET /streams/s", "", "Accept: "+accept)
		require.NoError(t, err)
		assert.Equal(t, want, answer.Header.Get("Content-Type"), accept)
	}
	for _, accept := range []string{"application/trig;q=0", "*/*;q=0", "application/*;q=0, */*"} {
		r.refused(406, "syntax asked for", "GET /streams/s", "", "Accept: "+accept)
	}
}

func TestOpenAPINamesTheHeaders(t *testing.T) {
	paths := start(t).Object("/openapi.json")["paths"].(map[string]any)
	for header, operation := range map[string]any{
		"Idempotency-Key": paths["/streams/{name}"].(map[string]any)["post"],
		"Last-Event-ID":   paths["/queries/{name}/results"].(map[string]any)["get"],
	} {
		assert.Contains(t, operation.(map[string]any)["parameters"], map[string]any{"name": header, "in": "header", "schema": map[string]any{"type": "string"}})
	}
}

func TestSPARQLResultsAreNoStream(t *testing.T) {
	start(t).refused(415, "as CSV", "POST /streams/s", "{}", "Content-Type: application/sparql-results+json")
}

func TestABrowserResumesEventsAndStopsAtTheirEnd(t *testing.T) {
	r := start(t)
	const accept = "Accept: text/event-stream"
	r.Do("PUT /queries/q", sum("[NOW]"))
	r.Do("POST /streams/s", elements(1, 2, 3))
	assert.Equal(t, "id: 2\n\n", r.Do("GET /queries/q/results?after=now&follow=false", "", accept))
	r.Do("POST /streams/s", elements(4))
	assert.Regexp(t, "^id: 3\ndata: .*\n\n$", r.Expect(200, "GET /queries/q/results?after=now&follow=false", "", accept, "Last-Event-ID: 2"))
	r.Expect(204, "GET /queries/q/results?after=now&follow=false", "", accept, "Last-Event-ID: 3")
}
