package read

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdfstream/rsp/internal/diag"
)

const bufferSize = 256 << 10

// Text returns r as UTF-8. A byte order mark is removed, and obeyed if it says UTF-16.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// decode calls use with the text that r holds.
func (f Format) decode(r io.Reader, file string, use func(text io.Reader) error) error {
	if whole, ok := r.(*bytes.Reader); ok && f.compression == "" { // a message, which may be far smaller than the buffers
		if first, err := whole.ReadByte(); err != nil || whole.UnreadByte() == nil && first < utf8.RuneSelf {
			return use(whole)
		}
	}
	raw := &source{Reader: r}
	r = bufio.NewReaderSize(raw, bufferSize)
	if f.compression != "" {
		inflated, err := f.inflate(r)
		if err != nil {
			return f.damaged(err, raw, file)
		}
		defer func() { _ = inflated.Close() }() // it reports only what Read already has
		r = &checked{inflated, func(err error) error { return f.damaged(err, raw, file) }}
	}
	return use(Text(r))
}

func (f Format) inflate(r io.Reader) (io.ReadCloser, error) {
	if f.compression == "gz" {
		return gzip.NewReader(r)
	}
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// damaged explains an error of the decompressor, unless it is only passing on one of the source.
func (f Format) damaged(err error, raw *source, file string) error {
	switch {
	case raw.err != nil:
		return raw.err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return &diag.Error{File: file, Cause: "the compressed data is cut short", Remedy: "get the whole file"}
	default:
		return &diag.Error{
			File: file, Cause: fmt.Sprintf("the data cannot be read as .%s (%v)", f.compression, err),
			Remedy: "get an undamaged copy or, if it is not compressed, name its syntax with --input-format",
		}
	}
}

// A source remembers its reader's failure.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// checked replaces its reader's failure.
type checked struct {
	io.Reader
	explain func(error) error
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = c.explain(err)
	}
	return n, err
}
