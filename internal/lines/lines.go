// Package lines writes text so that, whenever the process ends or the disk fills, it ends with a whole line.
package lines

import (
	"bytes"
	"io"
	"os"
)

// A File takes back all of a write that fails, with the start of its first line. So if each write is whole
// records or elements, the file is too. Its first error is that of every later call.
type File struct {
	file *os.File
	// begun counts the bytes written since the last line feed.
	begun int64
	err   error
}

// To returns a writer of a file, which stays the caller's.
func To(file *os.File) *File { return &File{file: file} }

func (f *File) Write(p []byte) (n int, err error) {
	if f.err != nil {
		return 0, f.err
	}
	n, f.err = f.file.Write(p)
	if f.begun += int64(n); f.err != nil {
		if at, failure := f.file.Seek(-f.begun, io.SeekCurrent); failure == nil && f.begun > 0 { // or else it is a pipe
			_ = f.file.Truncate(at) // the first error is the one to report
		}
	} else if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		f.begun = int64(n - end - 1)
	}
	return n, f.err
}

// A Buffer passes on only whole lines, until it is flushed. Its first error is that of every later call.
type Buffer struct {
	to   io.Writer
	text []byte
	err  error
}

const bufferSize = 64 << 10

// NewBuffer returns one in front of a writer.
func NewBuffer(to io.Writer) *Buffer { return &Buffer{to: to} }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.text = append(b.text, p...); len(b.text) >= bufferSize {
		if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
			b.pass(len(b.text) - len(p) + end + 1)
		}
	}
	return len(p), b.err
}

// Flush writes all that it holds.
func (b *Buffer) Flush() error {
	b.pass(len(b.text))
	return b.err
}

func (b *Buffer) pass(size int) {
	if b.err == nil && size > 0 {
		_, b.err = b.to.Write(b.text[:size])
	}
	b.text = append(b.text[:0], b.text[size:]...)
}
