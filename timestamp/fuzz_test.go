package timestamp

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/rdf"
)

// FuzzParse reads a literal, by itself and as both parts of an OWL-Time interval. What it accepts must
// be read again from its own spelling, and be what package time makes of it.
func FuzzParse(f *testing.F) {
	const owl = "http://www.w3.org/2006/time#"
	types := strings.Fields("dateTime dateTimeStamp string date gYearMonth gYear integer long decimal double duration")
	for i, text := range []string{
		"2026-01-31T14:30:59.250Z", "2026-03-29T02:30:00+14:00", "2026-10-25 02:30", "2024-02-29-05:00", "2026-02", "1678", "1767225600000", "-5", "1.5", "1e3",
	} {
		f.Add(text, uint8(i), "P1Y2M3DT4H5M6.7S")
	}
	f.Add("2261-12-31T24:00:00", uint8(0), "-PT1S")
	zone, err := time.LoadLocation("Europe/Copenhagen")
	require.NoError(f, err)
	parser, node, start := Parser{Zone: zone, Unit: time.Millisecond}, rdf.Blank("i"), rdf.Blank("b")
	f.Fuzz(func(t *testing.T, text string, datatype uint8, length string) {
		literal := xsd(text, types[int(datatype)%len(types)])
		if r, err := parser.Parse(node, []rdf.Triple{
			{Subject: node, Predicate: rdf.IRI(owl + "hasBeginning"), Object: start}, {Subject: start, Predicate: rdf.IRI(owl + "inXSDDateTime"), Object: literal},
			{Subject: node, Predicate: rdf.IRI(owl + "hasXSDDuration"), Object: xsd(length, "duration")},
		}); err == nil {
			require.LessOrEqual(t, r.Begin, r.End)
		}
		r, err := parser.Parse(literal, nil)
		if err != nil {
			require.Less(t, len(err.Error()), 1000)
			return
		}
		require.True(t, Min < r.Begin && r.Begin <= r.End && r.End < Max, r)
		again, err := parser.Parse(xsd(r.Begin.String(), "dateTime"), nil)
		require.NoError(t, err)
		require.Equal(t, At(r.Begin), again.Interval)
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil {
			require.Equal(t, want.UnixNano(), int64(r.Begin))
		}
	})
}
