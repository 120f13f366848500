package rejects_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/rejects"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

var late = &diag.Error{File: "in", Pos: diag.Pos{Line: 2, Column: 1}, Cause: `"late", by far`}

func create(t *testing.T, s rejects.Syntax) (f *rejects.File, content func() string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "rejects"))
	require.NoError(t, err)
	return rejects.New(file, s), func() string {
		text, err := os.ReadFile(file.Name())
		require.NoError(t, err)
		return string(text)
	}
}

func rowAt(time timestamp.Instant, names string, cells ...xsd.Value) row.Row {
	return row.Row{Shape: row.NewShape(strings.Fields(names)...), Cells: cells, Stamp: row.Stamp{Time: time}}
}

func readBack(t *testing.T, s rejects.Syntax, text string) (rows []map[string]term.Key) {
	read := records.ReadJSON
	if s == rejects.CSV {
		read = records.ReadCSV
	}
	require.NoError(t, read(strings.NewReader(text), records.Options{}, func(r row.Row) error {
		bound := map[string]term.Key{}
		for i, name := range r.Shape.Names() {
			if !r.Cells[i].IsZero() {
				bound[name] = r.Cells[i].Key()
			}
		}
		rows = append(rows, bound)
		return nil
	}), text)
	return rows
}

func TestRowsAreOrderedUnderOneHeader(t *testing.T) {
	for s, want := range map[rejects.Syntax]string{
		rejects.JSONRecords: "# R\n# {\"a\":\\xFF\n# =1\n# R\n{\"b\":\"=x\",\"a\":null}\n# R\n{\"a\":2}\n",
		rejects.CSV:         "a,b\n\"# R\"\n\"# {\"\"a\"\":\\xFF\"\n\"# =1\"\n\"# R\"\n,'=x\n\"# R\"\n2,\n",
	} {
		f, content := create(t, s)
		reason := &diag.Error{Cause: "R"}
		require.NoError(t, f.Text(reason, []byte("{\"a\":\xff\r\n=1")))
		require.NoError(t, f.Record(reason, rowAt(2, "a .topic", xsd.Integer(2), xsd.String("hidden"))))
		require.NoError(t, f.Record(reason, rowAt(1, "b a", xsd.String("=x"), xsd.Value{})))
		first, second := map[string]term.Key{"b": term.Make(term.String, "=x")}, map[string]term.Key{"a": term.Make(term.Integer, "2")}

		require.NoError(t, f.Flush())
		assert.Equal(t, []map[string]term.Key{second, first}, readBack(t, s, content()), "while it is being written")
		require.NoError(t, f.Close())
		assert.Equal(t, want, content())
		assert.Equal(t, []map[string]term.Key{first, second}, readBack(t, s, content()))
	}
}

func TestValuesReadBackTheSame(t *testing.T) {
	keys := []term.Key{
		term.Make(term.Integer, "-5"), term.Make(term.Decimal, "1.234"), term.Make(term.Double, "1E3"), term.Make(term.Boolean, "false"),
		term.Make(term.DateTime, "2026-01-01T10:00:00.5+01:00"), term.Make(term.Date, "2026-01-01"),
	}
	for _, text := range []string{"12", "1,5", "TRUE", "=1+1", "'=1", "'tis", "# no remark", " a ", "a,b;\"c\"\nd", "1 Aug 2014", "é"} {
		keys = append(keys, term.Make(term.String, text))
	}
	for _, s := range []rejects.Syntax{rejects.JSONRecords, rejects.CSV} {
		f, content := create(t, s)
		var want []map[string]term.Key
		for _, key := range keys {
			require.NoError(t, f.Record(late, rowAt(0, "v", xsd.Parse(key))))
			want = append(want, map[string]term.Key{"v": key})
		}
		require.NoError(t, f.Close())
		assert.Equal(t, want, readBack(t, s, content()))
	}
}

func TestNumbersAreSpelledAsJSON(t *testing.T) {
	for want, v := range map[string]xsd.Value{
		"7": xsd.Parse(term.Make(term.Integer, "+007")), "0": xsd.Parse(term.Make(term.Integer, "00")),
		"-0.5": xsd.Parse(term.Make(term.Decimal, "-.5")), "1e3": xsd.Parse(term.Make(term.Double, "1.e3")),
		"2e0": xsd.Double(2), "2.0": xsd.Divide(xsd.Integer(4), xsd.Integer(2)), "1e999": xsd.Parse(term.Make(term.Double, "1e999")),
	} {
		f, content := create(t, rejects.JSONRecords)
		require.NoError(t, f.Record(late, rowAt(0, "v", v)))
		require.NoError(t, f.Close())
		assert.Contains(t, content(), `{"v":`+want+"}\n")
	}
}

func TestRowsAndElementsDoNotMix(t *testing.T) {
	rdf, _ := create(t, rejects.TriG)
	require.ErrorContains(t, rdf.Record(late, row.Row{}), "cannot keep records")
	table, _ := create(t, rejects.CSV)
	require.ErrorContains(t, table.Element(late, &framing.Element{}), "cannot keep RDF elements")
	require.NoError(t, rdf.Close())
	require.NoError(t, table.Close())
}
