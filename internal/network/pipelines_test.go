package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/squal"
)

// links each make a stream of rows with ?k and ?v, named by the first argument, of two others.
var links = []string{
	"FROM %[2]s |> UNION %[3]s |> MAP ?k ?v |> INTO %[1]s",
	"FROM %[2]s |> FILTER (?v > 2) INTO %[1]s ELSE INTO %[1]sRest",
	"FROM %[2]s |> BSORT ASSUMING ORDER(ON ?v, SLACK 2, GROUP BY ?k) |> INTO %[1]s",
	"FROM %[2]s |> AGGREGATE (SUM(?v) AS ?n) ASSUMING ORDER(SLACK 1, GROUP BY ?k) SIZE 4s ADVANCE 2s |> MAP ?k (?n AS ?v) |> INTO %[1]s",
	"FROM %[2]s |> AGGREGATE (LAST(?k) AS ?k) ASSUMING ORDER(ON ?v, SLACK 2) SIZE 3 ADVANCE 3 TIMEOUT 3s |> INTO %[1]s",
	"FROM %[2]s |> UNION %[3]s |> AGGREGATE (COUNT(*) AS ?n) ASSUMING ORDER(ON ?v, SLACK 9, GROUP BY ?k) SIZE 2 ADVANCE 2 TIMEOUT 2s |> MAP ?k ?v |> INTO %[1]s",
	"FROM %[2]s |> AGGREGATE (FIRST(?v) AS ?v) ASSUMING ORDER(GROUP BY ?k) SIZE 3 ROWS ADVANCE 2 ROWS TIMEOUT 5s |> INTO %[1]s",
	"FROM %[2]s |> MAP ?k (?v AS ?w) |> JOIN %[3]s SIZE 2s RIGHT ASSUMING ORDER(SLACK 1) |> MAP ?k (?v + ?w AS ?v) |> INTO %[1]s",
	"FROM %[2]s |> MAP ?k (?v AS ?w) |> RESAMPLE %[3]s (MAX(?v) AS ?v) SIZE 3 LEFT ASSUMING ORDER(ON ?w, SLACK 3) RIGHT ASSUMING ORDER(ON ?v, SLACK 2) |> MAP ?k ?v |> INTO %[1]s",
	"FROM HEARTBEAT 3s |> RESAMPLE %[2]s (SUM(?v) AS ?v) SIZE 2s RIGHT ASSUMING ORDER(GROUP BY ?k) |> INTO %[1]s",
	"FROM %[2]s |> CONSTRUCT { [] :k ?k ; :v ?v } |> INTO %[1]sMade ; FROM %[1]sMade MATCH { [] :k ?k ; :v ?v } |> INTO %[1]s",
	`FROM %[2]s |> CONSTRUCT { [] :k ?k ; :v ?v } |> INTO %[1]sMade ; REGISTER RSTREAM %[1]s AS SELECT ?k (COUNT(*) AS ?v)
	FROM NAMED WINDOW :w ON %[1]sMade [RANGE 4s STEP 2s] { WINDOW :w { [] :k ?k } } GROUP BY ?k`,
}

// A timedRecord comes after a heartbeat that is lag seconds before it.
type timedRecord struct{ seconds, k, v, lag int }

