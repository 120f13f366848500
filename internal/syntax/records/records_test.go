package records_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

func collect(read reader, r io.Reader, o records.Options) (rows []row.Row, err error) {
	err = read(r, o, func(r row.Row) error { rows = append(rows, r); return nil })
	return rows, err
}

func readerOf(input string) reader {
	if input[0] == '{' || input[0] == '[' {
		return records.ReadJSON
	}
	return records.ReadCSV
}

type readerFunc func() error

func (f readerFunc) Read([]byte) (int, error) { return 0, f() }

func TestARecordIsYieldedBeforeMoreIsRead(t *testing.T) {
	for _, input := range []string{
		`{"a":1}`, `[{"a":1}`, "{\n\"a\":1\n}", "a,b\n1,2\n", "a,b\nx,y\n", "a;b;c\r\n1;2;\"3\"\r", "a\n1\n", "Title\na,b,c\n1,2,3\n", "\"a\",\"b\"\n\"x\ny\",2\n",
	} {
		for _, named := range [][]string{nil, {"a"}, {"other"}} {
			wait := readerFunc(func() error { t.Errorf("%q: it waits", input); return io.EOF })
			err := readerOf(input)(io.MultiReader(strings.NewReader(input), wait), records.Options{Named: named}, func(row.Row) error { return errStop })
			assert.ErrorIs(t, err, errStop)
		}
	}
}

func TestAFailedReadYieldsNoPartOfARecord(t *testing.T) {
	for _, input := range []string{`{"a":1} {"a":2`, "a,b\n1,2\n3,4", "a,b\n1,2\n3,\"4\n"} {
		o := records.Options{Skip: func(*diag.Error, []byte) error { return nil }}
		rows, err := collect(readerOf(input), io.MultiReader(strings.NewReader(input), iotest.ErrReader(errStop)), o)
		require.ErrorIs(t, err, errStop)
		assert.Len(t, rows, 1)
	}
}

func TestKeepShapesAndPlaces(t *testing.T) {
	for input, want := range map[string]diag.Pos{
		"{\"a\":1,\"b\":2}\r\n{\"b\":\"é\"} {\"a\":null,\"b\":3}": {Line: 2, Column: 11},
		"a,b\r\n1,\"x\r\ny\"\r\n\r\n,3\r\n":                       {Line: 5, Column: 1},
	} {
		var asked []string
		rows, err := collect(readerOf(input), strings.NewReader(input), records.Options{Keep: func(name string) bool {
			asked = append(asked, name)
			return name == "a"
		}})
		require.NoError(t, err)
		last := rows[len(rows)-1]
		assert.Equal(t, []string{"a", "b"}, asked)
		assert.Equal(t, []string{"a"}, last.Shape.Names())
		assert.Same(t, rows[0].Shape, last.Shape)
		assert.Equal(t, want, last.Pos())
	}
}

func TestZone(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"2026-01-01 10:00": "2026-01-01T10:00:00-05:00", "2026-07-01T10:00:00.5": "2026-07-01T10:00:00.5-04:00",
		"2026-11-01 01:30": "2026-11-01T01:30:00-04:00 warned", "2026-03-08 02:30": "2026-03-08T02:30:00-05:00 warned",
		"2026-01-01T10:00:00Z": "2026-01-01T10:00:00Z", "2026-01-01": "2026-01-01", "1800-01-01 00:00": "1800-01-01T04:56:02Z",
	} {
		warned := ""
		rows, err := collect(records.ReadJSON, strings.NewReader(`{"t":"`+text+`"}`), records.Options{Zone: zone, Warn: func(*diag.Error) { warned = " warned" }})
		require.NoError(t, err)
		assert.Equal(t, want, rows[0].Cells[0].Text()+warned)
	}
}

func TestLimits(t *testing.T) {
	var newKeys strings.Builder
	for i := range 1<<16 + 1 {
		fmt.Fprintf(&newKeys, "{\"k%d\":1}\n", i)
	}
	for start, want := range map[string]string{
		`{"a":"`:                                 "1:1: this record is longer than the limit of 16 MiB",
		"a,b\n1,2\n3,":                           "3:1: this record is longer than the limit of 16 MiB",
		newKeys.String():                         "65537:1: the input has more different keys and array positions than the limit of 65536",
		`{"` + strings.Repeat("k", 1025) + `":1`: "longer than the limit of 1024 bytes",
		strings.Repeat("a,", 1<<17) + "\nb\n":    "1:1: this row has more cells than the limit of 65536",
	} {
		var rest io.Reader = endless('x')
		if strings.HasSuffix(start, "\n") {
			rest = strings.NewReader("")
		}
		_, err := collect(readerOf(start), io.MultiReader(strings.NewReader(start), rest), records.Options{})
		assert.ErrorContains(t, err, want)
	}
}
