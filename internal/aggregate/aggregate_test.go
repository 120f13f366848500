package aggregate_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

func call(name string) sparql.Aggregate {
	return sparql.Aggregate{Name: name, Arg: &sparql.Variable{Name: "x"}, Separator: "|", Fraction: rdf.Literal("0.9", term.XSD+"decimal")}
}

// keyOf reads "text^datatype", and "_" as no term.
func keyOf(word string) term.Key {
	text, datatype, ok := strings.Cut(word, "^")
	if !ok {
		return ""
	}
	return term.Literal(text, term.XSD+datatype)
}

func TestResults(t *testing.T) {
	for _, c := range []struct{ name, values, want string }{
		{"COUNT", "a^string _", "1^integer"},
		{"SUM", "", "0^integer"},
		{"AVG", "", "0^integer"},
		{"MAX", "", "_"},
		{"MEDIAN", "", "_"},
		{"GROUP_CONCAT", "", "^string"},
		{"SUM", "1^integer _", "_"},
		{"MIN", "1^integer _", "_"},
		{"SAMPLE", "2^integer _ 01^integer", "01^integer"},
		{"SUM", "1e100^double 1^integer -1e100^double", "1^double"},
		{"SUM", "1e308^double 1e308^double", "INF^double"},
		{"AVG", "1e308^double 1e308^double", "1.0E308^double"},
		{"SUM", "INF^float -INF^float", "NaN^float"},
		{"AVG", "1^integer 2^byte", "1.5^decimal"},
		{"SUM", "PT1M^dayTimeDuration PT0.5S^dayTimeDuration", "PT1M0.5S^dayTimeDuration"},
		{"AVG", "PT2S^dayTimeDuration PT0S^dayTimeDuration PT0S^dayTimeDuration", "PT0.666666667S^dayTimeDuration"},
		{"SUM", "PT1M^dayTimeDuration 1^integer", "_"},
		{"GROUP_CONCAT", "b^string ^string a^string b^string", "|a|b|b^string"},
		{"GROUP_CONCAT", "a^string 1^integer", "1|a^string"},
		{"VARIANCE", "1^integer", "_"},
		{"VARIANCE", "1000000000001^double 1000000000002^double 1000000000003^double", "1^double"},
		{"STDDEV", "1^integer 3^integer 5^integer", "2^double"},
		{"STDDEV", "7^integer 7^integer", "0^double"},
		{"MEDIAN", "1^integer 2^integer 4^integer 100^integer", "3^decimal"},
		{"MEDIAN", "1^integer 2^integer INF^double", "2^double"},
		{"MEDIAN", "1^integer INF^double", "INF^double"},
		{"MEDIAN", "-INF^double INF^double", "NaN^double"},
		{"PERCENTILE", "0^integer 10^integer 20^integer", "18^decimal"},
	} {
		dict := store.NewDict()
		accumulator := aggregate.New(call(c.name), dict)()
		for word := range strings.FieldsSeq(c.values) {
			accumulator.Add(dict.Intern(keyOf(word)), 1)
		}
		assert.Equal(t, keyOf(c.want).String(), accumulator.Result().Key().String(), "%s of %s", c.name, c.values)
	}
}

func TestCountOfAllIgnoresItsArgument(t *testing.T) {
	accumulator := aggregate.New(sparql.Aggregate{Name: "COUNT"}, store.NewDict())()
	accumulator.Add(0, 3)
	accumulator.Add(9, -1)
	assert.Equal(t, "2", accumulator.Result().Text())
}

// BenchmarkSliding makes 240,000 changes to 100 groups of 600 values, and reads each group after every 200.
func BenchmarkSliding(b *testing.B) {
	const groups, window, readings = 100, 60_000, 150_000
	for _, datatype := range []term.Tag{term.Decimal, term.Double} {
		dict, random := store.NewDict(), rand.New(rand.NewPCG(1, 2))
		ids := make([]store.ID, readings)
		for i := range ids {
			ids[i] = dict.Intern(term.Make(datatype, strconv.FormatFloat(random.Float64()*40, 'f', 2, 64)))
		}
		for _, name := range []string{"COUNT", "AVG", "MAX", "STDDEV", "MEDIAN"} {
			b.Run(strings.TrimPrefix(dict.Key(ids[0]).Datatype(), term.XSD)+"/"+name, func(b *testing.B) {
				for b.Loop() {
					create := aggregate.New(call(name), dict)
					var accumulators [groups]aggregate.Accumulator
					for i := range accumulators {
						accumulators[i] = create()
					}
					for i, id := range ids {
						accumulator := accumulators[i%groups]
						if accumulator.Add(id, 1); i >= window {
							accumulator.Add(ids[i-window], -1)
						}
						if i/groups%100 == 99 {
							accumulator.Result()
						}
					}
				}
			})
		}
	}
}
