package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/digest"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/rdfstream"
)

func (r *rig) side(stream string) digest.Side {
	address, err := url.Parse(r.URL + "/streams/" + stream)
	require.NoError(r.T, err)
	return digest.At(address, nil)
}

func file(text string) digest.Side {
	return digest.Of(func(yield func(rdfstream.Element, error) bool) {
		rdfstream.Read(strings.NewReader(text), rdfstream.ReadOptions{})(yield)
	})
}

func (r *rig) differences(left, right digest.Side, o digest.Options) (found []string, report *digest.Report) {
	r.T.Helper()
	report, err := digest.Compare(r.T.Context(), left, right, &o)
	require.NoError(r.T, err)
	for _, d := range report.Differences {
		found = append(found, string(d.Kind)+" "+strings.TrimPrefix(d.Name.Value(), "http://example.org/"))
	}
	return found, report
}

var everyDescent = []digest.Options{{}, {By: "name"}, {By: "http://example.org/v"}, {By: "http://example.org/by", Content: true}}

func TestStoredDigestsAreThoseOfTheElements(t *testing.T) {
	r := start(t)
	random := rand.New(rand.NewPCG(3, 4))
	r.Do("PUT /streams/s", `{"lateness": "100000s"}`)
	var seconds []int
	for second := 0; len(seconds) < 10_000; second += 1 + random.IntN(9) {
		seconds = append(seconds, second)
	}
	lost := []int{seconds[0], seconds[4095], seconds[4096], seconds[7000], seconds[9999]}
	arriving := slices.DeleteFunc(slices.Clone(seconds), func(s int) bool { return slices.Contains(lost, s) })
	for range 20 { // so that blocks overlap in time
		i, j := random.IntN(len(arriving)), random.IntN(len(arriving))
		arriving[i], arriving[j] = arriving[j], arriving[i]
	}
	for posts := 0; len(arriving) > 0; posts++ {
		size := min(len(arriving), 1+random.IntN(1500))
		if r.Do("POST /streams/s", elements(arriving[:size]...)); posts == 8 {
			r.crash()
		}
		arriving = arriving[size:]
	}
	var want []string
	for _, second := range lost {
		want = append(want, fmt.Sprint("only-left g", second))
	}
	all := file(elements(seconds...))
	for _, o := range everyDescent {
		found, _ := r.differences(all, r.side("s"), o)
		assert.Equal(t, want, found, o.By)
	}
	r.Do("POST /streams/s", elements(lost...))
	for _, o := range everyDescent {
		found, report := r.differences(all, r.side("s"), o)
		assert.Empty(t, found)
		assert.EqualValues(t, 2, report.Requests)
	}
	before := r.Do("GET /streams/s/digests?func=Hour", "")
	r.restart()
	assert.Equal(t, before, r.Do("GET /streams/s/digests?func=Hour", ""))
	r.Do("DELETE /streams/s", "")
	r.Do("POST /streams/s", elements(1))
	assert.EqualValues(t, 1, r.Object("/streams/s/digests")["count"])
}

func TestLiveStreamsAreComparedUpToTheirCommonFrontier(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/a", elements(1, 2, 3, 4, 5, 6))
	r.Do("POST /streams/b", elements(1, 3, 4))
	for _, o := range everyDescent {
		found, report := r.differences(r.side("a"), r.side("b"), o)
		assert.Equal(t, []string{"only-left g2"}, found)
		assert.Equal(t, at(4), report.Through.String())
		o.All = true
		found, _ = r.differences(r.side("a"), r.side("b"), o)
		assert.Equal(t, []string{"only-left g2", "only-left g5", "only-left g6"}, found)
	}
	r.Do("POST /streams/b/heartbeat?time="+at(6), "")
	found, _ := r.differences(r.side("a"), r.side("b"), digest.Options{})
	assert.Equal(t, []string{"only-left g2", "only-left g5"}, found, "what is at the frontier may yet come")
}

func TestComparingNothingIsAnError(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/a", elements(1, 2, 3))
	r.Do("PUT /streams/empty", "{}")
	r.Do("PUT /streams/patient", `{"lateness": "1h"}`)
	r.Do("POST /streams/patient", elements(1, 3))
	for _, other := range []string{"empty", "patient"} {
		for _, o := range everyDescent {
			_, err := digest.Compare(t.Context(), r.side("a"), r.side(other), &o)
			assert.ErrorContains(t, err, "no element lies in the time that both have reached", other)
		}
	}
}

func TestBoundsFollowTheStreamsTimestampWhicheverIsWrittenFirst(t *testing.T) {
	r := start(t)
	const expires = `:expires "2026-02-01T00:00:00Z"^^xsd:dateTime`
	generated := fmt.Sprintf("prov:generatedAtTime %q^^xsd:dateTime", at(2))
	for name, stamps := range map[string]string{"first": expires + ";" + generated, "second": generated + ";" + expires, "without": "", "other": generated + ";" + expires} {
		if name == "other" {
			r.Do("PUT /streams/other", `{"timestamp": "http://example.org/expires"}`)
		} else {
			r.Do("PUT /streams/"+name, `{"timestamp": ["prov:generatedAtTime", "http://example.org/expires"]}`)
			r.Do("POST /streams/"+name, elements(1))
		}
		if stamps != "" {
			r.Do("POST /streams/"+name, prologue+":h "+stamps+" . :h { :o :v 2 }")
		}
		if name != "other" {
			r.Do("POST /streams/"+name, elements(9))
		}
	}
	r.Do("POST /streams/first", elements(20))
	found, _ := r.differences(r.side("first"), r.side("without"), digest.Options{})
	assert.Equal(t, []string{"only-left h", "only-left h"}, found)
	found, _ = r.differences(r.side("first"), r.side("second"), digest.Options{})
	assert.Empty(t, found)
	_, err := digest.Compare(t.Context(), r.side("first"), r.side("other"), nil)
	assert.ErrorContains(t, err, "no common frontier")
}

