package benchmark

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

// BenchmarkDiff times the whole command on two servers. The copy that differs lacks five elements at random places, and has five others changed.
func BenchmarkDiff(b *testing.B) {
	const elements, size = 1_000_000, 1000
	rsp := binary(b)
	left, right := servertest.Start(b, rsp, "--dir", b.TempDir()), servertest.Start(b, rsp, "--dir", b.TempDir())
	random, faults, bytes := rand.New(rand.NewPCG(1, 2)), map[int]int{}, 0
	for len(faults) < 10 {
		faults[random.IntN(elements/size)*size] = len(faults)
	}
	for from := 0; from < elements; from += size {
		post := observations(from, size)
		bytes += len(post)
		left.Do("POST /streams/a", post)
		right.Do("POST /streams/equal", post)
		if fault, here := faults[from]; here {
			element := regexp.MustCompile(fmt.Sprintf(`(?s):temperature-event-%d prov.*?}\n`, from+random.IntN(size))).FindString(post)
			post = strings.Replace(post, element, []string{"", strings.Replace(element, ":airTemperature", ":other", 1)}[fault%2], 1)
		}
		right.Do("POST /streams/differing", post)
	}
	logged := metric(left, "rsp_stream_bytes")
	for _, by := range []string{"time", "name", "sosa:madeBySensor"} {
		for _, other := range []string{"equal", "differing"} {
			b.Run(by+"/"+other, func(b *testing.B) {
				var said strings.Builder
				for b.Loop() {
					command := exec.Command(rsp, "diff", "--by", by, left.URL+"/streams/a", right.URL+"/streams/"+other)
					said.Reset()
					command.Stderr = &said
					out, err := command.Output()
					if _, differs := errors.AsType[*exec.ExitError](err); !differs {
						require.NoError(b, err)
					}
					require.Len(b, servertest.Lines(string(out)), map[string]int{"differing": 10}[other], said.String())
				}
				used := regexp.MustCompile(`(\d+) requests; (\d+) bytes`).FindStringSubmatch(said.String())
				require.NotNil(b, used, said.String())
				requests, _ := strconv.ParseFloat(used[1], 64)
				sent, _ := strconv.ParseFloat(used[2], 64)
				b.ReportMetric(requests, "requests/side")
				b.ReportMetric(sent, "bytes")
				b.ReportMetric(100*sent/float64(2*bytes), "%-of-TriG")
				b.ReportMetric(100*sent/(2*logged), "%-of-logs")
			})
		}
	}
}
