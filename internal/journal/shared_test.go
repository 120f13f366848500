package journal

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/partition"
)

// openTwice returns one log as two processes see it.
func openTwice(t *testing.T) (one, other *Log[int, string]) {
	t.Parallel()
	o := Options{URL: brokertest.NATS(t, brokertest.Options{}).Addr}
	_, one = open(t, o)
	_, other = open(t, o)
	return one, other
}

func TestAPenThatIsOvertakenWritesNothing(t *testing.T) {
	one, other := openTwice(t)
	stale, err := one.Seize(t.Context())
	require.NoError(t, err)
	_, err = stale.Append(1, "first", false)
	require.NoError(t, err)

	fresh, err := other.Seize(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, fresh.Before.Head)
	for _, body := range []string{"stale", strings.Repeat("s", 3*partSize)} {
		_, err = stale.Append(2, body, false)
		require.ErrorIs(t, err, ErrOvertaken)
	}
	require.ErrorIs(t, stale.Release(), ErrOvertaken)
	_, err = fresh.Append(2, "second", false)
	require.NoError(t, err)
	require.NoError(t, one.Refresh(t.Context()))
	assert.Equal(t, []string{"first", "second"}, bodies(t, one))
}

func TestWritersTakeTurns(t *testing.T) {
	one, other := openTwice(t)
	var writing sync.WaitGroup
	for _, log := range []*Log[int, string]{one, other} {
		writing.Go(func() {
			for written := 0; written < 30; {
				pen := log.Pen()
				if _, err := pen.Append(pen.Before.Head+1, strconv.Itoa(pen.Before.Head+1), false); err == nil {
					written++
				} else if !assert.ErrorIs(t, err, ErrOvertaken) || !assert.NoError(t, log.Refresh(t.Context())) {
					return
				}
			}
		})
	}
	writing.Wait()
	require.NoError(t, one.Refresh(t.Context()))
	all := bodies(t, one)
	require.Len(t, all, 60)
	for i, body := range all {
		assert.Equal(t, strconv.Itoa(i+1), body)
	}
}

func TestAwaitWaitsForAHolderAndOvertakesOneWhoHasStopped(t *testing.T) {
	one, other := openTwice(t)
	stopped, err := one.Seize(t.Context())
	require.NoError(t, err)
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, other.Await(brief), context.DeadlineExceeded)
	require.NoError(t, other.Await(t.Context()))
	_, err = stopped.Append(1, "too late", false)
	assert.ErrorIs(t, err, ErrOvertaken)
}

func TestASectionIsReadWithTheFirstAlone(t *testing.T) {
	one, other := openTwice(t)
	one.format.Split = func(body string) []string { return strings.Split(body, "|") }
	other.format.Join = func(sections []string) (string, bool) { return strings.Join(sections, "|"), true }
	long := strings.Repeat("b", partSize+1)
	add(t, one, 1, "head|a|"+long+"|c")
	require.NoError(t, other.Refresh(t.Context()))
	for section, want := range []string{"head|a|" + long + "|c", "head|a||", "head||" + long + "|", "head|||c"} {
		entry, err := other.NextSection(t.Context(), 0, &Ahead{}, func(int) int { return section })
		require.NoError(t, err)
		assert.True(t, want == entry.Body, section)
	}
}

func TestAReaderWhoIsBehindGetsEachEntryOnce(t *testing.T) {
	one, other := openTwice(t)
	var want []string
	for i := range 2*aheadEntries + 9 {
		body := strconv.Itoa(i) + strings.Repeat("x", map[int]int{5: partSize + 1, 70: aheadSize + 1}[i])
		if add(t, one, i, body); i == 20 {
			require.NoError(t, one.Pen().write([]message{{part, []byte("of an entry that was never ended")}}))
			require.NoError(t, one.Refresh(t.Context()))
		}
		want = append(want, body)
	}
	require.NoError(t, other.Refresh(t.Context()))
	var ahead Ahead
	after, most := uint64(0), 0
	for i, body := range want {
		entry, err := other.NextSection(t.Context(), after, &ahead, nil)
		require.NoError(t, err)
		require.True(t, body == entry.Body, i)
		after, most = entry.Seq, max(most, len(ahead.ends))
	}
	assert.Equal(t, aheadEntries-1, most)
}

func TestTheLargestEndFitsWhatAServerMustTake(t *testing.T) {
	t.Parallel()
	taking := func(most int32) Options {
		return Options{Log: quiet, URL: brokertest.NATS(t, brokertest.Options{}, func(o *server.Options) { o.MaxPayload = most }).Addr}
	}
	_, err := Open(t.Context(), taking(largestMessage-1))
	assert.ErrorContains(t, err, "max_payload")

	s, _ := open(t, taking(largestMessage))
	format := texts
	format.Split = func(body string) []string {
		return append([]string{body}, slices.Repeat([]string{body[:shortSection]}, partition.Max)...)
	}
	log, err := OpenLog(t.Context(), s, "b", format)
	require.NoError(t, err)
	add(t, log, 1, strings.Repeat("x", partSize-16))
}
