// Package rejects keeps what a run refuses, each piece with its reason, in a
// file that can be read as a stream. Late elements and rows are written as such.
// Malformed input is written as remarks, which a reader passes over.
package rejects

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/lines"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/timestamp"
)

// A Syntax is one in which each record stands by itself, so that records can be reordered.
type Syntax uint8

// The syntaxes.
const (
	TriG Syntax = iota
	NQuads
	JSONLines
	// JSONRecords and CSV hold rows, where the others hold elements.
	JSONRecords
	CSV
)

// MaxSorted is how many records [File.Close] can put in order.
const MaxSorted = 1 << 21

// A File writes rejects as they come.
type File struct {
	// Unsorted is set by Close if the elements have been left out of order.
	Unsorted bool

	file     *os.File
	out      *bufio.Writer
	syntax   Syntax
	record   bytes.Buffer
	elements syntax.ElementWriter // into record
	table    table

	index    []entry
	records  int
	size     int64
	newest   timestamp.Instant
	disorder bool
}

type entry struct {
	time         timestamp.Instant
	offset, size int64
	cells        int // of a row of CSV
}

// New returns a File that writes to file, which it owns.
func New(file *os.File, s Syntax) *File {
	f := &File{file: file, out: bufio.NewWriter(lines.To(file)), syntax: s, newest: timestamp.Min}
	switch s {
	case TriG:
		f.elements = write.NewTriG(&f.record, nil)
	case NQuads:
		f.elements = write.NewNQuads(&f.record)
	case JSONLines:
		f.elements = jsonld.NewWriter(&f.record)
	}
	return f
}

// Element keeps an element that is out of place.
func (f *File) Element(reason *diag.Error, e *framing.Element) error {
	if f.elements == nil {
		return &diag.Error{File: f.file.Name(), Cause: "a file of records cannot keep RDF elements", Remedy: "give each input a rejects file of its own"}
	}
	if f.syntax != JSONLines { // where each line is to be an element
		f.remark(reason, nil)
	}
	if err := f.elements.WriteElement(&e.Element); err != nil {
		return err
	}
	return f.commit(e.Time.End, 0)
}

// Text keeps malformed input.
func (f *File) Text(reason *diag.Error, text []byte) error {
	f.remark(reason, text)
	return f.commit(f.newest, 0)
}

func (f *File) remark(reason *diag.Error, text []byte) {
	why := (&diag.Error{File: reason.File, Pos: reason.Pos, Cause: reason.Cause}).Error()
	if f.syntax == JSONLines {
		f.record.WriteString(`{"@context":{"reason":null,"text":null},"reason":` + records.Quote(why) + `,"text":` + records.Quote(string(text)) + "}\n")
		return
	}
	for line := range strings.FieldsFuncSeq(why+"\n"+string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = "# " + records.EscapeInvalid(line); f.syntax == CSV {
			line = records.QuoteCell(line)
		}
		f.record.WriteString(line + "\n")
	}
}

func (f *File) commit(t timestamp.Instant, cells int) error {
	f.disorder, f.newest = f.disorder || t < f.newest, max(f.newest, t)
	if f.records++; f.records <= MaxSorted {
		f.index = append(f.index, entry{t, f.size, int64(f.record.Len()), cells})
	}
	n, err := f.record.WriteTo(f.out)
	f.size += n
	return err
}

// Flush writes out what is buffered.
func (f *File) Flush() error { return f.out.Flush() }

// Close ends the file. Late elements may be late among themselves too, so it first puts them in order of time, if it can.
func (f *File) Close() error {
	err := f.Flush()
	if info, statErr := os.Lstat(f.file.Name()); err == nil && (f.disorder || f.table.misplaced) {
		if statErr == nil && info.Mode().IsRegular() && f.records <= MaxSorted {
			return f.replaceSorted(info.Mode())
		}
		f.Unsorted = f.disorder
	}
	return cmp.Or(err, f.file.Close())
}

// replaceSorted writes a new file beside the old one, so that a failure loses nothing.
func (f *File) replaceSorted(mode os.FileMode) error {
	path := f.file.Name()
	sorted, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return errors.Join(err, f.file.Close())
	}
	slices.SortStableFunc(f.index, func(a, b entry) int { return cmp.Compare(a.time, b.time) })
	f.out.Reset(sorted)
	_, err = f.out.WriteString(f.table.Header())
	for _, e := range f.index {
		if err == nil {
			err = f.copyRecord(e)
		}
	}
	if err = cmp.Or(err, f.Flush(), sorted.Chmod(mode), sorted.Close(), f.file.Close()); err != nil {
		return errors.Join(err, os.Remove(sorted.Name()))
	}
	return os.Rename(sorted.Name(), path)
}

// copyRecord widens a row of CSV to the last header.
func (f *File) copyRecord(e entry) error {
	end := "\n"
	if e.cells > 0 {
		end = strings.Repeat(",", f.table.Width()-e.cells) + end
	}
	if _, err := io.CopyN(f.out, io.NewSectionReader(f.file, e.offset, e.size), e.size-1); err != nil {
		return err
	}
	_, err := f.out.WriteString(end)
	return err
}
