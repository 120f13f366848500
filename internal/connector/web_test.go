package connector_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
)

// serve answers each request with the next handler, and all must be used.
func serve(t *testing.T, handlers ...http.HandlerFunc) string {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := int(calls.Add(1)); n <= len(handlers) {
			handlers[n-1](w, r)
		}
	}))
	t.Cleanup(func() {
		server.Close()
		assert.EqualValues(t, len(handlers), calls.Load())
	})
	return server.URL
}

// answer sends each piece by itself.
func answer(status int, contentType string, pieces ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		for _, piece := range pieces {
			_, _ = io.WriteString(w, piece)
			w.(http.Flusher).Flush()
		}
	}
}

func thenBreak(h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h(w, r)
		panic(http.ErrAbortHandler)
	}
}

func events(t *testing.T, lastID string, pieces ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, lastID, r.Header.Get("Last-Event-ID"))
		answer(200, "text/event-stream; charset=utf-8", pieces...)(w, r)
	}
}

func TestServerSentEvents(t *testing.T) {
	t.Parallel()
	r := read(t, serve(t,
		events(t, "", "\uFEFFretry: 1\n: remark\ndata:a\r", "\ndata:  b\rdata\nid: 1\nevent: e\nother: x\n\r\n", "event: none\n\ndata\n\nid: 2\ndata: unfinished\n"),
		thenBreak(events(t, "1", "id: x\x00\ndata: c\n\nid: 3\n\n")),
		answer(503, "text/plain"),
		answer(200, "text/html", "<p>Back soon</p>"),
		events(t, "3", "data: ", strings.Repeat("x", 16<<20+1), "\n\nid: 4\ndata: d\n\n"),
		answer(204, ""),
	), options{})
	got := brokertest.Collect(t, r, 2)
	assert.Equal(t, message{Topic: "e", ID: "1", Place: `event "1"`, Payload: []byte("a\n b\n")}, got[0])
	assert.Equal(t, []string{"a\n b\n", "", "c", "d"}, append(payloads(got), r.all()...))
	assert.Contains(t, r.log(), "passes the limit of 16 MiB")
}

func TestEventsResumeAndAreFiltered(t *testing.T) {
	t.Parallel()
	url := serve(t, events(t, "", "id: 7\nevent: e\ndata: a\n\nevent: ping\ndata: x\n\n"), events(t, "7", "event: e\ndata: b\n\n")) + "/feed#event=e&until=end"
	r := read(t, url, options{})
	assert.Equal(t, []string{"a"}, r.all())
	assert.JSONEq(t, `{"version":1,"kind":"sse","of":"feed","id":"7"}`, string(r.cursor))
	assert.Equal(t, []string{"b"}, read(t, url, options{Resume: r.cursor}).all())
}

func TestLinesAndDocuments(t *testing.T) {
	t.Parallel()
	const lines = "application/x-ndjson"
	assert.Equal(t, []string{"a", "b", "c"}, read(t, serve(t, thenBreak(answer(200, lines, "a\r\n\nhalf")), answer(200, lines, "b\nc")), options{}).all())
	assert.Equal(t, []string{"a\nb\n"}, read(t, serve(t, answer(200, "text/turtle", "a\n", "b\n")), options{}).all())

	r := read(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		answer(200, lines, "a\n")(w, r)
	}), options{})
	require.Equal(t, []string{"a"}, r.next(1))
	_, err := r.Receive(brokertest.Context(t))
	assert.ErrorContains(t, err, "cut short")
}

