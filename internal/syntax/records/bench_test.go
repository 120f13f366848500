package records_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

const sampleSize = 20_000

var samples = []struct {
	name, header, format string
	read                 reader
}{
	{"SmallJSON", "", `{"t":%[5]d,"sensor":"s%[1]d","v":%[4]d.5}` + "\n", records.ReadJSON},
	{"JSON", "", `{"sensor":"s%d","at":"2026-01-01T10:%02d:%02dZ","speed":%d.5,"count":%d,"ok":true}` + "\n", records.ReadJSON},
	{"CSV", "sensor,at,speed,count,ok\n", "s%d,2026-01-01 10:%02d:%02d,%d.5,%d,true\n", records.ReadCSV},
}

func sample(header, format string) []byte {
	text := []byte(header)
	for i := range sampleSize {
		text = fmt.Appendf(text, format, i%100, i/60%60, i%60, i%130, i)
	}
	return text
}

func discard(tb testing.TB, read reader, r io.Reader) {
	require.NoError(tb, read(r, records.Options{}, func(row.Row) error { return nil }))
}

func BenchmarkRead(b *testing.B) {
	for _, s := range samples {
		b.Run(s.name, func(b *testing.B) {
			text := sample(s.header, s.format)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				discard(b, s.read, bytes.NewReader(text))
			}
			b.ReportMetric(float64(b.N*sampleSize)/b.Elapsed().Seconds(), "records/s")
		})
	}
}

func TestTwoAllocationsARecord(t *testing.T) {
	for _, s := range samples {
		text := sample(s.header, s.format)
		assert.Less(t, testing.AllocsPerRun(1, func() { discard(t, s.read, bytes.NewReader(text)) })/sampleSize, 2.1, s.name)
	}
}
