package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/rdfstream/rsp/internal/lines"
)

// A toolFile is where a tool's bytes go. It is made at the first write.
// An interrupt may close it while the tool is at work, and then waits for the write in hand.
type toolFile struct {
	name, compression string
	// ending is what the document must end with, if it has begun.
	ending string

	mu              sync.Mutex
	writer          io.Writer
	closers         []io.Closer
	unended, closed bool
}

func (f *toolFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return 0, context.Canceled
	}
	if f.writer == nil {
		if err := f.open(); err != nil {
			return 0, err
		}
	}
	if len(p) > 0 {
		f.unended = !bytes.HasSuffix(p, []byte(f.ending))
	}
	return f.writer.Write(p)
}

func (f *toolFile) open() error {
	if f.name == standardInput {
		f.writer = stdout
		return nil
	}
	file, err := os.Create(f.name)
	if err != nil {
		return err
	}
	f.writer, f.closers = compressed(file, f.compression)
	return nil
}

// compressed returns a writer of a file, and what to close at the end, in order. The compression is gz, zst or none.
func compressed(file *os.File, compression string) (io.Writer, []io.Closer) {
	var compressor io.WriteCloser
	switch compression {
	case "gz":
		compressor = gzip.NewWriter(file)
	case "zst":
		compressor, _ = zstd.NewWriter(file, zstd.WithEncoderConcurrency(1)) // the option is valid
	default:
		return lines.To(file), []io.Closer{file}
	}
	return compressor, []io.Closer{compressor, file}
}

func (f *toolFile) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.unended {
		_, err = io.WriteString(f.writer, f.ending)
	}
	for _, c := range f.closers {
		err = cmp.Or(err, c.Close())
	}
	f.closers, f.unended, f.closed = nil, false, true
	return err
}
