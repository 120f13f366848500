package network_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/drawing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// storedBoxes uses each box that has state.
const storedBoxes = `FROM :r TIMESTAMP BY ?t |> INTO :a |> BSORT ASSUMING ORDER(ON ?v, SLACK 2, GROUP BY ?k) |> AGGREGATE (MEDIAN(?v) AS ?w) SIZE 4s ADVANCE 2s TIMEOUT 9s |> INTO :b ;
	FROM :a |> JOIN :b SIZE 3s |> RESAMPLE :b (SUM(?w) AS ?s) SIZE 3s |> UNION :a |> WINDOW [SESSION 2s] (GROUP_CONCAT(?k) AS ?all) (COUNT(DISTINCT ?v) AS ?n) ;
	FROM :a |> COMPUTE (MAX(?v) AS ?m) (LAG(?v) AS ?l) OVER [RANGE 5s] PARTITION BY ?k |> MODEL (ZSCORE(?v, 3) AS ?z) (HOLT_WINTERS(?v, 0.5, 0.5, 0.5, 2) AS ?h)
	|> WINDOW [RANGE 6s STEP 2s] (STDDEV(?v) AS ?d) GROUP BY ?k ;
	FROM :a |> MATCH_RECOGNIZE (MEASURES (SUM(A.?v) AS ?s) PATTERN (A+ B) NOT FOLLOWED BY C WITHIN 4s DEFINE B AS (?v < PREV(?v)), C AS (?v > 9))`

// exercise gives each input an element or a record for each second.
func (d *driver) exercise(from, to int) error {
	for at := from; at < to; at++ {
		for _, in := range d.Inputs {
			var err error
			if in.Records != nil {
				cells := []xsd.Value{xsd.Parse(term.Make(term.DateTime, second(at).String())), xsd.Integer(int64(at % 2)), xsd.Integer(int64(at * 7 % 5))}
				err = in.PushRecord(record([]string{"t", "k", "v"}, cells...))
			} else {
				err = in.Push(pushed("s", at, fmt.Sprintf("a%d v %d", at%3, at%4)).element())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

var errEnough = errors.New("enough")

// FuzzProgram draws, plans, runs, saves and restores any text. That may be refused, with a place, but not go wrong.
func FuzzProgram(f *testing.F) {
	examples, _ := filepath.Glob("../../examples/*.rq")
	for _, path := range examples {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Add(stored)
	f.Add(storedBoxes)
	for _, body := range []string{
		`?a :v ?x OPTIONAL { ?a (:v|^:p)+ ?y } MINUS { ?a :p [] } FILTER NOT EXISTS { GRAPH ?g { ?b :v ?x FILTER (?b != ?a) } } VALUES ?x { 1 2 UNDEF }`,
		`{ SELECT ?a (SUM(?x) AS ?n) { ?a :v ?x } GROUP BY ?a HAVING (MIN(?x) < 3) ORDER BY DESC(?n) LIMIT 2 } UNION { BIND (xsd:date("2026-01-31") + "P1M"^^xsd:duration AS ?n) }`,
		`?a :v ?x BIND (REPLACE(SUBSTR(STR(?a), ?x, 9), "(.)[a-c]\\d?", "$1", "i") AS ?s) BIND (IF(?x IN (1, 2.0), ROUND(?x / 3), STRDT("1e3", xsd:float)) AS ?n)`,
	} {
		f.Add("SELECT DISTINCT * FROM NAMED WINDOW :w ON :s [RANGE 4s STEP 2s OFFSET 1s] FROM NAMED WINDOW :x ON :t [ELEMENTS 2] { WINDOW ?w { " + body + " } }")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 3000 || !utf8.ValidString(text) {
			t.Skip("planning takes long, and the server reads only UTF-8")
		}
		drawn := drawing.New(prologue + text)
		_, _ = drawn.Network("q.rq")
		work := 0
		limit := func() error { work++; return map[bool]error{true: errEnough}[work > 2000] }
		d := &driver{text: text, options: network.Options{Guard: func(int64) error { return limit() }}}
		err := d.start()
		if err == nil {
			d.Busy = limit
			require.NotEmpty(t, strings.TrimSpace(d.Explain()))
			err = d.exercise(0, 7)
		}
		if err == nil && !d.OneShot() {
			saved := d.Save()
			require.NoError(t, d.start())
			d.Busy = limit
			if err = d.Restore(saved); err == nil {
				err = d.exercise(7, 12)
			}
		}
		if worded, ok := errors.AsType[*diag.Error](err); ok {
			drawn.Mark(worded.Pos)
			require.NotEmpty(t, worded.Remedy)
		} else if !errors.Is(err, errEnough) {
			require.NoError(t, err)
		}
	})
}

// FuzzRestore checks that any bytes are either refused, or become a state that can be saved again.
func FuzzRestore(f *testing.F) {
	open := func(t testing.TB, boxes bool) *driver {
		d := &driver{text: map[bool]string{false: stored, true: storedBoxes}[boxes], policy: order.Policy{Lateness: 2 * time.Second}}
		require.NoError(t, d.start())
		return d
	}
	for _, boxes := range []bool{false, true} {
		for _, seconds := range []int{0, 4, 9} {
			d := open(f, boxes)
			require.NoError(f, d.exercise(0, seconds))
			f.Add(d.Save(), boxes)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, boxes bool) {
		if d := open(t, boxes); d.Restore(data) == nil {
			require.NotEmpty(t, d.Save())
		}
	})
}
