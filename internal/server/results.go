package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/setting"
)

func spanOf(r *http.Request) (span service.Span, err error) {
	follow := "true"
	if err := parameter(r, "follow", &follow, setting.OneOf("true", "false")); err != nil {
		return span, err
	}
	span.Follow = follow == "true"
	// A browser that reconnects sends the first URL again, with the later ID in the header.
	switch after := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")); after {
	case "":
	case "now":
		span.FromNow = true
	default:
		id, err := strconv.ParseUint(after, 10, 64)
		if span.After = &id; err != nil {
			return span, fail(http.StatusBadRequest, diag.Quote(after)+" is not the ID of a result", "give the id of the last one that you have, or now")
		}
	}
	return span, nil
}

// A channel carries results to one subscriber.
type channel interface {
	send(context.Context, []service.Result) error
	// flush is called before each wait, and ping when one has been long.
	flush() error
	ping(context.Context) error
}

// pingEvery keeps proxies from taking a quiet subscription for a dead one.
const pingEvery = 20 * time.Second

func (s *Server) results(w http.ResponseWriter, r *http.Request) error {
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	return s.subscribe(r, func(ctx context.Context) error { return s.sendResults(ctx, w, r, span) })
}

// subscribe does work that lasts until the client or the server goes.
func (s *Server) subscribe(r *http.Request, work func(context.Context) error) error {
	if !s.subscribers.take(1) {
		return fail(http.StatusTooManyRequests, fmt.Sprintf("the server has %d subscribers, which is the limit", maxSubscribers), "try again later, or send the results to a broker")
	}
	defer s.subscribers.give(1)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.stopping, cancel)()
	return work(ctx)
}

func (s *Server) sendResults(ctx context.Context, w http.ResponseWriter, r *http.Request, span service.Span) error {
	sub, err := s.service.Subscribe(ctx, r.PathValue("name"), span)
	if err != nil {
		return err
	}
	defer sub.Close()
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		if !isHandshake(r) {
			w.Header().Set("Sec-WebSocket-Version", "13")
			return fail(http.StatusBadRequest, "this is no WebSocket handshake", "use a WebSocket client, or leave out Upgrade to get lines")
		}
		overSocket(ctx, w, r, sub)
		return nil
	}
	syntax, err := negotiate(w, r, resultOffers)
	if syntax == "json" { // lines are all there is
		w.Header().Set("Content-Type", linesType)
	}
	if err != nil || r.Method == http.MethodHead {
		return err
	}
	events := syntax == "sse"
	if events && sub.Over() && r.Header.Get("Last-Event-ID") != "" { // nothing else keeps a browser from asking again
		return done(w, nil)
	}
	w.Header().Set("X-Accel-Buffering", "no")
	w.WriteHeader(http.StatusOK)
	to := &httpChannel{patientWriter{w}, corkOf(r), events}
	if events && span.FromNow { // this is no event, but a client that is cut off before the first comes back with it, and misses none
		if _, err := fmt.Fprintf(to.w, "id: %d\n\n", sub.After()); err != nil {
			return err
		}
	}
	defer func() { _ = to.conn.uncork() }() // the end of the answer meets any failure again
	if err = follow(ctx, sub, to); span.Follow && ctx.Err() != nil {
		return nil
	}
	return err
}

// follow returns nil at the end of the subscription.
func follow(ctx context.Context, sub *service.Subscription, to channel) error {
	quiet := time.NewTicker(pingEvery)
	defer quiet.Stop()
	for {
		results, more, err := sub.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && more == nil {
			err = to.send(ctx, results)
		} else if err == nil {
			err = wait(ctx, to, more, quiet.C)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

func wait(ctx context.Context, to channel, more <-chan struct{}, quiet <-chan time.Time) error {
	if err := to.flush(); err != nil {
		return err
	}
	select {
	case <-more:
		return nil
	case <-quiet:
		return to.ping(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// An httpChannel writes lines, or server-sent events.
type httpChannel struct {
	w      patientWriter
	conn   *corkable
	events bool
}

func (c *httpChannel) send(_ context.Context, results []service.Result) (err error) {
	c.conn.cork()
	for i := 0; i < len(results) && err == nil; i++ {
		if c.events {
			_, err = fmt.Fprintf(c.w, "id: %d\ndata: %s\n", results[i].ID, results[i].Line)
		} else {
			_, err = c.w.Write(results[i].Line)
		}
	}
	return err
}

func (c *httpChannel) flush() error {
	control := http.NewResponseController(c.w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(patience)) // without one, it can only wait
	err := cmp.Or(control.Flush(), c.conn.uncork())
	_ = control.SetWriteDeadline(time.Time{}) // HTTP/2 would end a quiet subscription at it
	return err
}

func (c *httpChannel) ping(context.Context) (err error) {
	if c.events {
		_, err = io.WriteString(c.w, ":\n\n")
	}
	return err
}
