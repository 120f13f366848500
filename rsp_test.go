package rsp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

const window = `PREFIX : <x:> SELECT %s FROM NAMED WINDOW :w ON :s [RANGE 10s STEP 10s] WHERE { WINDOW :w { ?s :v ?v } %s }`

func second(n int) timestamp.Instant { return timestamp.Instant(time.Duration(n) * time.Second) }

func reading(at int, value string) rdfstream.Element {
	triple := rdf.Triple{Subject: rdf.IRI("x:a"), Predicate: rdf.IRI("x:v"), Object: rdf.Literal(value, "")}
	return rdfstream.Element{Name: rdf.Blank(value), Time: timestamp.At(second(at)), Graph: []rdf.Triple{triple}}
}

// start returns an engine whose rows are collected as "second:values".
func start(t *testing.T, query string, options *rsp.Options) (*rsp.Engine, *[]string) {
	t.Helper()
	var rows []string
	engine, err := rsp.Compile(query, func(r rsp.Result) error {
		for _, row := range r.Rows {
			line := fmt.Sprint(r.Time.Time().Unix(), ":")
			for _, cell := range row {
				line += cell.Value()
			}
			rows = append(rows, line)
		}
		return nil
	}, options)
	require.NoError(t, err)
	return engine, &rows
}

func TestLateElementIsRefusedAndTheEngineGoesOn(t *testing.T) {
	engine, rows := start(t, fmt.Sprintf(window, "?v", ""), &rsp.Options{Lateness: 2 * time.Second})
	require.NoError(t, engine.Push("s", reading(5, "a")))
	require.NoError(t, engine.Push(":s", reading(3, "b")))
	err := engine.Push("x:s", reading(2, "c"))
	require.ErrorAs(t, err, new(*rsp.Error))
	require.ErrorContains(t, err, "Options.Lateness")
	require.NoError(t, engine.Err())
	assert.Empty(t, *rows)
	require.NoError(t, engine.Advance("s", second(10)))
	assert.Equal(t, []string{"10:a", "10:b"}, *rows)
	require.NoError(t, engine.Close())
	assert.ErrorContains(t, engine.Push("s", reading(20, "d")), "has ended")
}

func TestTheFollowedPredicateIsNeverGuessed(t *testing.T) {
	push := func(engine *rsp.Engine, at int, name, predicate string) error {
		e := reading(at, name)
		e.Predicate = rdf.IRI(predicate)
		return engine.Push("s", e)
	}
	engine, _ := start(t, fmt.Sprintf(window, "?v", ""), nil)
	require.NoError(t, push(engine, 1, "a", "x:seen"))
	require.ErrorContains(t, push(engine, 2, "a", "x:sent"), "several timestamp predicates")

	engine, _ = start(t, fmt.Sprintf(window, "?v", ""), nil)
	require.NoError(t, errors.Join(push(engine, 1, "a", "x:seen"), push(engine, 2, "b", "x:sent"), push(engine, 2, "b", "x:seen"), push(engine, 2, "b", "x:kept")))
	assert.Empty(t, engine.Warnings())
	require.NoError(t, push(engine, 3, "c", "x:sene"))
	require.Len(t, engine.Warnings(), 1)
	assert.ErrorContains(t, engine.Warnings()[0], "<x:sene>, were passed over: 1")
}

func TestFunctionsOfTheHost(t *testing.T) {
	query := fmt.Sprintf(window, "(:shout(?v) AS ?loud)", "")
	_, err := rsp.Compile(query, nil, &rsp.Options{File: "q.rq"})
	require.ErrorContains(t, err, "q.rq:1:")

	engine, rows := start(t, query, &rsp.Options{Functions: map[string]rsp.Function{"x:shout": func(args []rdf.Term) (rdf.Term, error) {
		return rdf.Literal(strings.ToUpper(args[0].Value()), ""), nil
	}}})
	require.NoError(t, engine.Push("s", reading(1, "a")))
	require.NoError(t, engine.Close())
	assert.Equal(t, []string{"10:A"}, *rows)
}

