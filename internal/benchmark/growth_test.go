package benchmark

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const readings = `?obs sosa:madeBySensor ?sensor ; sosa:hasResult [ :value ?v ]`

func windowed(selection, extent, rest string) string {
	return fmt.Sprintf("SELECT %s FROM NAMED WINDOW :w ON :s [RANGE %s STEP 1s] { WINDOW :w { %s } %s", selection, extent, readings, rest)
}

func perRoom(extent string) string {
	return windowed("?room (AVG(?v) AS ?mean) (MAX(?v) AS ?max)", extent, "?sensor :inRoom ?room } GROUP BY ?room")
}

// BenchmarkStreamLength shows that memory follows the window, and time the stream.
func BenchmarkStreamLength(b *testing.B) {
	for _, elements := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(elements), func(b *testing.B) {
			text, static := stream(elements), rooms(sensors)
			measure(b, perRoom("10s"), text, static)

			before, peak, next := liveHeap(), 0.0, 0
			n := compile(b, perRoom("10s"), static)
			run(b, n, bytes.NewReader(text), func() error {
				if n.Inputs[0].Elements >= next {
					peak, next = max(peak, liveHeap()-before), next+elements/50
				}
				return nil
			})
			b.ReportMetric(peak, "peak-MiB")
		})
	}
}

// BenchmarkRange shows that an element's cost hardly depends on how long it stays.
func BenchmarkRange(b *testing.B) {
	text, static := stream(600_000), rooms(sensors)
	for _, query := range []struct {
		name    string
		program func(extent string) string
	}{
		{"rooms", perRoom},
		{"min-max", func(extent string) string {
			return windowed("(MIN(?v) AS ?min) (MAX(?v) AS ?max)", extent, "}")
		}},
		{"top-k", func(extent string) string {
			return windowed("?obs ?v", extent, "} ORDER BY DESC(?v) LIMIT 10")
		}},
	} {
		for _, extent := range []string{"6s", "60s"} {
			b.Run(query.name+"/"+extent, func(b *testing.B) { measure(b, query.program(extent), text, static) })
		}
	}
}

// BenchmarkStatic shows that static data costs its loading and no more.
func BenchmarkStatic(b *testing.B) {
	text := stream(300_000)
	for _, triples := range []int{sensors, 1_000_000} {
		static := rooms(triples)
		b.Run(fmt.Sprint("load/", triples), func(b *testing.B) {
			for b.Loop() {
				compile(b, perRoom("10s"), static)
			}
		})
		b.Run(fmt.Sprint("run/", triples), func(b *testing.B) { measure(b, perRoom("10s"), text, static) })
	}
}

// BenchmarkStatements shows what statements on one window share. Each selects a thousandth of the readings.
func BenchmarkStatements(b *testing.B) {
	text := stream(100_000)
	for _, filter := range []struct{ name, format string }{
		{"value", "FILTER (?v >= %[1]d && ?v < %[1]d.1) }"},
		{"sensor", "FILTER (?sensor = :sensor%d) }"},
	} {
		for _, count := range []int{1, 100} {
			var statements []string
			for i := range count {
				statements = append(statements, windowed("ISTREAM ?obs ?sensor ?v", "10s", fmt.Sprintf(filter.format, i)))
			}
			b.Run(fmt.Sprint(filter.name, "/", count), func(b *testing.B) { measure(b, strings.Join(statements, ";\n"), text, nil) })
		}
	}
}

// BenchmarkPatternOrder shows that the order in which patterns are written hardly matters.
func BenchmarkPatternOrder(b *testing.B) {
	text, static := stream(100_000), rooms(sensors)
	patterns := []string{
		"?sensor :inRoom ?room .", "WINDOW :w { ?result :value ?v }", "WINDOW :w { ?obs a sosa:Observation }",
		"WINDOW :w { ?obs sosa:madeBySensor ?sensor }", "WINDOW :w { ?obs sosa:hasResult ?result }",
	}
	for _, direction := range []string{"forward", "backward"} {
		for first := range patterns {
			body := strings.Join(slices.Concat(patterns[first:], patterns[:first]), " ")
			program := "SELECT ?room (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :s [RANGE 10s STEP 1s] { " + body + " FILTER (?v > 90) } GROUP BY ?room"
			b.Run(fmt.Sprint(direction, "/", first), func(b *testing.B) { measure(b, program, text, static) })
		}
		slices.Reverse(patterns)
	}
}
