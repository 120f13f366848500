package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/timestamp"
)

// A Remote is a side whose stream is on a server.
type Remote struct {
	// URL is the stream's, and Name stands for it in errors.
	URL  *url.URL
	Name string
	// Get returns the body of a successful answer.
	Get func(ctx context.Context, url string) (io.ReadCloser, error)
}

// oversized is the error for an answer that passes the limit.
type oversized struct{ error }

func (e oversized) Unwrap() error { return e.error }

// read returns the answer at an address. It joins the pieces only once they are known to fit.
func (r *Remote) read(ctx context.Context, address string) ([]byte, error) {
	body, err := r.Get(ctx, address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // nothing was written
	var text pieces
	switch size, err := io.Copy(&text, io.LimitReader(body, 2*int64(limit.Element.Max)+1)); {
	case err != nil:
		return nil, cmp.Or(ctx.Err(), error(&diag.Error{File: r.Name, Cause: "the answer broke off: " + err.Error(), Remedy: "try again"}))
	case size > 2*int64(limit.Element.Max):
		return nil, oversized{&diag.Error{File: r.Name, Cause: fmt.Sprintf("an answer passes twice %v", limit.Element), Remedy: "check that the URL is that of a stream, or raise the limit"}}
	default:
		return slices.Concat(text...), nil
	}
}

type pieces [][]byte

func (p *pieces) Write(piece []byte) (int, error) {
	*p = append(*p, slices.Clone(piece))
	return len(piece), nil
}

// Ask implements [Side].
func (r *Remote) Ask(ctx context.Context, c Constraint) (*Answer, int64, error) {
	address := url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, User: r.URL.User}
	query := c.Values().Encode()
	text, err := r.read(ctx, address.String()+strings.TrimSuffix(r.URL.EscapedPath(), "/")+"/digests?"+query)
	if err != nil {
		return nil, 0, err
	}
	answer, err := readAnswer(text, c)
	if err != nil {
		return nil, 0, &diag.Error{File: r.Name, Cause: "the answer cannot be used: " + err.Error(), Remedy: "give the URL of a stream, such as http://127.0.0.1:7878/streams/readings"}
	}
	return answer, int64(len(query) + len(text)), nil
}

// Fetch implements [Side].
func (r *Remote) Fetch(ctx context.Context, instants []timestamp.Instant, each func(Item)) (cost Cost, err error) {
	for atOnce := 150; len(instants) > 0; { // which keeps a URL below the 8 KB that proxies take
		c := unbounded(ByTime, listing)
		c.instants = instants[:min(atOnce, len(instants))]
		answer, bytes, err := r.Ask(ctx, c)
		if _, tooMany := errors.AsType[oversized](err); tooMany && len(c.instants) > 1 {
			atOnce = max(1, len(c.instants)/4)
			continue
		} else if err != nil {
			return cost, err
		}
		instants = instants[len(c.instants):]
		cost.add(Cost{1, bytes})
		for _, item := range answer.items {
			each(item)
		}
	}
	return cost, nil
}
