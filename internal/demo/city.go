package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

const prefixes = `PREFIX : <http://example.org/city/>
PREFIX sosa: <http://www.w3.org/ns/sosa/>
PREFIX prov: <http://www.w3.org/ns/prov#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
`

var (
	districts = []string{"Harbour", "OldTown", "Riverside", "Station", "University"}
	roads     = []string{"Bridge Street", "Canal Road", "Market Lane", "Park Avenue", "Ring Road"}
)

const (
	stationCount = 20
	// One station and one road report at each tick.
	tick = 100 * time.Millisecond
)

func stations() []byte {
	text := []byte(prefixes)
	for i := range stationCount {
		text = fmt.Appendf(text, ":station%d a sosa:Sensor ; :district :%s .\n", i+1, districts[i%len(districts)])
	}
	return text
}

type city struct {
	clock  time.Time
	ticks  int
	random *rand.Rand
}

func newCity(start time.Time) *city {
	return &city{clock: start.UTC().Truncate(time.Second), random: rand.New(rand.NewPCG(1, 2))}
}

// measure returns the readings up to a time: air quality as TriG, and traffic as JSON Lines.
func (c *city) measure(until time.Time) (air, traffic []byte) {
	if until.Sub(c.clock) > 2*history { // the machine has slept
		c.clock = until.UTC().Add(-history).Truncate(time.Second)
	}
	for ; c.clock.Before(until); c.clock, c.ticks = c.clock.Add(tick), c.ticks+1 {
		if air == nil {
			air = []byte(prefixes)
		}
		air, traffic = c.appendAir(air), c.appendTraffic(traffic)
	}
	return air, traffic
}

// wave swings between −1 and 1, with a period and a phase that differ from place to place.
func (c *city) wave(place int) float64 {
	return math.Sin(2*math.Pi*float64(c.ticks)*tick.Seconds()/float64(170+55*place) + 1.7*float64(place))
}

const layout = "2006-01-02T15:04:05.000Z"

func (c *city) appendAir(text []byte) []byte {
	station, at := c.ticks%stationCount, c.clock
	if c.ticks%900 == 450 { // a reading that was held up, and so is rejected
		at = at.Add(-20 * time.Second)
	}
	district := station % len(districts)
	no2 := 18 + 7*float64(district) + 6*c.wave(district) + 2*c.random.NormFloat64()
	return fmt.Appendf(text, `:reading%[1]d prov:generatedAtTime "%[2]s"^^xsd:dateTime .
:reading%[1]d { :observation%[1]d sosa:madeBySensor :station%[3]d ; sosa:observedProperty :no2 ; sosa:hasSimpleResult %.1[4]f }
`, c.ticks, at.Format(layout), station+1, no2)
}

func (c *city) appendTraffic(text []byte) []byte {
	road := c.ticks % len(roads)
	speed := 36 + 5*float64(road) + 4*c.wave(road+1) + 3*c.random.NormFloat64() - 60*max(0, c.wave(road)-0.5)
	if c.random.IntN(150) == 0 {
		speed += 45
	}
	return fmt.Appendf(text, `{"time": "%s", "road": %q, "kmh": %.1f}`+"\n", c.clock.Format(layout), roads[road], max(2, speed))
}
