package read_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

func TestWhatAFormatHolds(t *testing.T) {
	for name, want := range map[string][2]bool{
		"a.trig": {true, false}, "a.jsonld": {true, false}, "a.ndjsonld": {true, false},
		"a.json": {true, true}, "a.jsonl.zst": {true, true}, "a.ndjson": {true, true}, "a.CSV": {false, true}, "a.tsv.gz": {false, true},
	} {
		format, known := read.Named(name)
		require.True(t, known)
		assert.Equal(t, want, [2]bool{format.HasRDF(), format.HasRecords()}, name)
	}
	csv, _ := read.Named("csv")
	require.ErrorContains(t, csv.Read(strings.NewReader("a\n"), syntax.Document{File: "f"}, nil), "f: CSV holds records, not RDF")
	require.ErrorContains(t, read.Format{}.ReadRecords(strings.NewReader(""), records.Options{File: "f"}, nil), "f: trig holds RDF, not records")
}

func TestRecordsAreInflatedAndDecoded(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte("\uFEFFa,b\né,2\n"))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	for name, input := range map[string]string{
		"csv.gz": zipped.String(), "tsv": "\xff\xfea\x00\t\x00b\x00\n\x00\xe9\x00\t\x002\x00", "jsonl": "\uFEFF" + `{"a":"é"}`,
	} {
		format, _ := read.Named(name)
		var got []string
		require.NoError(t, format.ReadRecords(strings.NewReader(input), records.Options{}, func(r row.Row) error {
			got = append(got, r.Shape.Names()[0], r.Cells[0].Text())
			return nil
		}))
		assert.Equal(t, []string{"a", "é"}, got, name)
	}
	csv, _ := read.Named("csv")
	assert.ErrorContains(t, csv.ReadRecords(strings.NewReader("\uFEFFa,b\n\xe9,2\n"), records.Options{}, nil), `2:1: the byte \xE9 is not UTF-8`)
}
