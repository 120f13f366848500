package connector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

type httpSource struct {
	*pump
	client *http.Client
	// place has the ID of the last event, if the answer is server-sent events.
	place cursor
	// events is set once an answer has been those. No other kind will do after that.
	events bool
	// pause is how long to wait before asking again, and due whether an answer has ended since the last wait.
	pause time.Duration
	due   bool
}

func openHTTPSource(ctx context.Context, t *target, o SourceOptions) (Source, error) {
	place, err := t.resume("sse", o.Resume)
	if err != nil {
		return nil, err
	}
	s := &httpSource{pump: newPump(t), client: t.httpClient(3 * patience), place: place, events: place.ID != "", pause: time.Second}
	return s.start(ctx, s.connect)
}

func (s *httpSource) connect(ctx context.Context) (link, error) {
	if s.due {
		if err := sleep(ctx, s.pause); err != nil {
			return nil, err
		}
		s.due = false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	request.Header, request.Close = s.httpHeader(), true
	request.Header.Set("Accept", "text/event-stream, application/x-ndjson;q=0.9, */*;q=0.1")
	if request.Header.Set("Cache-Control", "no-cache"); s.place.ID != "" {
		request.Header.Set("Last-Event-ID", s.place.ID)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	l := &httpLink{s, response}
	switch kind := mediaType(response); {
	case response.StatusCode == http.StatusNoContent:
	case response.StatusCode != http.StatusOK:
		defer l.close()
		return nil, statusError(response)
	case kind == eventsType:
		s.events = true
	case s.events: // such as a proxy's page, which is neither messages nor their end
		l.close()
		return nil, &setback{cause: "the server has sent events, and now answers with " + diag.Quote(kind), remedy: "check the URL, and any proxy before it"}
	}
	return l, nil
}

const eventsType = "text/event-stream"

type httpLink struct {
	*httpSource
	response *http.Response
}

func (l *httpLink) close() { _ = l.response.Body.Close() } // nothing was written

// documentTypes are those whose lines mean nothing alone.
var documentTypes = []string{"application/trig", "text/turtle", "application/n-quads", "application/n-triples", "application/ld+json", "text/csv", "text/tab-separated-values"}

func (l *httpLink) drain(ctx context.Context) (err error) {
	kind, sized, ends := mediaType(l.response), l.response.ContentLength >= 0, l.options["until"] != "never"
	switch {
	case l.response.StatusCode == http.StatusNoContent:
		return io.EOF
	case kind == eventsType:
		err, sized, ends = l.readEvents(ctx), false, l.options["until"] == "end"
	case slices.Contains(documentTypes, kind) || kind == "application/json" && sized:
		err = l.readDocument(ctx, kind)
	default:
		err = l.readLines(ctx, kind)
	}
	switch l.due = true; {
	case err == nil && ends:
		return io.EOF
	case err == nil:
		return errAgain
	case sized && ends && ctx.Err() == nil && !isFinal(err):
		return refusal("the answer was cut short, and asking again would repeat its start", "fetch it as a file")
	default:
		return broken(err)
	}
}

func (l *httpLink) readDocument(ctx context.Context, kind string) error {
	const long = 5 * time.Second
	defer time.AfterFunc(long, func() {
		l.report(slog.LevelWarn, "an answer in %s is read as one document once it ends, and this one is still open; a live source must send events, or lines of JSON", kind)
	}).Stop()
	text, err := io.ReadAll(io.LimitReader(l.response.Body, int64(limit.Record.Max)+1))
	if err != nil {
		return err
	}
	if len(text) > limit.Record.Max {
		return refusal(fmt.Sprintf("an answer in %s is one message, and this one passes %v", kind, limit.Record), "pipe it in, as with curl")
	}
	return l.put(ctx, Message{Topic: l.topic, ContentType: kind, Payload: text}, cursor{}, nil)
}

func (l *httpLink) readLines(ctx context.Context, kind string) error {
	for lines := newLineReader(l.response.Body); ; {
		line, err := lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimSpace(line)) > 0 && l.fits(len(line), "") {
			if err := l.put(ctx, Message{Topic: l.topic, ContentType: kind, Payload: bytes.Clone(line)}, cursor{}, nil); err != nil {
				return err
			}
		}
		if err != nil {
			return nil //nolint:nilerr // the answer is complete
		}
	}
}
