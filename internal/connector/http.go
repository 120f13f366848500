package connector

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"mime"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rdfstream/rsp/internal/diag"
)

func (t *target) httpClient(wait time.Duration) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: patience}).DialContext,
			TLSClientConfig: t.tls, TLSHandshakeTimeout: patience, ResponseHeaderTimeout: wait,
		},
		CheckRedirect: func(next *http.Request, before []*http.Request) error {
			// A POST that became a GET would succeed with nothing stored.
			if first := before[0]; len(before) >= 10 || next.Method != first.Method || first.URL.Scheme == "https" && next.URL.Scheme != "https" {
				return http.ErrUseLastResponse
			}
			next.Header.Del("Referer") // it has the query
			return nil
		},
	}
}

func (t *target) httpHeader() http.Header {
	header := http.Header{"User-Agent": {"rsp"}}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+t.Token)
	} else if t.Username != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(t.Username+":"+t.Password)))
	}
	return header
}

func mediaType(r *http.Response) string {
	name, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // empty if it is malformed
	return name
}

var passingStatuses = []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// statusError explains an answer that is no success, with the detail of its problem document.
func statusError(r *http.Response) error {
	cause, remedy := "the server answers "+strings.TrimSpace(strconv.Itoa(r.StatusCode)+" "+http.StatusText(r.StatusCode)), "check the URL"
	var problem struct{ Title, Detail string }
	if r.Body != nil && mediaType(r) == "application/problem+json" && json.NewDecoder(io.LimitReader(r.Body, 64<<10)).Decode(&problem) == nil {
		if detail := cmp.Or(problem.Detail, problem.Title); detail != "" {
			cause, remedy = cause+": "+strings.Join(strings.FieldsFunc(detail, unicode.IsControl), " "), ""
		}
	}
	switch {
	case r.StatusCode == http.StatusUnauthorized || r.StatusCode == http.StatusForbidden:
		remedy = "check the credentials; #token_env=VARIABLE after the URL gives a bearer token"
	case slices.Contains(passingStatuses, r.StatusCode):
		return &setback{cause, "try again later", retryAfter(r.Header.Get("Retry-After"))}
	}
	return &diag.Error{Cause: cause, Remedy: remedy}
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// An httpSink posts each message.
type httpSink struct {
	*target
	client *http.Client
	// reached is set once the server has answered. Until then a failure is more likely a wrong address than an outage.
	reached bool
}

func openHTTPSink(_ context.Context, t *target) (Sink, error) {
	return &httpSink{target: t, client: t.httpClient(time.Minute)}, nil
}

func (s *httpSink) Send(ctx context.Context, messages []Message) error {
	for _, m := range messages {
		m.ID = cmp.Or(m.ID, rand.Text())
		if err := s.persist(ctx, func() error { return s.post(ctx, &m) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *httpSink) post(ctx context.Context, m *Message) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address, bytes.NewReader(m.Payload))
	if err != nil {
		return s.explain(err)
	}
	request.Header = s.httpHeader()
	request.Header.Set("Content-Type", cmp.Or(m.ContentType, "application/octet-stream"))
	request.Header.Set("Idempotency-Key", m.ID)
	response, err := s.client.Do(request)
	if err != nil && !s.reached {
		return s.explain(err)
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // the status has said all
	if s.reached = true; response.StatusCode/100 != 2 {
		return statusError(response)
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	return nil
}

func (s *httpSink) Close() error {
	s.client.CloseIdleConnections()
	return nil
}
