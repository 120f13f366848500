// Package spill keeps more records than fit in memory, in temporary files. A
// record is a key and a value, both of bytes.
package spill

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"slices"
)

// A File is a temporary file that is only appended to. It loses its name as soon
// as it is made, so that nothing is left behind however the process ends.
type File struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	named  bool // the system would not remove it while it is open
}

const bufferSize = 32 << 10

// Create makes a file in dir or, if that is empty, in the system's folder for them.
func Create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "rsp-")
	if err != nil {
		return nil, err
	}
	return &File{file: file, writer: bufio.NewWriterSize(file, bufferSize), named: os.Remove(file.Name()) != nil}, nil
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.writer.Write(p)
	f.size += int64(n)
	return n, err
}

// Open returns a reader of all that has been written.
func (f *File) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(f.file, 0, f.size)), f.writer.Flush()
}

// Close gives the space back. The File may be nil.
func (f *File) Close() {
	if f == nil {
		return
	}
	_ = f.file.Close() // its content is no longer wanted
	if f.named {
		_ = os.Remove(f.file.Name())
	}
}

// A record is the length of its key, the key, and the value. In a file, its own length comes first.
type record []byte

const lengthBytes = 4

func appendRecord(dst, key, value []byte) record {
	return append(append(binary.LittleEndian.AppendUint32(dst, uint32(len(key))), key...), value...)
}

func (r record) key() []byte   { return r[lengthBytes : lengthBytes+binary.LittleEndian.Uint32(r)] }
func (r record) value() []byte { return r[lengthBytes+binary.LittleEndian.Uint32(r):] }

func (f *File) add(r record) error {
	_, _ = f.Write(binary.LittleEndian.AppendUint32(f.writer.AvailableBuffer(), uint32(len(r)))) // the next write fails too
	_, err := f.Write(r)
	return err
}

// A cursor reads the records in part of a file that has been flushed.
type cursor struct {
	reader *bufio.Reader
	left   int64
	record record // valid until next
}

func (f *File) cursor(from, to int64) *cursor {
	return &cursor{reader: bufio.NewReaderSize(io.NewSectionReader(f.file, from, to-from), bufferSize), left: to - from}
}

func (c *cursor) next() (more bool, err error) {
	if c.left == 0 {
		return false, nil
	}
	c.record = slices.Grow(c.record[:0], lengthBytes)[:lengthBytes]
	if _, err := io.ReadFull(c.reader, c.record); err != nil {
		return false, err
	}
	size := int(binary.LittleEndian.Uint32(c.record))
	c.record, c.left = slices.Grow(c.record[:0], size)[:size], c.left-int64(lengthBytes+size)
	_, err = io.ReadFull(c.reader, c.record)
	return err == nil, err
}
