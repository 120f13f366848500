package network_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// forward feeds a product's results to another program's input.
func forward(p *network.Product, in *network.Input) {
	in.Policy.Lateness = math.MaxInt64
	p.Output = func(r *network.Result) error {
		if e := r.Element; e != nil {
			return in.Push(&framing.Element{Element: syntax.Element{Name: e.Name, About: slices.Clone(e.About), Graph: slices.Clone(e.Graph)}, Time: timestamp.At(r.Time)})
		}
		for keys := range slices.Chunk(r.Table.Cells, len(r.Table.Vars)) {
			next := record(slices.Clone(r.Table.Vars))
			for _, key := range keys {
				next.Cells = append(next.Cells, xsd.Parse(key))
			}
			next.Time = r.Time
			if err := in.PushRecord(next); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestReaderInAnotherProgramGetsWhatItWouldInTheSame(t *testing.T) {
	t.Parallel()
	total := 0
	forAll(t, 150, func(g *generator) error {
		const match = "FROM :s0 MATCH { ?a :v ?x } "
		producer := oneOf(g, register(g.operator(), "d", g.construction(g.from("s0", "s1"), place{})),
			match+"|> WINDOW [RANGE 2s STEP 2s] (COUNT(*) AS ?n) |> CONSTRUCT { :n0 :v ?n } |> INTO :d")
		reader := oneOf(g, contentsQuery(g.from("d")), "FROM :d MATCH { ?a :v ?x } |> WINDOW [RANGE 4s STEP 2s] (COUNT(*) AS ?m)")
		if g.percent(40) {
			producer = oneOf(g, register("RSTREAM", "d", "SELECT ?x "+g.from("s0", "s1")+"{ WINDOW :w0 { ?a :v ?x } }"), match+"|> WINDOW [RANGE 2s STEP 2s] (COUNT(*) AS ?x) |> INTO :d", match+"|> INTO :d")
			reader = "FROM :d |> WINDOW [RANGE 4s STEP 2s] (SUM(?x) AS ?m)"
		}
		together, first := silent(t, producer+";\n"+reader, network.Options{}), silent(t, producer, network.Options{})
		p := first.Products[0]
		apart := started(t, reader, network.Options{Stepped: func(stream string) bool { return stream == p.Name && p.Stepped() }})
		forward(p, apart.Inputs[0])
		var want, got []string
		for list, d := range map[*[]string]*driver{&want: together, &got: apart} {
			d.Products[len(d.Products)-1].Output = func(r *network.Result) error {
				*list = append(*list, fmt.Sprintf("%s %q", r.Time, r.Table.Cells))
				return nil
			}
		}
		events := append(g.staticData(), g.interleave(g.withHeartbeats(g.stream("s0", 0, 9)), g.stream("s1", 0, 9))...)
		for _, e := range events {
			together.play(t, e)
			if first.play(t, e); e.kind == change {
				apart.play(t, e)
			}
			require.NoError(t, apart.Inputs[0].Advance(p.Frontier()))
			if !slices.Equal(want, got) || len(apart.log) > 0 || p.Frontier() != together.Products[0].Frontier() {
				return fmt.Errorf("after %s\nwant %q\n got %q\n%q\n%s", e, want, got, apart.log, trial{program: together.text, events: events})
			}
		}
		total += len(got)
		return nil
	})
	assert.Greater(t, total, 200, "too few results for the comparison to mean much")
}

func TestRecordKeepsTheUnitOfItsArrival(t *testing.T) {
	d := started(t, "FROM :s |> MAP ?v", network.Options{})
	d.Inputs[0].Arrival = true
	r := record([]string{"v"}, xsd.Integer(1))
	r.Stamp = row.Stamp{Time: second(7), Unit: time.Second}
	require.NoError(t, d.Inputs[0].PushRecord(r))
	require.Len(t, d.log, 1)
	assert.Contains(t, d.log[0], " at 7, ")
}

func TestTimeAboveTheCeilingChangesNothing(t *testing.T) {
	d := started(t, "SELECT * FROM NAMED WINDOW :w ON :s [NOW] { WINDOW :w { ?a :v ?x } }; FROM :r TIMESTAMP BY ?t |> MAP ?t", network.Options{})
	elements, records := d.input("s"), d.input("r")
	elements.Ceiling, records.Ceiling = second(10), second(10)
	push := func(at int) {
		e := pushed("s", at, "a v 1").element()
		require.NoError(t, elements.Expect(e))
		require.NoError(t, elements.Push(e))
		require.NoError(t, records.PushRecord(record([]string{"t"}, xsd.Parse(term.Make(term.DateTime, second(at).String())))))
	}
	push(11)
	require.Len(t, d.log, 2)
	for i, what := range []string{"element", "record"} {
		assert.Contains(t, d.log[i], "the "+what+" at 1970-01-01T00:00:11Z is too far ahead of the server's clock")
	}
	push(10)
	for _, in := range d.Inputs {
		assert.Equal(t, 1, in.Elements)
		assert.Equal(t, second(10), in.Frontier())
	}
}
