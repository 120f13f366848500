package network_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/timestamp"
)

const raceParts = 4

// raceQueries has what the last stage does for each of the race's queries.
var raceQueries = [][2]string{
	{"filter", "collects the rows"}, {"aggregate", "merges partial aggregates"}, {"join", "collects the rows"},
	{"topk", "picks the top rows from each part's own"}, {"absence", "collects the rows"},
}

func sosa(local string) term.Key { return term.Make(term.IRI, "http://www.w3.org/ns/sosa/"+local) }

// observations returns a post for each second of a stream like the race's, with as many elements as there are sensors.
func observations(stream, property string, mean, spread float64, sensors, seconds int) (posts []post) {
	random := rand.New(rand.NewPCG(1, uint64(len(stream))))
	usual := make([]float64, sensors)
	for i := range usual {
		usual[i] = mean + spread*random.NormFloat64()
	}
	for s := range seconds {
		p := post{stream: stream, heartbeat: timestamp.Min}
		for i, sensor := range random.Perm(sensors) {
			if sensor == s/15 { // it is silent
				sensor = sensors - 1
			}
			value, at := usual[sensor]+spread*random.NormFloat64(), second(s).Add(time.Duration(i)*time.Second/time.Duration(sensors))
			if random.IntN(100) == 0 {
				value += 6 * spread
			}
			obs := iri(fmt.Sprint(stream, "-obs-", s*sensors+i))
			e := event{name: iri(fmt.Sprint(stream, "-event-", s*sensors+i)), triples: []term.Triple{
				{Subject: obs, Predicate: term.Type, Object: sosa("Observation")},
				{Subject: obs, Predicate: sosa("madeBySensor"), Object: iri(fmt.Sprint("sensor-", sensor))},
				{Subject: obs, Predicate: sosa("observedProperty"), Object: iri(property)},
				{Subject: obs, Predicate: sosa("hasSimpleResult"), Object: term.Make(term.Double, strconv.FormatFloat(math.Round(16*value)/16, 'f', -1, 64))},
				{Subject: obs, Predicate: sosa("resultTime"), Object: term.Make(term.DateTime, at.String())},
			}}.element()
			e.Time, e.About[0].Object = timestamp.At(at), e.Graph[4].Object
			p.graphs = append(p.graphs, []framing.Element{*e})
		}
		posts = append(posts, p)
	}
	return posts
}

func race(tb testing.TB, query string, sensors, seconds int) teamwork {
	tb.Helper()
	text, err := os.ReadFile(testenv.Shared(tb, "bench", "queries", query+".rq"))
	require.NoError(tb, err)
	var static []term.Triple
	for i := range sensors {
		sensor := iri(fmt.Sprint("sensor-", i))
		static = append(static, term.Triple{Subject: sensor, Predicate: term.Type, Object: sosa("Sensor")},
			term.Triple{Subject: sensor, Predicate: iri("inRoom"), Object: iri(fmt.Sprint("room-", i%(sensors/10)))})
	}
	load := action{"the sensors", func(d *driver) error {
		d.add("", static)
		return nil
	}}
	posts := [][]post{observations("temperature", "airTemperature", 21, 1.5, sensors, seconds)}
	if query == "join" {
		posts = append(posts, observations("humidity", "relativeHumidity", 45, 4, sensors, seconds))
	}
	return teamwork{
		text: string(text), eras: []era{{load, posts}}, interleaved: true,
		layouts: layouts(raceParts, "<"+sosa("madeBySensor").Value()+">", generatedAt, "temperature", "humidity"),
	}
}

func TestTheRaceIsDivided(t *testing.T) {
	for _, query := range raceQueries {
		t.Run(query[0], func(t *testing.T) {
			w := race(t, query[0], 40, 65)
			division, err := w.division()
			require.NoError(t, err)
			assert.Equal(t, network.Division{Count: raceParts, Summary: "each of 4 parts matches its own elements, and the last stage " + query[1]}, division)
			results, err := w.play(&generator{Rand: rand.New(rand.NewPCG(*seed, 0))}, raceParts)
			require.NoError(t, err)
			assert.Positive(t, results)
		})
	}
}

