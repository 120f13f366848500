package wire_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

type sample struct {
	numbers []int64
	large   uint64
	real    float64
	counts  map[string]int
	triples []term.Triple
	rows    []row.Row
}

func (s *sample) describe(c *wire.Codec) {
	wire.List(c, &s.numbers, wire.Int)
	wire.Int(c, &s.large)
	c.Float(&s.real)
	wire.Map(c, &s.counts, wire.Int)
	wire.Triples(c, &s.triples)
	wire.List(c, &s.rows, wire.Row)
}

func filled() *sample {
	thing, shape := term.Make(term.IRI, "x:a"), row.NewShape("a", "b")
	return &sample{
		[]int64{0, -1, math.MinInt64, math.MaxInt64}, math.MaxUint64, -0.1, map[string]int{"": 1, "b": -2},
		[]term.Triple{{Subject: thing, Predicate: thing, Object: term.InLanguage("hi", "en")}},
		[]row.Row{
			{Shape: shape, Cells: []xsd.Value{xsd.Parse(thing), {}}, Stamp: row.Stamp{Time: -5, Unit: 1, Line: 2, Column: 3, Input: 4, Partial: true}},
			{Shape: shape, Cells: []xsd.Value{{}, xsd.Parse(term.Make(term.Decimal, "1.50"))}},
		},
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	var got sample
	require.NoError(t, wire.Read(wire.Write(filled().describe), got.describe))
	assert.Equal(t, filled(), &got)
	assert.Same(t, got.rows[0].Shape, got.rows[1].Shape)
}

func TestTheBytesAreAsDocumented(t *testing.T) {
	texts := []string{"ab", "", "ab"}
	assert.Equal(t, []byte{5, 3, 0, 2, 'a', 'b', 0, 0, 1}, wire.Write(func(c *wire.Codec) {
		wire.Int(c, new(-3))
		wire.List(c, &texts, wire.Text)
	}))
}

func TestDataThatIsCutShortOrTooLongIsDamaged(t *testing.T) {
	data := wire.Write(filled().describe)
	for n := range data {
		require.ErrorIs(t, wire.Read(data[:n], new(sample).describe), wire.ErrDamaged, "%d bytes", n)
	}
	require.ErrorIs(t, wire.Read(append(data, 0), new(sample).describe), wire.ErrDamaged)
}
