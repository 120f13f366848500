package xsd

import (
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
)

func init() { testenv.Seed() }

func literal(text, datatype string) Value { return Parse(term.Literal(text, term.XSD+datatype)) }

func TestParsedValuesKeepTheirKeyAndCastToACanonicalForm(t *testing.T) {
	for datatype, forms := range map[string]map[string]string{
		"boolean":      {"1": "true", "0": "false"},
		"integer":      {"01": "1", "-0": "0", "+7": "7", "-9223372036854775808": "-9223372036854775808", "00000000000000000000100": "100"},
		"unsignedLong": {"18446744073709551615": "18446744073709551615"},
		"byte":         {"-128": "-128"},
		"decimal":      {"1.": "1", "-.50": "-0.5", "0.000000000000000000010": "0.00000000000000000001", "-0.00000000000000000000": "0"},
		"double":       {"1e0": "1", "-0": "-0", "1e6": "1.0E6", "1e-6": "0.000001", "-1.25e-7": "-1.25E-7", "+INF": "INF", "1e999": "INF", "NaN": "NaN"},
		"float":        {"0.1": "0.1", "16777217": "1.6777216E7", "-1e39": "-INF"},
		"dateTime": {
			"1999-12-31T24:00:00+00:00":       "2000-01-01T00:00:00Z",
			"-0044-03-15T12:00:00.50-00:30":   "-0044-03-15T12:00:00.5-00:30",
			"12026-01-01T00:00:00.1234567891": "12026-01-01T00:00:00.123456789",
		},
		"dateTimeStamp":     {"2000-02-29T00:00:00+14:00": "2000-02-29T00:00:00+14:00"},
		"date":              {"0000-02-29-14:00": "0000-02-29-14:00"},
		"time":              {"24:00:00": "00:00:00"},
		"duration":          {"P0Y": "PT0S", "-P13M1DT25H0.250S": "-P1Y1M2DT1H0.25S"},
		"dayTimeDuration":   {"PT90M": "PT1H30M", "-PT0.5S": "-PT0.5S", "PT24H": "P1D"},
		"yearMonthDuration": {"P0Y": "P0M", "-P24M": "-P2Y"},
	} {
		for text, canonical := range forms {
			v := literal(text, datatype)
			assert.Equal(t, term.Literal(text, term.XSD+datatype), v.Key())
			assert.NotEqual(t, term.Typed, v.Kind(), text)
			assert.Equal(t, canonical, Cast(v, term.String).Text())
		}
	}
}

func TestIllFormedLiteralsHaveNoValue(t *testing.T) {
	for datatype, forms := range map[string][]string{
		"boolean":           {"", "TRUE"},
		"integer":           {"", "+", "1.", "1.0", " 1", "1_0", "--1"},
		"byte":              {"128", "-129", "1.0"},
		"positiveInteger":   {"0"},
		"negativeInteger":   {"-0"},
		"unsignedLong":      {"18446744073709551616", "-1"},
		"decimal":           {".", "1e1", "1.2.3"},
		"double":            {"inf", "Infinity", "-NaN", "1e", "e1", "0x1p3", "1e1.5"},
		"dateTime":          {"", "2026-01-01", "2026-01-01 00:00:00", "2026-01-01T24:00:01", "2026-01-01T00:00:60", "2026-01-01T00:00:00+14:01", "2026-01-01T00:00:00.Z"},
		"dateTimeStamp":     {"2026-01-01T00:00:00"},
		"date":              {"1900-02-29", "2026-04-31", "02026-01-01", "26-01-01", "2026-13-01", "2026-01-01+02", "1000000000-01-01"},
		"time":              {"1:00:00", "24:00:00.1"},
		"duration":          {"P", "PT", "P1DT", "P2H", "P1M1Y", "P1.5D", "P-1D", "+P1D", "P99999999999999999999D"},
		"dayTimeDuration":   {"P1M"},
		"yearMonthDuration": {"P1D", "PT1M"},
	} {
		for _, text := range forms {
			v := literal(text, datatype)
			assert.Equal(t, term.Typed, v.Kind(), "%q as %s", text, datatype)
			assert.Equal(t, text, v.Text())
		}
	}
}

func TestNumbersPastTheLimitAreErrorsAndNotFalse(t *testing.T) {
	largest := literal(strings.Repeat("9", maxDigits), "integer")
	assert.True(t, largest.IsNumeric())
	assert.True(t, Add(largest, Integer(1)).IsZero())

	_, ok := literal(strings.Repeat("9", maxDigits+1), "integer").Truth()
	assert.False(t, ok)
	holds, ok := literal("nine", "integer").Truth()
	assert.True(t, ok && !holds)
}

func TestZeroValue(t *testing.T) {
	assert.True(t, Parse("").IsZero())
	assert.Empty(t, Value{}.Key())
	assert.Empty(t, Value{}.Text())
	assert.False(t, String("").IsZero())
}

func TestDateTimeIsInUTC(t *testing.T) {
	assert.Equal(t, "1970-01-01T00:00:01.5Z", DateTime(time.UnixMilli(1500).In(time.FixedZone("", 3600))).Text())
}

func TestOrdinaryValuesAreSmallAndNeedNoAllocation(t *testing.T) {
	assert.LessOrEqual(t, unsafe.Sizeof(Value{}), uintptr(32))
	limit := Integer(28)
	for datatype, text := range map[string]string{
		"integer": "42", "int": "42", "decimal": "28.125", "double": "2.85e1", "float": "28.5", "dateTime": "2026-01-01T00:00:10.5+01:00",
	} {
		key := literal(text, datatype).Key()
		assert.Zero(t, testing.AllocsPerRun(10, func() { Compare(Add(Parse(key), limit), limit) }), datatype)
	}
}

func BenchmarkParse(b *testing.B) {
	for datatype, text := range map[string]string{"integer": "1234", "decimal": "28.125", "double": "2.85e1", "dateTime": "2026-01-01T00:00:10.5Z", "dayTimeDuration": "PT1M30S"} {
		key := literal(text, datatype).Key()
		b.Run(datatype, func(b *testing.B) {
			for b.Loop() {
				Parse(key)
			}
		})
	}
}