func TestWebErrorsShowNoSecret(t *testing.T) {
	t.Setenv("RSP_TEST_TOKEN", "opensesame")
	echo := func(w http.ResponseWriter, r *http.Request) {
		answer(401, "application/problem+json", fmt.Sprintf(`{"detail":%q}`, r.Header.Get("Authorization")+" and "+r.URL.RawQuery+" are wrong"))(w, r)
	}
	url := serve(t, echo, echo)
	const rest = "/feed?key=abracadabra#token_env=RSP_TEST_TOKEN"
	for _, url := range []string{url, "ws" + url[len("http"):]} {
		assert.Contains(t, refused(t, url+rest), url+"/feed: the server answers 401 Unauthorized: Bearer *** and key=*** are wrong")
	}
	nobody := brokertest.FreeAddr(t)
	for _, scheme := range []string{"http://", "ws://"} {
		reason := refused(t, scheme+nobody+"/feed?k=abc")
		assert.Contains(t, reason, "cannot connect")
		assert.NotContains(t, reason, "abc")
	}
	assert.ErrorContains(t, write(t, "http://"+nobody+"/feed").Send(brokertest.Context(t), brokertest.Messages("a")), "cannot connect")
}

func socket(t *testing.T, end websocket.StatusCode, payloads ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if !assert.NoError(t, err) {
			return
		}
		for _, payload := range payloads {
			assert.NoError(t, conn.Write(r.Context(), websocket.MessageText, []byte(payload)))
		}
		_ = conn.Close(end, "")
	}
}

func TestWebSocket(t *testing.T) {
	t.Parallel()
	url := serve(t, socket(t, websocket.StatusGoingAway, "a\nb", strings.Repeat("x", 17<<20), "c"), socket(t, websocket.StatusNormalClosure, "d"))
	r := read(t, "ws"+url[len("http"):], options{})
	assert.Equal(t, []string{"a\nb", "c", "d"}, r.all())
	assert.Contains(t, r.log(), "passes the limit of 16 MiB")
}

func TestAWebSocketMayCloseWithNoStatus(t *testing.T) {
	t.Parallel()
	url := serve(t, socket(t, websocket.StatusNoStatusRcvd, "a"))
	assert.Equal(t, []string{"a"}, read(t, "ws"+url[len("http"):], options{}).all())
}

func TestWebOverTLS(t *testing.T) {
	t.Parallel()
	certificates := brokertest.NewCertificates(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Header.Get("Upgrade") != "" {
			socket(t, websocket.StatusNormalClosure, user+password)(w, r)
		} else {
			answer(200, "text/plain", user+password)(w, r)
		}
	}))
	server.TLS = certificates.Server()
	server.StartTLS()
	defer server.Close()
	for _, scheme := range []string{"https", "wss"} {
		url := scheme + "://a:b@" + server.Listener.Addr().String()
		assert.Equal(t, []string{"ab"}, read(t, url+"#"+certificates.Parameters(), options{}).all())
		assert.Contains(t, refused(t, url), "ca_file")
	}
}

func TestPostsAreRetriedUnderOneKey(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 10)
	noting := func(h http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			seen <- r.Header.Get("Idempotency-Key") + " " + r.Header.Get("Content-Type") + " " + string(body)
			w.Header().Set("Retry-After", "0")
			h(w, r)
		}
	}
	sink := write(t, serve(t,
		noting(answer(429, "")), noting(thenBreak(answer(200, ""))), noting(answer(503, "")), noting(answer(204, "")),
		answer(422, "application/problem+json", `{"title":"Bad","detail":"body:1:2: no timestamp"}`),
		http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP,
	))
	ctx := brokertest.Context(t)
	require.NoError(t, sink.Send(ctx, []message{{ID: "k", ContentType: "application/trig", Payload: []byte("a")}}))
	require.Len(t, seen, 4)
	for range 4 {
		assert.Equal(t, "k application/trig a", <-seen)
	}
	assert.ErrorContains(t, sink.Send(ctx, brokertest.Messages("b", "never sent")), "422 Unprocessable Entity: body:1:2: no timestamp")
	assert.ErrorContains(t, sink.Send(ctx, brokertest.Messages("c")), "302 Found")
}

func TestAnEventIDThatNoHeaderCouldCarryStopsTheSource(t *testing.T) {
	t.Parallel()
	r := read(t, serve(t, events(t, "", "id: 1\ndata: a\n\nid: "+strings.Repeat("9", 4097)+"\ndata: b\n\n")), options{})
	require.Equal(t, []string{"a"}, r.next(1))
	_, err := r.Receive(brokertest.Context(t))
	assert.ErrorContains(t, err, "limit of 4096 bytes")
}
