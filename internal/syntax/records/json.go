package records

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
)

// ReadJSON yields each object of JSON Lines, of an array, or of objects in a row, before it reads on.
// Between objects, a # starts a remark that lasts to the end of its line.
func ReadJSON(r io.Reader, o Options, yield func(row.Row) error) error {
	j := &jsonReader{in: newInput(r)}
	j.builder = newBuilder(o, j.valuePos)
	for j.toRecord() {
		size, err := j.record()
		if err != nil {
			return err
		}
		if size > 0 {
			if err := yield(j.row(j.in.at)); err != nil {
				return err
			}
			j.in.drop(size)
		}
	}
	if err := j.failure(); err != nil || j.array.Line == 0 {
		return err
	}
	return o.place(faultf("get the whole file, or end it with ]", "the input ends inside this array"), j.array)
}

type jsonReader struct {
	*builder
	in      *input
	array   diag.Pos // of the array whose items are being read, if there is one
	records uint64
	// attempts counts the times that a record has been started.
	attempts uint64
	indent   int // the blanks before the record if nothing else is on its line, and else −1

	decoder    jsontext.Decoder
	fed        int // the bytes of the record that the decoder has had
	valueStart int // of the last key or value that was read
	root       field
	fields     int
	scratch    []byte
	// fault is the first in a record that is good JSON so far.
	fault   *fault
	faultAt diag.Pos
}

func (j *jsonReader) failure() error {
	return j.in.failure(&j.Options, "if one array in it holds the records, take them out first, as jq -c '.items[]' does")
}

// toRecord passes over what stands between records, and reports whether one follows.
// Commas mean nothing there, so they may be missing or left over.
func (j *jsonReader) toRecord() bool {
	const recordSeparator = 0x1E // of RFC 7464
	in := j.in
	j.indent = -1
	for in.has(0) {
		if in.at.Column == 1 {
			j.indent = 0
		}
		size := 1
		switch c := in.rest()[0]; {
		case c == '{':
			return true
		case c == ' ' || c == '\t' || c == ',' || c == recordSeparator || isLineEnd(c):
			if j.indent >= 0 {
				j.indent++
			}
		case c == '#':
			size = in.lineEnd(0)
		case c == '[' && j.array.Line == 0 && j.holdsRecords():
			j.array, j.indent = in.at, -1
		case c == ']' && j.array.Line != 0:
			j.array = diag.Pos{}
		case c == byteOrderMark[0] && in.has(2) && bytes.HasPrefix(in.rest(), []byte(byteOrderMark)):
			in.start += len(byteOrderMark)
			continue
		default:
			return true
		}
		in.drop(size)
	}
	return false
}

// holdsRecords tells an array of records from a bad line that starts with a bracket.
func (j *jsonReader) holdsRecords() bool {
	for i := 1; j.in.has(i); i++ {
		if c := j.in.rest()[i]; c != ' ' && c != '\t' {
			return c == '{' || c == ']' || isLineEnd(c) || j.records == 0 && (c < 'A' || c > 'Z')
		}
	}
	return true
}

// record reads one into the builder and returns its size, which is 0 if it has been skipped.
func (j *jsonReader) record() (size int, err error) {
	j.records++
	if text := j.in.rest(); text[0] == '{' {
		j.restart()
		if size := j.quickContainer(&j.root, text, 0, 1); size > 0 {
			return size, nil
		}
	}
	j.restart()
	j.fed, j.fault = 0, nil
	j.decoder.Reset((*jsonFeed)(j), jsontext.AllowDuplicateNames(true))
	switch {
	case j.in.rest()[0] == '{':
		err = j.container(&j.root, '{', 1)
	case j.array.Line == 0:
		return 0, j.broken(j.notObject(), 0)
	default:
		var item []byte
		if item, err = j.readValue(); err == nil {
			j.note(faultf(`write each record as {"key": value, …}`, "the item %s is not an object", diag.Quote(string(item))))
		}
	}
	if err != nil {
		return 0, j.explain(err)
	}
	size = int(j.decoder.InputOffset())
	if j.fault == nil {
		return size, nil
	}
	err = j.refuse(j.fault, j.faultAt, j.in.rest()[:size])
	j.in.drop(size)
	return 0, err
}

func (j *jsonReader) restart() {
	j.begin()
	j.attempts++
}

func (j *jsonReader) readValue() ([]byte, error) {
	value, err := j.decoder.ReadValue()
	j.valueStart = int(j.decoder.InputOffset()) - len(value)
	return value, err
}

func (j *jsonReader) valuePos() diag.Pos { return j.in.pos(j.valueStart) }

func (j *jsonReader) note(f *fault) {
	if j.fault == nil {
		j.fault, j.faultAt = f, j.valuePos()
	}
}

// A jsonFeed gives the decoder one record, and little of what follows it.
type jsonFeed jsonReader

func (f *jsonFeed) Read(p []byte) (int, error) {
	const least = 256
	if !f.in.has(f.fed) {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), max(least, f.fed))], f.in.rest()[f.fed:])
	f.fed += n
	return n, nil
}
