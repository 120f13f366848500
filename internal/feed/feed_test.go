package feed_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
)

// A rig runs a query over pipes, on the virtual clock of package synctest.
type rig struct {
	t       *testing.T
	writers []*io.PipeWriter
	done    chan error

	mu      sync.Mutex
	results []string
}

const (
	oneStream  = `SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW <x:w> ON <x:a> [RANGE 10s STEP 10s] { WINDOW ?w { ?s <x:p> ?o } }`
	twoStreams = `SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW <x:w> ON <x:a> [RANGE 10s STEP 10s] FROM NAMED WINDOW <x:v> ON <x:b> [RANGE 10s STEP 10s]
		{ WINDOW ?w { ?s <x:p> ?o } }`
)

func start(t *testing.T, query string, configure func(*feed.Source)) *rig {
	program, err := sparql.Parse("q.rq", query, "")
	require.NoError(t, err)
	n, err := network.New(program, network.Options{})
	require.NoError(t, err)
	r := &rig{t: t, done: make(chan error, 1)}
	n.Statements[0].Output = func(result *network.Result) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.results = append(r.results, fmt.Sprintf("%ds:%s", result.Time/1e9, result.Table.Cells[0].Value()))
		return nil
	}
	var sources []*feed.Source
	for _, in := range n.Inputs {
		reader, writer := io.Pipe()
		s := &feed.Source{
			Input: in, Open: func() (io.ReadCloser, error) { return reader, nil }, Live: true,
			Document: syntax.Document{File: in.Stream}, Framing: framing.Options{Tracks: in.Tracks},
		}
		configure(s)
		sources, r.writers = append(sources, s), append(r.writers, writer)
	}
	go func() { r.done <- feed.Run(t.Context(), sources, feed.Hooks{}) }()
	return r
}

func stamp(second int) string {
	return fmt.Sprintf("<x:g%d> <http://www.w3.org/ns/prov#generatedAtTime> %q .\n", second, time.Unix(int64(second), 0).UTC().Format(time.RFC3339))
}

func element(second int) string {
	return stamp(second) + fmt.Sprintf("<x:g%d> { <x:s> <x:p> %d }\n", second, second)
}

func (r *rig) write(input int, text string) {
	_, err := io.WriteString(r.writers[input], text)
	require.NoError(r.t, err)
}

// after lets time pass, and checks all results so far.
func (r *rig) after(d time.Duration, want string) {
	r.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	assert.Equal(r.t, want, strings.Join(r.results, " "))
}

func (r *rig) end() error {
	for _, w := range r.writers {
		require.NoError(r.t, w.Close())
	}
	return <-r.done
}

func idle(s *feed.Source) { s.Idle = time.Second }

func TestAWindowClosesOnceALaterTimestampIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, oneStream, func(*feed.Source) {})
		r.write(0, element(1)+element(9))
		r.after(time.Hour, "")
		r.write(0, stamp(10))
		r.after(0, "10s:2")
		require.NoError(t, r.end())
	})
}

func TestHeartbeatsAddTheSilenceToTheLastEventTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, oneStream, idle)
		r.write(0, element(1)+element(7))
		r.after(2999*time.Millisecond, "")
		r.after(time.Millisecond, "10s:2")
		r.write(0, element(9))
		require.ErrorContains(t, r.end(), "is late")
	})
}

func TestHeartbeatsLeaveRoomForLateness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, oneStream, func(s *feed.Source) { s.Idle, s.Input.Policy.Lateness = time.Second, 5*time.Second })
		r.write(0, element(7))
		r.after(3500*time.Millisecond, "")
		r.write(0, element(6))
		r.after(8*time.Second, "10s:2")
		require.NoError(t, r.end())
	})
}

func TestSilenceInsideAGraphDoesNotCutItInTwo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, oneStream, idle)
		r.write(0, element(1)+stamp(8)+"<x:g8> { <x:s> <x:p> 'first' .\n")
		r.after(1500*time.Millisecond, "")
		r.write(0, "<x:s> <x:p> 'second' }\n")
		r.after(2*time.Second, "10s:3")
		require.NoError(t, r.end())
	})
}

func TestSilenceEndsAMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, oneStream, func(s *feed.Source) { s.Idle, s.SkipMalformed = time.Second, true })
		r.write(0, "VERSION '1.2-messages'\n"+stamp(8)+"<x:s> <x:p> 1 .\n")
		r.after(2*time.Second, "10s:1")
		r.write(0, "MESSAGE\n"+stamp(18)+"<x:s> <x:p> 1, 2 .\n")
		r.after(2*time.Second, "10s:1 20s:2")
		require.NoError(t, r.end())
	})
}

func TestAStreamThatNeverSpokeFollowsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, twoStreams, idle)
		r.write(1, element(5)+element(6))
		r.after(7*time.Second, "10s:2")
		require.NoError(t, r.end())
	})
}

func TestOneWriterMayServeSeveralPipes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, twoStreams, func(*feed.Source) {})
		for second := range 30 {
			r.write(1, element(second))
		}
		r.after(time.Second, "")
		r.write(0, element(21))
		r.after(time.Second, "10s:10 20s:10")
		require.NoError(t, r.end())
	})
}