// wanted leaves out the triples that an input does not read, as the server does.
func (p post) wanted(in *network.Input) post {
	unread := func(t term.Triple) bool { return !in.Reads.Wants(t.Predicate) }
	p.graphs = slices.Clone(p.graphs)
	for i, g := range p.graphs {
		e := g[0]
		e.About, e.Graph = slices.DeleteFunc(slices.Clone(e.About), unread), slices.DeleteFunc(slices.Clone(e.Graph), unread)
		p.graphs[i] = []framing.Element{e}
	}
	return p
}

// timeRole returns how long a role takes over its input, which the parts before it have added to shares if it is the last.
func timeRole(b *testing.B, w teamwork, role *network.Role, shares [][][]byte) time.Duration {
	d, err := w.driver(role)
	require.NoError(b, err)
	require.NoError(b, w.eras[0].change.do(d))
	for _, p := range d.Products {
		p.Output = func(*network.Result) error { return nil }
	}
	var steps []func() error
	for s := range w.eras[0].posts[0] {
		for _, posts := range w.eras[0].posts {
			switch p, in := posts[s], d.input(posts[s].stream); {
			case role == nil:
				p = p.wanted(in)
				steps = append(steps, func() error { return p.push(in) })
			case in != nil:
				own := p.portion(w.layouts[in.Stream].Scheme, role.Part)
				own.post = own.wanted(in)
				steps = append(steps, func() error { return own.give(d.Network, in) })
			}
		}
	}
	d.Share = func(data []byte) error {
		shares[role.Part] = append(shares[role.Part], data)
		return nil
	}
	for i := 0; role != nil && role.Part == network.Last && i < len(shares[0]); i++ {
		for part := range shares {
			if i < len(shares[part]) {
				steps = append(steps, func() error { return d.Gather(part, shares[part][i]) })
			}
		}
	}
	runtime.GC()
	began := time.Now()
	for _, step := range steps {
		err = cmp.Or(err, step())
	}
	took := time.Since(began)
	require.NoError(b, err)
	return took
}

// BenchmarkDivision reports the least time of the undivided network, the busiest of four parts and the last stage,
// how many times the first they all take together, and the percentage of that which falls to the other two.
func BenchmarkDivision(b *testing.B) {
	measure := func(b *testing.B, w teamwork) {
		roles := []*network.Role{nil}
		for _, part := range []int{0, 1, 2, 3, network.Last} {
			roles = append(roles, &network.Role{Layouts: w.layouts, Part: part})
		}
		least := slices.Repeat([]float64{math.Inf(1)}, len(roles))
		for b.Loop() {
			shares := make([][][]byte, raceParts)
			for i, role := range roles {
				least[i] = min(least[i], 1000*timeRole(b, w, role, shares).Seconds())
			}
		}
		whole, part, last, sum := least[0], slices.Max(least[1:1+raceParts]), least[1+raceParts], 0.0
		for _, ms := range least[1:] {
			sum += ms
		}
		for unit, figure := range map[string]float64{"ns/op": 0, "whole-ms": whole, "part-ms": part, "last-ms": last, "times": sum / whole, "busiest-%": 100 * (part + last) / sum} {
			b.ReportMetric(figure, unit)
		}
	}
	for _, query := range raceQueries {
		b.Run(query[0], func(b *testing.B) { measure(b, race(b, query[0], 1000, 120)) })
	}
	for _, line := range [][2]string{
		{"model", "MODEL (ZSCORE(?value, 20) AS ?score) PARTITION BY ?sensor |> FILTER (ABS(?score) > 4)"},
		{"tumbling", "WINDOW [RANGE 10s STEP 10s] (AVG(?value) AS ?mean) GROUP BY ?sensor"},
		{"rolling", "COMPUTE (AVG(?value) AS ?mean) OVER [RANGE 30s] PARTITION BY ?sensor"},
	} {
		b.Run(line[0], func(b *testing.B) {
			w := race(b, "topk", 1000, 120)
			w.text = "PREFIX sosa: <http://www.w3.org/ns/sosa/> FROM :temperature MATCH { ?obs sosa:madeBySensor ?sensor ; sosa:hasSimpleResult ?value } |> " + line[1]
			measure(b, w)
		})
	}
	b.Run("graph", func(b *testing.B) {
		w := race(b, "aggregate", 1000, 120)
		w.layouts = layouts(raceParts, partition.ByGraph, generatedAt, "temperature")
		measure(b, w)
	})
}