func TestAGraphWithATimeThatIsStampedOnArrivalDrawsAWarning(t *testing.T) {
	r := start(t)
	r.Do("PUT /streams/s", `{"timestamp": "arrival"}`)
	assert.NotContains(t, r.Do("POST /streams/s", prologue+":g { :o :v 1 }"), "read back")
	assert.Contains(t, r.Do("POST /streams/s", elements(1)), "cannot be read back")
}

func TestStreamsAreComparedFromTheirCommonRetention(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Upkeep = 10 * time.Millisecond })
	var seconds []int
	for second := range 6000 {
		seconds = append(seconds, second)
	}
	r.Do("POST /streams/whole", elements(slices.Delete(slices.Clone(seconds), 5500, 5501)...))
	for post := range slices.Chunk(seconds, 1000) {
		r.Do("POST /streams/recent", elements(post...))
	}
	r.differences(r.side("whole"), r.side("recent"), digest.Options{By: "name"})
	r.Do("PUT /streams/recent", fmt.Sprintf(`{"retention": {"size": "%.0fK"}}`, r.Object("/streams/recent/status")["bytes"].(float64)*0.6/1024))
	r.eventually(func() bool { return r.retained("recent") == 3000 })
	for _, o := range everyDescent {
		found, report := r.differences(r.side("whole"), r.side("recent"), o)
		assert.Equal(t, []string{"only-right g5500"}, found)
		assert.Equal(t, "2026-01-01T00:49:59.000000001Z", report.From.String())
		o.All = true
		found, _ = r.differences(r.side("whole"), r.side("recent"), o)
		assert.Len(t, found, 3001)
	}
}

func TestAQuerysOutputHasDigests(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", prologue+"REGISTER RSTREAM <out> AS CONSTRUCT { ?o :v ?v } FROM NAMED WINDOW :w ON <s> [RANGE PT10S STEP PT10S] { WINDOW :w { ?o :v ?v } }")
	r.Do("POST /streams/s", elements(1, 12, 23, 34))
	found, report := r.differences(r.side("out"), file(r.Do("GET /streams/out", "")), digest.Options{})
	assert.Empty(t, found)
	assert.EqualValues(t, 2, report.Requests)
	assert.EqualValues(t, 3, r.Object("/streams/out/digests")["count"])
}

func TestFetchedElementsKeepTheirTimesWithoutTheStreamsZone(t *testing.T) {
	r := start(t)
	r.Do("PUT /streams/s", `{"timezone": "+02:00"}`)
	r.Do("POST /streams/s", prologue+`:g prov:generatedAtTime "2026-01-01T02:00:00"^^xsd:dateTime . :g { :o :v 1 }`)
	_, report := r.differences(r.side("s"), file(""), digest.Options{Content: true})
	assert.Equal(t, at(0), report.Differences[0].Left.Object.Value())
}

func TestContentThatPassesTheLimitOfAnAnswerComesInParts(t *testing.T) {
	usual := limit.Element.Max
	t.Cleanup(func() { limit.Element.Max = usual })
	limit.Element.Max = 20_000
	r := startIn(t)
	for second := range 12 {
		r.Do("POST /streams/s", strings.Replace(elements(second), ":sensor", `"`+strings.Repeat("x", 15_000)+`"`, 1))
	}
	found, report := r.differences(r.side("s"), file(""), digest.Options{Content: true, All: true})
	require.Len(t, found, 12)
	for _, d := range report.Differences {
		assert.Len(t, d.Left.Graph, 2)
	}
}

func TestBadRequestsForDigests(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Budget = 1000 })
	r.Do("POST /streams/s", elements(1, 2))
	r.Do("POST /streams/long", elements(1, 2, 3, 4, 5, 6, 7))
	r.Do("POST /streams/rows", `{"a": 1}`, "Content-Type: application/x-ndjson")
	r.refused(404, "no stream", "GET /streams/none/digests", "")
	r.refused(409, "has records", "GET /streams/rows/digests", "")
	r.refused(422, "limit", "GET /streams/long/digests?by=name", "")
	for parameters, words := range map[string]string{
		"by=colour": "no attribute", "func=Week": "no function", "func=Prefix(1)": "are times", "lo=yesterday": "not a time", "by=name&func=Divisor(1)": "are strings",
		"by=http://example.org/v&func=Divisor(1)&lo=x": "not an integer", "at=" + at(1) + "&lo=" + at(0): "give it alone", "step=1": "no parameter",
		"has=false": "every element has a time", "by=http://example.org/v&lo=1": "type=integer",
	} {
		r.refused(400, words, "GET /streams/s/digests?"+parameters, "")
	}
}

func TestAnAnswerOfAnotherKindIsNoEmptyStream(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { assert.NoError(t, json.NewEncoder(w).Encode(struct{}{})) }))
	defer other.Close()
	address, err := url.Parse(other.URL + "/streams/s")
	require.NoError(t, err)
	_, err = digest.Compare(t.Context(), digest.At(address, nil), file(""), nil)
	assert.ErrorContains(t, err, "cannot be used")
}
