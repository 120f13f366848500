package stream_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// counting returns an input of a thousand seconds by one predicate, and then the first second by the last.
func counting(read *int, predicate, last int) stream.Input {
	return stream.Input{Name: fmt.Sprint("input ", predicate), Graphs: func(yield func(stream.Graph, error) bool) {
		for i := 1; i <= 1001; i++ {
			e := rdfstream.Element{Name: streamtest.IRI(fmt.Sprint(predicate, "-", i)), Predicate: streamtest.Predicates[predicate], Time: timestamp.At(streamtest.Second(i))}
			if *read++; i == 1001 {
				e.Predicate, e.Time = streamtest.Predicates[last], timestamp.At(0)
			}
			if !yield(streamtest.Encode([]rdfstream.Element{e}), nil) {
				return
			}
		}
	}}
}

func TestALimitBoundsWhatIsHeldForAMissingPredicate(t *testing.T) {
	run := func(limit, last int) (written, mostHeld int, err error) {
		read := 0
		u := stream.Union{Limit: limit}
		err = u.Run([]stream.Input{counting(&read, 0, 2), counting(&read, 1, last)}, func(stream.Graph) error {
			written, mostHeld = written+1, max(mostHeld, read-written)
			return nil
		})
		return written, mostHeld, err
	}
	written, mostHeld, err := run(10_000, 2)
	require.NoError(t, err)
	require.Equal(t, 2002, written)
	require.Less(t, mostHeld, 50)

	_, _, err = run(10_000, 0)
	require.ErrorContains(t, err, "input 1: the element at 1970-01-01T00:00:00Z comes too far into this input")

	written, _, err = run(0, 0)
	require.NoError(t, err)
	require.Equal(t, 2002, written)
}
