package digest_test

import (
	"fmt"
	"io"
	"maps"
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
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/digest"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/rdfstream"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	m.Run()
}

// A reading is an element. Two are the same element if, and only if, they are equal.
type reading struct {
	name         string // empty for a blank node
	at           time.Time
	number, word string // empty for none
	value        int
}

func (r reading) identity() string { return r.at.Format(time.RFC3339Nano) + " " + r.name }

// side writes them with labels and in orders of its own.
func side(t require.TestingT, readings []reading, random *rand.Rand) digest.Side {
	var text strings.Builder
	text.WriteString("PREFIX : <http://example.org/> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n")
	slices.SortStableFunc(readings, func(a, b reading) int { return a.at.Compare(b.at) })
	for _, r := range readings {
		name, node := "<urn:"+r.name+">", fmt.Sprint("_:n", random.Uint64())
		if r.name == "" {
			name = fmt.Sprint("_:g", random.Uint64())
		}
		triples := []string{fmt.Sprint(node, " :value ", r.value), node + " :in " + name}
		if r.number != "" {
			triples = append(triples, node+" :number "+r.number)
		}
		if r.word != "" {
			triples = append(triples, fmt.Sprintf("%s :word %q", node, r.word))
		}
		random.Shuffle(len(triples), func(i, j int) { triples[i], triples[j] = triples[j], triples[i] })
		at := r.at.In(time.FixedZone("", 3600*random.IntN(3))).Format(time.RFC3339Nano)
		fmt.Fprintf(&text, "%s prov:generatedAtTime %q^^xsd:dateTime . %[1]s { %[3]s }\n", name, at, strings.Join(triples, " . "))
	}
	return of(streamtest.Read(t, text.String(), rdfstream.ReadOptions{}))
}

func of(elements []rdfstream.Element) digest.Side {
	return digest.Of(func(yield func(rdfstream.Element, error) bool) {
		for _, e := range elements {
			if !yield(e, nil) {
				return
			}
		}
	})
}

// inFull compares every reading with every other.
func inFull(left, right []reading) (differences []string) {
	surplus := map[reading]int{}
	for _, r := range left {
		surplus[r]++
	}
	for _, r := range right {
		surplus[r]--
	}
	kinds := map[string][]digest.Kind{}
	for r, n := range surplus {
		kinds[r.identity()] = slices.Concat(kinds[r.identity()], slices.Repeat([]digest.Kind{digest.OnlyLeft}, max(0, n)), slices.Repeat([]digest.Kind{digest.OnlyRight}, max(0, -n)))
	}
	for identity, found := range kinds {
		if len(found) == 2 && found[0] != found[1] {
			found = []digest.Kind{digest.Changed}
		}
		for _, kind := range found {
			differences = append(differences, identity+" "+string(kind))
		}
	}
	return slices.Sorted(slices.Values(differences))
}

func briefly(report *digest.Report) (differences []string) {
	for _, d := range report.Differences {
		differences = append(differences, reading{name: strings.TrimPrefix(d.Name.Value(), "urn:"), at: d.Time.End.Time().UTC()}.identity()+" "+string(d.Kind))
	}
	return slices.Sorted(slices.Values(differences))
}

func randomReadings(t *rapid.T, random *rand.Rand) (left, right []reading) {
	gap := rapid.SampledFrom([]time.Duration{0, 1, time.Millisecond, time.Second, time.Minute, 7 * time.Hour, 1000 * time.Hour}).Draw(t, "gap")
	numbers := rapid.SampledFrom([]int64{1, 30, 5000, 1 << 62}).Draw(t, "numbers")
	anonymous, faults := rapid.SampledFrom([]int{0, 1, 4}).Draw(t, "anonymous"), rapid.SampledFrom([]int{1, 10, 100}).Draw(t, "faults")
	word := func() (text string) {
		for range random.IntN(5) {
			text += []string{"a", "b", "é", "\U0010FFFF", "\uD7FF"}[random.IntN(5)]
		}
		return text
	}
	fill := func(r reading) reading {
		if r.number, r.word, r.value = fmt.Sprint(random.Int64N(numbers)-numbers/2), word(), random.IntN(2); random.IntN(5) == 0 {
			r.number = ""
		}
		return r
	}
	named := map[string]bool{}
	for range rapid.SampledFrom([]int{0, 3, 60, 250}).Draw(t, "count") {
		r := fill(reading{at: time.Unix(-2, 0).UTC().Add(gap * time.Duration(random.IntN(200)-100))})
		if name := fmt.Sprint("event/", random.IntN(3), "/", random.IntN(2000)); random.IntN(4) >= anonymous && !named[name] {
			r.name, named[name] = name, true
		}
		switch random.IntN(4 * faults) {
		case 0:
			left = append(left, r)
		case 1:
			right = append(right, r)
		case 2:
			left, right = append(left, r), append(right, fill(r))
		default:
			left, right = append(left, r), append(right, r)
		}
	}
	return left, right
}

