package fetch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/fetch"
)

const context = `{"@context":{}}`

func serve(t *testing.T) (contexts fetch.Contexts, url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body := context
		switch r.URL.Path {
		case "/volatile":
			w.Header().Set("Cache-Control", "no-store")
		case "/stale":
			w.Header().Set("Cache-Control", "max-age=0")
		case "/expired":
			w.Header().Set("Expires", "0")
		case "/overruled":
			w.Header().Set("Expires", "0")
			w.Header().Set("Cache-Control", "max-age=600")
		case "/two-lines":
			w.Header()["Cache-Control"] = []string{"public", "no-store"}
		case "/page", "/loop":
			w.Header().Set("Link", `<`+strings.Replace(r.URL.Path, "page", "plain", 1)+`>; rel="alternate"; type="application/ld+json"`)
			body = "<html>"
		case "/huge":
			body = strings.Repeat(" ", fetch.MaxBytes) + context
		case "/busy":
			body = `{"error":"busy"}`
		case "/absent":
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return fetch.Contexts{Client: server.Client(), Cache: t.TempDir()}, server.URL, requests
}

func TestAContextIsCachedAsItsServerAllows(t *testing.T) {
	for path, want := range map[string]int32{"/plain": 1, "/page": 2, "/volatile": 3, "/stale": 3, "/expired": 3, "/overruled": 1, "/two-lines": 3} {
		contexts, url, requests := serve(t)
		for range 3 {
			text, err := contexts.Get(url + path)
			require.NoError(t, err)
			assert.JSONEq(t, context, string(text))
		}
		assert.Equal(t, want, requests.Load(), path)
	}
}

func TestAnAnswerThatIsNoContextIsNotCached(t *testing.T) {
	contexts, url, requests := serve(t)
	for range 2 {
		_, err := contexts.Get(url + "/busy")
		require.NoError(t, err)
	}
	assert.Equal(t, int32(2), requests.Load())
}

func TestFailuresNameTheirCause(t *testing.T) {
	contexts, url, _ := serve(t)
	for target, want := range map[string]string{
		url + "/huge":           "limit of 4 MiB",
		url + "/absent":         "404 Not Found",
		url + "/loop":           "is not JSON",
		"file://" + t.TempDir(): "no http or https URL",
	} {
		_, err := contexts.Get(target)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "--context URL=FILE")
	}
}

type silence struct{}

func (silence) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestASilentServerIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := fetch.Contexts{Client: &http.Client{Transport: silence{}}}.Get("http://contexts.invalid/c")
		require.ErrorContains(t, err, "longer than the limit of 10s")
	})
}
