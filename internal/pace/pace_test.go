package pace

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

func TestElementsAreDueOnSchedule(t *testing.T) {
	const work = 10 * time.Millisecond // that each element takes
	elements := []struct {
		predicate term.Key
		second    time.Duration
	}{{"p", 100}, {"p", 102}, {"p", 102}, {"p", 90}, {"q", 5000}, {"p", 110}}
	for name, test := range map[string]struct {
		pacer Pacer
		want  []int64 // milliseconds
	}{
		"real time": {Pacer{Speed: 1}, []int64{0, 2000, 2010, 2020, 2030, 10000}},
		"faster":    {Pacer{Speed: 100}, []int64{0, 20, 30, 40, 50, 100}},
		"unpaced":   {Pacer{Speed: math.Inf(1)}, []int64{0, 10, 20, 30, 40, 50}},
		"at a rate": {Pacer{Rate: 4}, []int64{0, 250, 500, 750, 1000, 1250}},
	} {
		p, clock := test.pacer, time.UnixMilli(0)
		p.Now, p.Sleep = func() time.Time { return clock }, func(d time.Duration) { clock = clock.Add(d) }
		var got []int64
		for _, e := range elements {
			p.Wait(&framing.Element{Predicate: e.predicate, Time: timestamp.At(timestamp.Instant(e.second * time.Second))})
			got, clock = append(got, clock.UnixMilli()), clock.Add(work)
		}
		assert.Equal(t, test.want, got, name)
	}
}
