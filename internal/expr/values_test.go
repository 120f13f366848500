package expr_test

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

func TestValues(t *testing.T) {
	script, err := os.ReadFile("testdata/values.txt")
	require.NoError(t, err)
	c := newContext(xsd.Value{}, xsd.Value{})
	for line := range strings.Lines(string(script)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		text, result, ok := strings.Cut(line, " => ")
		require.True(t, ok, line)
		var want term.Key
		if result != "error" {
			want = term.Encode(parse(t, result).(*sparql.Constant).Term)
		}
		assert.Equal(t, want.String(), compile(t, text).Value(c).Key().String(), text)
	}
}

func TestPatternsFromTheData(t *testing.T) {
	regex, replace := compile(t, "REGEX(?a, ?b)"), compile(t, `REPLACE(?a, ?b, "-")`)
	for i := range 1000 { // more than the cache holds
		pattern := xsd.String("^" + strconv.Itoa(i%600) + "$")
		assert.Equal(t, xsd.Boolean(i < 600), regex.Value(newContext(xsd.String(strconv.Itoa(i)), pattern)))
	}
	for _, pattern := range []string{"(", `(a)\1`, "("} {
		assert.True(t, regex.Value(newContext(xsd.String("aa"), xsd.String(pattern))).IsZero(), pattern)
	}
	assert.True(t, replace.Value(newContext(xsd.String("aa"), xsd.String("x*"))).IsZero())
}

// Whatever a pattern is, it must be refused or agree with its own form under the flag x.
func TestArbitraryPatternsIgnoreAddedSpace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a b A . * + ? ( ) (?: | ^ $ { } {2} , - \d \S \p{Ll} \- [a-b] [^a] [a-z-[b]] [\S-[A]]`)
	plain, spaced := compile(t, "REGEX(?a, ?b)"), compile(t, `REGEX(?a, ?b, "x")`)
	valid := 0
	for range 2000 {
		pattern := make([]string, 1+random.IntN(5))
		for i := range pattern {
			pattern[i] = pieces[random.IntN(len(pieces))]
		}
		want := plain.Value(newContext(xsd.String("aAb-1"), xsd.String(strings.Join(pattern, ""))))
		require.Equal(t, want, spaced.Value(newContext(xsd.String("aAb-1"), xsd.String(strings.Join(pattern, " ")))), pattern)
		if !want.IsZero() {
			valid++
		}
	}
	assert.Greater(t, valid, 500)
}

func TestStringsCannotGrowPastTheLimit(t *testing.T) {
	c := newContext(xsd.String(strings.Repeat("a", 100)), xsd.String(strings.Repeat("b", xsd.MaxText/2+1)))
	assert.True(t, compile(t, "CONCAT(?b, ?b)").Value(c).IsZero())
	assert.True(t, compile(t, `REPLACE(?a, "a", ?b)`).Value(c).IsZero())
}
