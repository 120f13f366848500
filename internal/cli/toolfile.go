package cli

import (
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

	mu      sync.Mutex
	writer  io.Writer
	closers []io.Closer
	closed  bool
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
	var compressor io.WriteCloser
	switch f.compression {
	case "gz":
		compressor = gzip.NewWriter(file)
	case "zst":
		compressor, _ = zstd.NewWriter(file, zstd.WithEncoderConcurrency(1)) // the option is valid
	default:
		f.writer, f.closers = lines.To(file), []io.Closer{file}
		return nil
	}
	f.writer, f.closers = compressor, []io.Closer{compressor, file}
	return nil
}

func (f *toolFile) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.closers {
		err = cmp.Or(err, c.Close())
	}
	f.closers, f.closed = nil, true
	return err
}
