package server_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOtherSitesAreRefused(t *testing.T) {
	r := start(t, func(r *rig) { r.server.Hosts = []string{"rsp.example"} })
	for _, host := range []string{"localhost:7878", "[::1]:7878", "RSP.example"} {
		r.Do("GET /streams", "", "Host: "+host, "Origin: http://"+host)
	}
	for _, host := range []string{"elsewhere.example", "localhost.elsewhere.example", "192.0.2.1"} {
		r.refused(403, "not known as", "GET /streams", "", "Host: "+host)
	}
	for _, header := range []string{"Origin: http://elsewhere.example", "Origin: null", "Origin: http://127.0.0.1:1", "Sec-Fetch-Site: cross-site"} {
		r.refused(403, "another origin", "POST /streams/s", elements(1), header)
		r.refused(403, "another origin", "GET /queries/q/results", "", header, "Upgrade: websocket", "Connection: Upgrade")
	}
	r.Do("GET /", "", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
}

func TestEveryRouteWithDataNeedsTheToken(t *testing.T) {
	r := start(t, func(r *rig) { r.server.Token = "sesame" })
	r.refused(401, "token", "GET /streams", "", "Authorization: Bearer sesam")
	r.refused(401, "token", "GET /console/../streams", "")
	r.refused(404, "no file", "GET /console/..%2Fconsole.go", "")
	r.refused(401, "token", "GET /streams", "", "Authorization: Basic sesame")
	r.refused(404, "%2F", "GET /streams/a/b/c", "", "Authorization: bearer sesame")
	r.refused(405, "DELETE, GET, HEAD, PUT", "POST /queries/q", "", "Authorization: Bearer sesame")
	r.server.Token = ""
	r.restart()
	paths := r.Object("/openapi.json")["paths"].(map[string]any)
	require.Len(t, paths, 20)
	r.server.Token = "sesame"
	r.restart()
	for path, operations := range paths {
		for method := range operations.(map[string]any) {
			if request := strings.ToUpper(method) + " " + strings.ReplaceAll(path, "{name}", "x"); path == "/healthz" || path == "/" {
				r.Do(request, "")
			} else {
				r.refused(401, "token", request, "")
			}
		}
	}
}

func TestNothingSentMakesItReadOrConnect(t *testing.T) {
	var calls atomic.Int32
	bait := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer bait.Close()
	file := filepath.Join(t.TempDir(), "context.jsonld")
	require.NoError(t, os.WriteFile(file, []byte(`{"@context": {}}`), 0o600))
	r := start(t, func(r *rig) {
		r.service.Context = func(name string) ([]byte, error) {
			if name != "urn:given" {
				return nil, os.ErrNotExist
			}
			return []byte(`{"@context": {"@vocab": "http://example.org/"}}`), nil
		}
	})
	for _, place := range []string{bait.URL, "file://" + file} {
		for _, request := range []string{"POST /streams/s", "PUT /graphs"} {
			r.refused(400, "the server's --context", request, `{"@context": "`+place+`", "@id": "urn:a"}`, "Content-Type: application/ld+json")
			r.refused(400, "context", request, `{"@context": {"@version": 1.1, "@import": "`+place+`"}, "@id": "urn:a"}`, "Content-Type: application/ld+json")
		}
		assert.Equal(t, "s", r.ask("", "SELECT ?s FROM <"+place+"> { ?s ?p ?o }"))
		r.refused(400, "SERVICE", "GET /sparql?query="+url.QueryEscape("ASK { SERVICE <"+place+"> {} }"), "")
		r.refused(400, "no key", "PUT /streams/s", `{"source": "`+place+`"}`)
		assert.Contains(t, r.Do("PUT /queries/q", "FROM <"+place+"> |> MAP ?v"), `"exists": false`)
	}
	r.Do("PUT /graphs", `{"@context": "urn:given", "@id": "urn:a", "p": 1}`, "Content-Type: application/ld+json")
	assert.Equal(t, "o 1", r.ask("", "SELECT ?o { ?s :p ?o }"))
	assert.Zero(t, calls.Load())
}

func TestBodiesAreLimited(t *testing.T) {
	r := start(t, func(r *rig) { r.server.MaxBody, r.service.MaxTerms = 64<<10, 1<<20 })
	r.refused(413, "limit of 64 KiB", "POST /streams/s", strings.Repeat(" ", 65<<10))
	var bomb bytes.Buffer
	zipper := gzip.NewWriter(&bomb)
	_, _ = zipper.Write(make([]byte, 10<<20))
	require.NoError(t, zipper.Close())
	r.refused(413, "limit of 64 KiB", "POST /streams/s", bomb.String(), "Content-Encoding: gzip")
	r.refused(400, "cannot be read", "POST /streams/s", elements(1), "Content-Encoding: gzip")
	long := elements(1) + "PREFIX l: <urn:" + strings.Repeat("l", 30<<10) + "> :g1 { l:a l:b " + strings.Repeat("l:c, l:d, ", 50) + "1 }"
	r.refused(413, "the terms, written in full, pass the limit of 1 MiB", "POST /streams/s", long)
	r.refused(413, "the terms, written in full", "POST /graphs", long)
	r.refused(400, "limit", "POST /streams/s", prologue+":a :b "+strings.Repeat("[ :b ", 5000))
	r.refused(400, "limit", "PUT /queries/q", "SELECT * "+strings.Repeat("{", 50000))
	r.refused(413, "limit of 256 KiB", "PUT /queries/q", strings.Repeat(" ", 257<<10))
}

func TestOverloadIs429(t *testing.T) {
	r := start(t, func(r *rig) { r.server.MaxBody, r.server.MaxPending = 1<<20, 1<<20 })
	r.Choose = nil // each worker has its own allowance
	body, feed := io.Pipe()
	request, err := http.NewRequest(http.MethodPost, r.URL+"/streams/s", body)
	require.NoError(t, err)
	request.ContentLength = 1 << 20
	status := make(chan int)
	go func() {
		defer close(status)
		if response, err := http.DefaultClient.Do(request); assert.NoError(t, err) {
			assert.NoError(t, response.Body.Close())
			status <- response.StatusCode
		}
	}()
	_, err = io.WriteString(feed, elements(1)+strings.Repeat(" ", 1<<19))
	require.NoError(t, err)
	r.eventually(func() bool { return strings.Contains(r.Do("GET /metrics", ""), "rsp_pending_bytes 1.0") })
	answer, err := r.Try("POST /streams/t", elements(1))
	require.NoError(t, err)
	assert.Equal(t, []any{429, "1"}, []any{answer.Status, answer.Header.Get("Retry-After")})
	_, err = io.WriteString(feed, strings.Repeat(" ", 1<<19-len(elements(1))))
	require.NoError(t, err)
	require.NoError(t, feed.Close())
	assert.Equal(t, 200, <-status)
	r.eventually(func() bool { return strings.Contains(r.Do("GET /metrics", ""), "rsp_pending_bytes 0") })
	r.Do("POST /streams/t", elements(1))
}
