// Package servertest calls a server as a user would, and runs one as a process. Only tests and benchmarks import it.
package servertest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Client calls the server at a URL.
type Client struct {
	T   testing.TB
	URL string
	// Choose, if set, gives the URL for each request instead.
	Choose func() string
	// Patience, if set, limits a request with the reading of its answer.
	Patience time.Duration
}

// An Answer is a whole response.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

// Open sends a request such as "GET /streams", with headers such as "Accept: text/csv".
func (c Client) Open(request, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(request, " ")
	if c.Choose != nil {
		c.URL = c.Choose()
	}
	r, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			r.Host = value
		} else {
			r.Header.Set(name, value)
		}
	}
	client := http.Client{Transport: transport, Timeout: c.Patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(r)
}

// Try is [Client.Open] that reads the answer.
func (c Client) Try(request, body string, headers ...string) (Answer, error) {
	response, err := c.Open(request, body, headers...)
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	text, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, string(text)}, err
}

// Expect returns the body of an answer that must have a status.
func (c Client) Expect(status int, request, body string, headers ...string) string {
	c.T.Helper()
	answer, err := c.Try(request, body, headers...)
	require.NoError(c.T, err, request)
	require.Equal(c.T, status, answer.Status, "%s: %s", request, answer.Body)
	return answer.Body
}

// Do returns the body of an answer that must be a success.
func (c Client) Do(request, body string, headers ...string) string {
	c.T.Helper()
	answer, err := c.Try(request, body, headers...)
	require.NoError(c.T, err, request)
	require.Equal(c.T, 2, answer.Status/100, "%s: %s", request, answer.Body)
	return answer.Body
}

// Object returns the JSON object at a path.
func (c Client) Object(path string) (object map[string]any) {
	c.T.Helper()
	require.NoError(c.T, json.Unmarshal([]byte(c.Do("GET "+path, "")), &object))
	return object
}

// Results returns the lines that a query has given for all that has been posted.
func (c Client) Results(query string) []string {
	c.T.Helper()
	return Lines(c.Do("GET /queries/"+query+"/results?follow=false", ""))
}

// Lines returns those of a text, without their ends.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

// WithoutIDs returns results as rsp run prints them.
func WithoutIDs(lines []string) (bare []string) {
	for _, line := range lines {
		_, rest, _ := strings.Cut(line, ",")
		bare = append(bare, "{"+rest)
	}
	return bare
}
