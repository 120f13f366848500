package partition_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func init() { testenv.Seed() }

func iri(local string) term.Key { return term.Make(term.IRI, "http://example.org/"+local) }

func TestKeysKeepTheirPartitions(t *testing.T) {
	var got []int
	for _, key := range []term.Key{"", iri("sensor-1"), iri("sensor-2"), term.Make(term.String, "a"), term.Make(term.Integer, "1"), term.InLanguage("a", "en")} {
		got = append(got, partition.OfKey(key, partition.Max), partition.OfKey(key, 3))
	}
	assert.Equal(t, []int{0, 0, 10, 0, 41, 0, 38, 0, 18, 0, 42, 2}, got)
}

func TestAnElementGoesByItsKey(t *testing.T) {
	by := func(predicate, object string) term.Triple {
		return term.Triple{Subject: iri("obs"), Predicate: iri(predicate), Object: iri(object)}
	}
	graph := func(about []term.Triple, triples ...term.Triple) stream.Graph {
		return stream.Graph{{Element: syntax.Element{Name: iri("e"), About: about, Graph: triples}}}
	}
	scheme, one := partition.Scheme{Count: partition.Max, By: "<http://example.org/by>"}, partition.OfKey(iri("sensor-1"), partition.Max)
	for name, c := range map[string]struct {
		stream.Graph
		want int
	}{
		"in its graph":     {graph(nil, by("to", "sensor-2"), by("by", "sensor-1")), one},
		"in an annotation": {graph([]term.Triple{by("by", "sensor-1")}), one},
		"twice":            {graph([]term.Triple{by("by", "sensor-1")}, by("by", "sensor-1")), one},
		"without one":      {graph(nil, by("bye", "sensor-1")), 0},
	} {
		part, err := scheme.OfGraph(c.Graph)
		require.Nil(t, err, name)
		assert.Equal(t, c.want, part, name)
	}

	twoKeys := graph([]term.Triple{by("by", "sensor-2")}, by("by", "sensor-1"))
	_, err := scheme.OfGraph(twoKeys)
	require.NotNil(t, err)
	assert.Contains(t, err.Cause, "has two keys")

	part, err := partition.Scheme{Count: partition.Max, By: partition.ByGraph}.OfGraph(twoKeys)
	require.Nil(t, err)
	assert.Equal(t, partition.OfKey(iri("e"), partition.Max), part)
}

func TestARecordGoesByTheTermOfItsKey(t *testing.T) {
	of := func(name string, v xsd.Value) int {
		return partition.Scheme{Count: partition.Max, By: "?k"}.OfRecord(row.Row{Shape: row.NewShape("t", name), Cells: []xsd.Value{xsd.Integer(7), v}})
	}
	one := term.Make(term.Integer, "1")
	assert.Equal(t, partition.OfKey(one, partition.Max), of("k", xsd.Integer(1)))
	assert.Equal(t, partition.OfKey(one, partition.Max), of("k", xsd.Parse(one)))
	assert.Zero(t, of("k", xsd.Value{}))
	assert.Zero(t, of("K", xsd.Integer(1)))
}

func TestAnOutlineFollowsTheFirstTimestamp(t *testing.T) {
	first := framing.Element{Predicate: iri("at"), Time: timestamp.Interval{Begin: 3, End: 5}, Unit: time.Second}
	other := framing.Element{Predicate: iri("seen"), Time: timestamp.At(1), Track: 1}
	want := partition.Outline{Predicate: iri("at"), Marks: []partition.Mark{{Interval: first.Time, Unit: time.Second}, {Unit: partition.Untimed}}}
	assert.Equal(t, want, partition.OutlineOf([][]framing.Element{{other, first}, {other}}, nil))
}

func TestAnOutlineIsReadAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var written, read partition.Outline
		plain := rapid.Bool().Draw(t, "plain")
		for _, end := range rapid.SliceOf(rapid.Int64()).Draw(t, "ends") {
			mark := partition.Mark{Interval: timestamp.At(timestamp.Instant(end)), Unit: time.Second}
			if !plain {
				mark.Begin, mark.Unit = timestamp.Instant(rapid.Int64Max(end).Draw(t, "begin")), rapid.SampledFrom([]time.Duration{partition.Untimed, 0, time.Second}).Draw(t, "unit")
			}
			written.Marks = append(written.Marks, mark)
		}
		require.NoError(t, wire.Read(wire.Write(written.Code), read.Code))
		assert.Equal(t, written, read)
	})
}

func TestEvenlySpacedRecordsTakeAByteEach(t *testing.T) {
	records := make([]row.Row, 1000)
	for i := range records {
		records[i].Time = timestamp.Instant(1_800_000_000 * time.Second).Add(time.Duration(i) * time.Millisecond)
	}
	outline := partition.OutlineOf(nil, records)
	assert.Less(t, len(wire.Write(outline.Code)), 1030)
}
