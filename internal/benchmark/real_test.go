package benchmark

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/testenv"
)

func shared(b *testing.B, path string) string {
	b.Helper()
	text, err := os.ReadFile(testenv.Shared(b, path))
	require.NoError(b, err)
	return string(text)
}

// enlarged repeats a stream to 100 MB. Each copy comes a year after the last, and has its own IRIs wherever they contain mark.
func enlarged(text string, year int, mark string) []byte {
	var all bytes.Buffer
	for i := 0; all.Len() < 100e6; i++ {
		all.WriteString(strings.NewReplacer(fmt.Sprintf(`"%d-`, year), fmt.Sprintf(`"%d-`, year+i), mark, fmt.Sprint(mark, i, "_")).Replace(text))
	}
	return all.Bytes()
}

// BenchmarkRealData runs other benchmarks' data, beside serdi if that is installed.
func BenchmarkRealData(b *testing.B) {
	weather := enlarged(shared(b, "streams/csrbench/weather.trig"), 1970, "_2004_")
	for i := 1; i <= 7; i++ {
		name := fmt.Sprint("csrbench-", i)
		b.Run(name, func(b *testing.B) { measure(b, shared(b, "cases/first/"+name+"/query.rq"), weather, nil) })
	}
	b.Run("csrbench-serdi", func(b *testing.B) { serdi(b, weather) })

	traffic := enlarged(shared(b, "streams/citybench/AarhusTrafficData158505.trig"), 2014, "Observation-")
	b.Run("citybench", func(b *testing.B) {
		measure(b, shared(b, "cases/first/citybench-static-join/query.rq"), traffic, []byte(shared(b, "streams/citybench/sensors.ttl")))
	})
	b.Run("citybench-serdi", func(b *testing.B) { serdi(b, traffic) })
}

// serdi times the conversion of TriG to N-Quads, which go nowhere.
func serdi(b *testing.B, text []byte) {
	b.Helper()
	program, err := exec.LookPath("serdi")
	if err != nil {
		b.Skip(err)
	}
	file := filepath.Join(b.TempDir(), "stream.trig")
	require.NoError(b, os.WriteFile(file, text, 0o600))
	for b.Loop() {
		require.NoError(b, exec.CommandContext(b.Context(), program, "-b", "-i", "trig", "-o", "nquads", file).Run())
	}
}