func TestStaticDataCanGrow(t *testing.T) {
	engine, rows := start(t, fmt.Sprintf(window, "?v ?room", "?s :in ?room"), nil)
	require.NoError(t, engine.Push("s", reading(1, "a")))
	require.NoError(t, engine.Push("s", reading(11, "b")))
	require.Len(t, engine.Warnings(), 1)
	require.NoError(t, engine.Add(rdf.Quad{Triple: rdf.Triple{Subject: rdf.IRI("x:a"), Predicate: rdf.IRI("x:in"), Object: rdf.Literal("hall", "")}}))
	require.NoError(t, engine.Close())
	assert.Equal(t, []string{"20:bhall"}, *rows)
	assert.Empty(t, engine.Warnings())
}

func TestOnlyTheFollowedPredicateCounts(t *testing.T) {
	engine, rows := start(t, fmt.Sprintf(window, "?v", ""), nil)
	other := reading(1, "b")
	other.Predicate = rdf.IRI("x:receivedAt")
	require.NoError(t, engine.Push("s", reading(5, "a")))
	require.NoError(t, engine.Push("s", other))
	require.NoError(t, engine.Close())
	assert.Equal(t, []string{"10:a"}, *rows)
}

func TestAnErrorFromEmitStopsTheEngine(t *testing.T) {
	full := errors.New("full")
	engine, err := rsp.Compile(fmt.Sprintf(window, "?v", ""), func(rsp.Result) error { return full }, nil)
	require.NoError(t, err)
	require.NoError(t, engine.Push("s", reading(1, "a")))
	require.ErrorIs(t, engine.Push("s", reading(10, "b")), full)
	require.ErrorIs(t, engine.Close(), full)
	require.ErrorIs(t, engine.Err(), full)
}

func TestAnswerWithoutWindows(t *testing.T) {
	engine, rows := start(t, `SELECT (YEAR(NOW()) AS ?year) {}`, nil)
	require.NoError(t, engine.Answer(second(1)))
	assert.Equal(t, []string{"1:1970"}, *rows)
	assert.ErrorContains(t, engine.Push("s", reading(1, "a")), "reads no stream")
}

func TestAnErrorFromABoxStopsTheEngine(t *testing.T) {
	const program = `PREFIX : <x:> FROM :s MATCH { ?s :v ?v } |> WINDOW [ALL] (COUNT(*) AS ?n) GROUP BY ?v`
	engine, rows := start(t, program, &rsp.Options{StateLimit: 1})
	require.NoError(t, engine.Push("s", reading(1, "a")))
	require.ErrorContains(t, engine.Push("s", reading(2, "b")), "limit")
	assert.ErrorContains(t, engine.Close(), "limit")
	assert.Empty(t, *rows, "the counts would lack a row")
}

func TestARefusedRecordLeavesTheEngineRunning(t *testing.T) {
	engine, rows := start(t, `FROM <s> TIMESTAMP BY ?t |> MAP ?t`, nil)
	at := func(n string) map[string]rdf.Term {
		return map[string]rdf.Term{"t": rdf.Literal(n, "http://www.w3.org/2001/XMLSchema#integer")}
	}
	require.NoError(t, engine.PushRecord("s", at("2000")))
	require.ErrorAs(t, engine.PushRecord("s", nil), new(*rsp.Error))
	require.ErrorAs(t, engine.PushRecord("s", at("1000")), new(*rsp.Error))
	require.NoError(t, engine.PushRecord("s", at("3000")))
	require.NoError(t, engine.Close())
	assert.Equal(t, []string{"2:2000", "3:3000"}, *rows)
}

func TestATripleThatLacksATermIsRefused(t *testing.T) {
	engine, rows := start(t, fmt.Sprintf(window, "?v", ""), nil)
	broken := reading(1, "a")
	broken.Graph[0].Object = rdf.Term{}
	require.ErrorContains(t, engine.Push("s", broken), "lacks a term")
	require.ErrorContains(t, engine.Add(rdf.Quad{Triple: broken.Graph[0]}), "lacks a term")
	require.NoError(t, engine.Push("s", reading(2, "b")))
	require.NoError(t, engine.Close())
	assert.Equal(t, []string{"10:b"}, *rows)
}

func TestResultsAreDroppedWithoutEmit(t *testing.T) {
	engine, err := rsp.Compile(fmt.Sprintf(window, "?v", ""), nil, nil)
	require.NoError(t, err)
	require.NoError(t, engine.Push("s", reading(1, "a")))
	require.NoError(t, engine.Close())
}
