package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/servertest"
)

// A siege is clients that go on, whichever server is up.
type siege struct {
	t    *testing.T
	urls atomic.Value
	// patience, if set, is how long a server may be silent, or unable to reach its storage.
	patience time.Duration
	over     atomic.Bool
	// served counts the subscribers that have had a result.
	served atomic.Int64
	sync.WaitGroup
}

// aim sends each request from now on to any of some servers.
func (s *siege) aim(servers ...*servertest.Process) {
	var urls []string
	for _, server := range servers {
		urls = append(urls, server.URL)
	}
	s.urls.Store(urls)
}

func (s *siege) client() servertest.Client {
	urls := s.urls.Load().([]string)
	return servertest.Client{T: s.t, URL: urls[rand.IntN(len(urls))], Patience: s.patience}
}

func (s *siege) excuses(status int) bool { return s.patience > 0 && status == 503 }

// insist repeats a request until it is answered.
func (s *siege) insist(request, body string, headers ...string) {
	for ; s.t.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
		if answer, err := s.client().Try(request, body, headers...); err == nil && !s.excuses(answer.Status) {
			assert.Equal(s.t, 2, answer.Status/100, answer.Body)
			return
		}
	}
}

// produce posts until the siege is over, and writes what has been acknowledged to a file.
func (s *siege) produce(stream, path string) {
	head, all := prologue, &strings.Builder{}
	if stream == "quotes" {
		head = ""
	}
	for n := 0; !s.over.Load(); n++ {
		s.insist("POST /streams/"+stream, head+batchOf(stream, n), fmt.Sprint("Idempotency-Key: ", n))
		all.WriteString(batchOf(stream, n))
		time.Sleep(4 * time.Millisecond)
	}
	assert.NoError(s.t, os.WriteFile(path, []byte(head+all.String()), 0o600))
}

// subscribe follows a query's results, and resumes by ID.
func (s *siege) subscribe(query string, lines *[]string) {
	for ; !s.over.Load(); time.Sleep(2 * time.Millisecond) {
		response, err := s.client().Open(fmt.Sprintf("GET /queries/%s/results?after=%d", query, len(*lines)), "")
		if err != nil {
			continue
		}
		for text := bufio.NewReader(response.Body); !s.excuses(response.StatusCode) && assert.Equal(s.t, 200, response.StatusCode); {
			line, err := text.ReadString('\n')
			if err != nil {
				break
			}
			if *lines = append(*lines, strings.TrimSpace(line)); len(*lines) == 1 {
				s.served.Add(1)
			}
		}
		_ = response.Body.Close()
	}
}