func TestEveryDescentFindsWhatAFullComparisonFinds(t *testing.T) {
	const number, word = "http://example.org/number", "http://example.org/word"
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		left, right := randomReadings(rt, random)
		a, b, want := side(rt, left, random), side(rt, right, random), inFull(left, right)
		narrow := fmt.Sprintf("(%d,%d)", rapid.IntRange(1, 20).Draw(rt, "start"), rapid.IntRange(1, 7).Draw(rt, "stride"))
		for _, o := range []digest.Options{
			{}, {By: "name"}, {By: "name", Narrow: "Prefix" + narrow}, {By: word}, {By: word, Narrow: "Prefix" + narrow},
			{By: number}, {By: number, Narrow: "Divisor" + narrow}, {By: number, Narrow: "Divisor(0)"}, {By: "http://example.org/none"},
		} {
			report, err := digest.Compare(t.Context(), a, b, &o)
			require.NoError(rt, err, "%+v", o)
			require.Equal(rt, want, briefly(report), "%+v", o)
			if len(want) == 0 {
				require.EqualValues(rt, 2, report.Requests, "%+v", o)
			}
		}
	})
}

func TestLabelsAndOrderDoNotCount(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		graphs := streamtest.Graphs(rt, "g")
		shuffled := streamtest.Rename(slices.Concat(rapid.Permutation(graphs).Draw(rt, "order")...), "other")
		for i := range shuffled {
			shuffled[i].Graph = slices.Clone(shuffled[i].Graph)
			slices.Reverse(shuffled[i].Graph)
		}
		report, err := digest.Compare(t.Context(), of(slices.Concat(graphs...)), of(shuffled), nil)
		require.NoError(rt, err)
		require.Empty(rt, report.Differences)
	})
}

func TestTwoEqualElementsDoNotCancelOut(t *testing.T) {
	random, twin, other := rand.New(rand.NewPCG(1, 2)), reading{at: time.Unix(0, 0).UTC()}, reading{at: time.Unix(0, 0).UTC(), value: 1}
	report, err := digest.Compare(t.Context(), side(t, []reading{twin, twin}, random), side(t, []reading{other, other}, random), &digest.Options{Content: true})
	require.NoError(t, err)
	kinds := map[digest.Kind]int{}
	for _, d := range report.Differences {
		kinds[d.Kind]++
		assert.Equal(t, d.Kind == digest.OnlyLeft, d.Left != nil)
		assert.Equal(t, d.Kind == digest.OnlyRight, d.Right != nil)
	}
	assert.True(t, maps.Equal(map[digest.Kind]int{digest.OnlyLeft: 2, digest.OnlyRight: 2}, kinds), kinds)
}

func TestMistakesAreNeverNoDifferences(t *testing.T) {
	readings := []reading{{name: "a", at: time.Unix(0, 0), number: "1", word: "w"}}
	same := side(t, readings, rand.New(rand.NewPCG(1, 2)))
	for want, o := range map[string]digest.Options{
		"is no attribute":           {By: "colour"},
		"is no way to narrow":       {By: "name", Narrow: "Suffix(1)"},
		"stride of 0":               {By: "name", Narrow: "Prefix(1,0)"},
		"follows the calendar":      {Narrow: "Prefix(1)"},
		"values of name are string": {By: "name", Narrow: "Divisor(1)"},
		"number> are integers":      {By: "http://example.org/number", Narrow: "Prefix(1)"},
		"no string, IRI or integer": {By: "http://www.w3.org/ns/prov#generatedAtTime"},
	} {
		_, err := digest.Compare(t.Context(), same, same, &o)
		assert.ErrorContains(t, err, want)
	}
	_, err := digest.Compare(t.Context(), same, digest.Side{}, nil)
	assert.ErrorContains(t, err, "zero Side")
}

func TestANilStreamIsRefused(t *testing.T) {
	for _, missing := range []digest.Side{digest.Of(nil), digest.At(nil, nil)} {
		_, err := digest.Compare(t.Context(), of(nil), missing, nil)
		require.ErrorContains(t, err, "not nil")
	}
}

func TestAnEndlessAnswerIsRefused(t *testing.T) {
	defer func(most int) { limit.Element.Max = most }(limit.Element.Max)
	limit.Element.Max = 1 << 20
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.Copy(w, rand.NewChaCha8([32]byte{})) // until the client goes
	}))
	defer server.Close()
	address, err := url.Parse(server.URL + "/streams/s")
	require.NoError(t, err)
	_, err = digest.Compare(t.Context(), of(nil), digest.At(address, server.Client()), nil)
	require.ErrorContains(t, err, "an answer passes twice the limit of 1 MiB")
}