// runRecords pushes the records of :a and :b in a random interleaving, with heartbeats that promise
// nothing past the next record, and returns what each named stream emitted. The heartbeats differ
// from run to run, unless a TIMEOUT makes the steps of an input's own time matter.
func runRecords(g *generator, program string, inputs [2][]timedRecord) (map[string][]string, error) {
	emitted := map[string][]string{}
	engine, err := rsp.Compile(prologue+program, func(r rsp.Result) error {
		emitted[r.Stream] = append(emitted[r.Stream], fmt.Sprint(r.Time, r.Partial, r.Vars, r.Rows))
		return nil
	}, nil)
	for err == nil && len(inputs[0])+len(inputs[1]) > 0 {
		i := g.IntN(2)
		for n := 1 + g.IntN(8); err == nil && n > 0 && len(inputs[i]) > 0; n, inputs[i] = n-1, inputs[i][1:] {
			r, stream := inputs[i][0], "ab"[i:i+1]
			if !strings.Contains(program, "TIMEOUT") {
				r.lag = g.IntN(9)
			}
			if err = engine.Advance(stream, second(r.seconds-r.lag)); err == nil {
				err = engine.PushRecord(stream, map[string]rdf.Term{"t": squal.Term(second(r.seconds).Time()), "k": squal.Term(r.k), "v": squal.Term(r.v)})
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return emitted, engine.Close()
}

func TestNetworksOfBoxesDoNotDependOnHowInputsArrive(t *testing.T) {
	results := 0
	forAll(t, 400, func(g *generator) error {
		program, streams := "FROM :a TIMESTAMP BY ?t |> MAP ?k ?v |> INTO :s0 ; FROM :b TIMESTAMP BY ?t |> MAP ?k ?v |> INTO :s1", []string{":s0", ":s1"}
		for range 1 + g.IntN(4) {
			name := fmt.Sprint(":s", len(streams))
			program += " ;\n" + fmt.Sprintf(links[g.IntN(len(links))], name, streams[len(streams)-1], streams[g.IntN(len(streams))])
			streams = append(streams, name)
		}
		var inputs [2][]timedRecord
		for i := range inputs {
			for n, at := g.IntN(15), 0; n > 0; n-- {
				at += g.IntN(3) * g.IntN(3)
				inputs[i] = append(inputs[i], timedRecord{at, g.IntN(3), at/2 + g.IntN(4), g.IntN(9)})
			}
		}
		first, err := runRecords(g, program, inputs)
		if err != nil {
			return fmt.Errorf("%s\n%w", program, err)
		}
		again, err := runRecords(g, program, inputs)
		for _, name := range streams {
			if name = namespace + name[1:]; err == nil && !slices.Equal(first[name], again[name]) {
				err = fmt.Errorf("%s\n%v\n%s emits\n%q\nor\n%q", program, inputs, name, first[name], again[name])
			}
		}
		results += len(first[namespace+streams[len(streams)-1][1:]])
		return err
	})
	assert.Greater(t, results, 1000, "too few rows get through for the comparison to mean much")
}

func TestEngineGoesOnAfterARefusedRecord(t *testing.T) {
	var got []rdf.Term
	engine, err := rsp.Compile("FROM s TIMESTAMP BY ?t |> MAP ?t", func(r rsp.Result) error {
		got = append(got, r.Rows[0]...)
		return nil
	}, nil)
	require.NoError(t, err)
	at := func(t int) map[string]rdf.Term { return map[string]rdf.Term{"t": squal.Term(t)} }
	require.NoError(t, engine.PushRecord("s", at(5)))
	require.ErrorContains(t, engine.PushRecord("s", at(4)), "late")
	require.ErrorContains(t, engine.PushRecord("s", nil), "no timestamp")
	require.NoError(t, engine.PushRecord("s", at(6)))
	assert.Equal(t, []rdf.Term{squal.Term(5), squal.Term(6)}, got)
}

func TestRecordsOfDifferentTopicsJoin(t *testing.T) {
	program, err := sparql.Parse("q.rq", "FROM a |> JOIN b SIZE 1 |> MAP ?k (TOPIC() AS ?topic)", "")
	require.NoError(t, err)
	n, err := network.New(program, network.Options{})
	require.NoError(t, err)
	var got []string
	n.Products[0].Output = func(r *network.Result) error {
		got = append(got, r.Table.Cells[0].Value(), r.Table.Cells[1].Value())
		return nil
	}
	for _, in := range n.Inputs {
		require.NoError(t, in.PushRecord(row.Row{Shape: row.NewShape("k", pipeline.Topic), Cells: []xsd.Value{xsd.String("same"), xsd.String("from/" + in.Stream)}}))
		require.NoError(t, in.End())
	}
	assert.Equal(t, []string{"same", "from/a"}, got)
}
