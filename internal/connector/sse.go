package connector

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/limit"
)

// maxEventID is what a header can carry back through the usual proxies.
const maxEventID = 4096

// readEvents follows the HTML standard's rules for an event stream. An event that the answer ends in the middle of is dropped.
func (l *httpLink) readEvents(ctx context.Context) error {
	var data []byte
	var kind, ownID string
	id, lines := l.place.ID, newLineReader(l.response.Body)
	for first := true; ; first = false {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if first {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case len(line) == 0:
			l.place.ID = id
			if err := l.dispatch(ctx, Message{Topic: cmp.Or(kind, "message"), ID: ownID, Payload: data}); err != nil {
				return err
			}
			data, kind, ownID = nil, "", ""
		case string(name) == "data" && len(data) <= limit.Record.Max+1:
			data = append(append(data, value...), '\n')
		case string(name) == "event":
			kind = string(value)
		case string(name) == "id" && len(value) > maxEventID:
			return refusal(fmt.Sprintf("an event's ID passes the limit of %d bytes", maxEventID), "have the server send shorter ones")
		case string(name) == "id" && !bytes.ContainsFunc(value, func(c rune) bool { return c < ' ' && c != '\t' || c == 0x7F }): // no header could carry those
			id, ownID = string(value), string(value)
		case string(name) == "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				l.pause = max(time.Duration(ms)*time.Millisecond, firstDelay)
			}
		}
	}
}

func (l *httpLink) dispatch(ctx context.Context, m Message) error {
	if m.ID != "" {
		m.Place = "event " + strconv.QuoteToASCII(m.ID)
	}
	if m.Payload == nil || m.Topic != cmp.Or(l.options["event"], m.Topic) || !l.fits(len(m.Payload)-1, m.Place) {
		return nil
	}
	m.Payload = m.Payload[:len(m.Payload)-1]
	return l.put(ctx, m, l.place, nil)
}

// A lineReader ends a line at CR, LF or both, and never waits to see which.
type lineReader struct {
	in      *bufio.Reader
	line    []byte
	afterCR bool
}

func newLineReader(r io.Reader) *lineReader { return &lineReader{in: bufio.NewReaderSize(r, 64<<10)} }

// next returns a line, which is valid until the next call. One that is far too long is cut, and still too long.
// With an error it returns what there was of the line.
func (r *lineReader) next() ([]byte, error) {
	longest := limit.Record.Max + 64
	for r.line = r.line[:0]; ; {
		if _, err := r.in.Peek(1); err != nil {
			return r.line, err
		}
		text, _ := r.in.Peek(r.in.Buffered()) // it is there
		end := bytes.IndexAny(text, "\r\n")
		completesCRLF := r.afterCR && text[0] == '\n'
		if r.afterCR = end >= 0 && text[end] == '\r'; end >= 0 {
			text = text[:end]
		}
		r.line = append(r.line, text[:min(len(text), longest-len(r.line))]...)
		if _, _ = r.in.Discard(max(len(text), end+1)); end >= 0 && !completesCRLF {
			return r.line, nil
		}
	}
}
