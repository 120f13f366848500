package wire_test

import (
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

// values returns terms of every kind, and what casts and arithmetic make of them.
func values() []xsd.Value {
	huge := new(big.Int).Lsh(big.NewInt(30), 90)
	all := []xsd.Value{
		{}, xsd.Integer(math.MinInt64), xsd.Double(math.NaN()), xsd.Double(math.Copysign(0, -1)), xsd.String(""), xsd.Boolean(false), xsd.DateTime(time.Unix(-1, 1)),
		xsd.Ratio(term.Integer, huge, big.NewInt(10)), xsd.Parse(term.InLanguage("hi", "en")), xsd.Parse(term.Literal("07", term.XSD+"byte")), xsd.Parse(term.Literal("?", "x:type")),
	}
	for tag, texts := range map[term.Tag]string{
		term.Blank: "b", term.IRI: "x:a", term.String: "é 1.50", term.Boolean: "1 maybe", term.Integer: "+03 0 x 9223372036854775807 -" + strings.Repeat("9", 1000),
		term.Decimal: "1.50 -0.0 0.1234567890123456789012000", term.Float: "0.1 -0 NaN 1e-45", term.Double: "0.1 -INF 4.9e-324 1.7976931348623157e308",
		term.DateTime: "2020-02-29T24:00:00-00:01 -0044-03-15T12:00:00.123456789 999999999-12-31T23:59:59+14:00", term.DateTimeStamp: "2020-01-01T00:00:00Z",
		term.Date: "2020-01-01+05:30", term.Time: "00:30:00.5+02:00", term.Duration: "P1Y2DT3S", term.DayTimeDuration: "-PT0.25S", term.YearMonthDuration: "P14M",
	} {
		for text := range strings.FieldsSeq(texts) {
			all = append(all, xsd.Parse(term.Make(tag, text)))
		}
	}
	given := all
	for _, a := range given {
		for kind := term.String; kind <= term.YearMonthDuration; kind++ {
			all = append(all, xsd.Cast(a, kind))
		}
		for _, b := range given {
			all = append(all, xsd.Add(a, b), xsd.Subtract(a, b), xsd.Multiply(a, b), xsd.Divide(a, b))
		}
	}
	return all
}

func readBack(t *testing.T, v xsd.Value, as func(*wire.Codec, *xsd.Value)) (got xsd.Value) {
	t.Helper()
	require.NoError(t, wire.Read(wire.Write(func(c *wire.Codec) { as(c, &v) }), func(c *wire.Codec) { as(c, &got) }), v.Key())
	return got
}

func TestExactGivesTheVeryValue(t *testing.T) {
	for _, v := range values() {
		assert.Equal(t, v, readBack(t, v, wire.Exact), v.Key())
	}
}

func TestValueGivesTheSameTermAndAnEqualValue(t *testing.T) {
	for _, v := range values() {
		got := readBack(t, v, wire.Value)
		assert.Equal(t, v.Key(), got.Key())
		assert.Equal(t, v.Kind(), got.Kind(), v.Key())
		assert.Zero(t, xsd.OrderByValue(v, got), v.Key())
	}
}
