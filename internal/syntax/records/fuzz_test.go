package records_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

// transcript returns all that comes of an input. Each row must be text that can be written as JSON and read again.
func transcript(t *testing.T, read reader, r io.Reader, mode uint8) (said []string) {
	note := func(e *diag.Error) {
		require.True(t, e.Line > 0 && e.Remedy != "" && len(e.Error()) < 2000, e)
		said = append(said, e.Error())
	}
	o := records.Options{Stored: mode&2 > 0, Warn: note}
	if mode&4 > 0 {
		o.Skip = func(reason *diag.Error, _ []byte) error { note(reason); return nil }
	}
	if mode&8 > 0 {
		o.Named = []string{"a"}
	}
	err := read(r, o, func(r row.Row) error {
		said = append(said, fmt.Sprint(r.Pos(), show(r)))
		require.True(t, utf8.ValidString(show(r)))
		_, err := collect(records.ReadJSON, bytes.NewReader(records.AppendJSON(nil, r)), records.Options{})
		require.NoError(t, err)
		return nil
	})
	if err != nil {
		var worded *diag.Error
		require.ErrorAs(t, err, &worded)
		note(worded)
	}
	return said
}

// FuzzRead checks that how an input is cut into reads never shows. CSV on a pipe is the exception, since its header is chosen from what has come.
func FuzzRead(f *testing.F) {
	for _, text := range []string{
		"a,b\n1,2\n", "Report\r\n\r\na;Time;c\r\n1,5;31.01.2026 14:30;\"x\"\"y\nz\"\r\n", "sep=|\na|b\n1.000,5|true\n", "a\tb\n01/02/2026\t1e3\n13/02/2026\t\n", "a,a,\n1,2,3,4\n\"5",
	} {
		for mode := range uint8(8) {
			f.Add(text, 2*mode)
		}
	}
	for _, text := range []string{
		`{"a":1,"b":{"c":[true,null,"\u00e9"]}}` + "\r\n" + `{"a":-1.5e3,"t":"2026-01-31 14:30:00+01:00"}`, `[{"a":"x"},{"a b":1,"a_b":2}]`, "{\n\"a\": 1\n}\n{\"a\":oops}\n{\"a\":2,\"a\":3}",
	} {
		f.Add(text, uint8(1))
		f.Add(text, uint8(5))
	}
	f.Fuzz(func(t *testing.T, text string, mode uint8) {
		read := []reader{records.ReadCSV, records.ReadJSON}[mode&1]
		whole, inPieces := transcript(t, read, strings.NewReader(text), mode), transcript(t, read, iotest.OneByteReader(strings.NewReader(text)), mode)
		if jsonOrStored := mode&3 > 0; jsonOrStored {
			require.Equal(t, whole, inPieces)
		}
	})
}
