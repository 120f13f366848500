package feed

import (
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
)

// fromBroker returns a source for a program's input, which gets the deliveries that next returns until one is empty.
func fromBroker(t testing.TB, text string, output func(*network.Result) error, next func() Delivery) *Source {
	program, err := sparql.Parse("q.rq", text, "")
	require.NoError(t, err)
	n, err := network.New(program, network.Options{})
	require.NoError(t, err)
	n.Products[0].Output = output
	s := &Source{Input: n.Inputs[0], Document: syntax.Document{File: "broker", Scope: "s"}, Live: true, ByMessage: true}
	s.Framing.Tracks = s.Input.Tracks
	s.Receive = func(context.Context) (Delivery, error) {
		if d := next(); len(d.Messages) > 0 {
			return d, nil
		}
		return Delivery{}, io.EOF
	}
	return s
}

func TestADeliveryIsAcknowledgedAfterItsResultsHaveLeft(t *testing.T) {
	var events []string
	note := func(event string) func() error {
		return func() error {
			events = append(events, event)
			return nil
		}
	}
	payloads := []string{`{"t": 1}`, `{"t": 2}`, `{"t": 0}`, ""}
	s := fromBroker(t, "FROM s TIMESTAMP BY ?t |> MAP ?t", func(*network.Result) error { return note("result")() }, func() (d Delivery) {
		if payloads[0] != "" {
			d, payloads = Delivery{[]Message{{Payload: []byte(payloads[0])}}, note("ack")}, payloads[1:]
		}
		return d
	})
	err := Run(t.Context(), []*Source{s}, Hooks{Rest: note("rest")})
	assert.ErrorContains(t, err, "broker (message 3):1:1: ")
	assert.Equal(t, []string{"result", "rest", "ack", "result", "rest", "ack", "rest"}, events)
}

func TestAnEmptyMessageHoldsNothing(t *testing.T) {
	for _, program := range []string{"FROM s MATCH { ?s ?p ?o }", "FROM s TIMESTAMP BY ?t |> MAP ?t"} {
		left := []Message{{}, {ContentType: "application/ld+json"}, {ContentType: "text/csv"}, {ContentType: "text/turtle"}}
		s := fromBroker(t, program, func(*network.Result) error { return assert.AnError }, func() (d Delivery) {
			d.Messages, left = left, nil
			return d
		})
		assert.NoError(t, Run(t.Context(), []*Source{s}, Hooks{}), program)
	}
}

func TestRunningLinesFindTheirMessageAfterTheyWrap(t *testing.T) {
	s := &Source{Document: syntax.Document{File: "broker"}}
	var lines []int
	for p := (place{before: lineMask - 4}); p.number < 4; {
		p = place{before: p.before + p.lines, number: p.number + 1}
		lines = append(lines, p.running(2))
		s.remember([]place{p})
	}
	for i, line := range lines {
		e := &diag.Error{Pos: diag.Pos{Line: line, Column: 5}, Cause: "late"}
		s.locate(e)
		assert.EqualError(t, e, fmt.Sprintf("broker (message %d):2:5: late", i+1))
	}
	forgotten := &diag.Error{Pos: diag.Pos{Line: lines[0] - 2, Column: 5}, Cause: "late"}
	s.locate(forgotten)
	assert.EqualError(t, forgotten, "broker: late")
}

func BenchmarkMessages(b *testing.B) {
	const elements, at = "FROM s MATCH { ?s <a:v> ?v }", "2026-01-01T00:00:00Z"
	for _, c := range [][3]string{
		{"trig", elements, `PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> <a:g> <a:at> "` + at + `"^^xsd:dateTime . <a:g> { <a:s> <a:v> 1 }`},
		{"jsonld", elements, `{"@context": {"v": "a:v", "at": {"@id": "a:at", "@type": "http://www.w3.org/2001/XMLSchema#dateTime"}}, "at": "` + at + `", "v": 1}`},
		{"json", "FROM s TIMESTAMP BY ?at |> MAP ?v", `{"at": "` + at + `", "v": 1}`},
		{"csv", "FROM s TIMESTAMP BY ?at |> MAP ?v", "at,v\n" + at + ",1\n"},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			left, m := b.N, Message{ContentType: map[string]string{"csv": "text/csv"}[c[0]], Payload: []byte(c[2])}
			s := fromBroker(b, c[1], func(*network.Result) error { return nil }, func() (d Delivery) {
				for ; left > 0 && len(d.Messages) < 1000; left-- {
					d.Messages = append(d.Messages, m)
				}
				return d
			})
			require.NoError(b, Run(b.Context(), []*Source{s}, Hooks{}))
		})
	}
}
