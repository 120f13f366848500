package reconcile

import (
	"cmp"
	"context"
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

// read returns the answer at an address.
func (r *Remote) read(ctx context.Context, address string) ([]byte, error) {
	body, err := r.Get(ctx, address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // nothing was written
	text, err := io.ReadAll(io.LimitReader(body, 2*int64(limit.Element.Max)+1))
	switch {
	case err != nil:
		return nil, cmp.Or(ctx.Err(), error(&diag.Error{File: r.Name, Cause: "the answer broke off: " + err.Error(), Remedy: "try again"}))
	case len(text)-limit.Element.Max > limit.Element.Max:
		return nil, &diag.Error{File: r.Name, Cause: fmt.Sprintf("an answer passes twice %v", limit.Element), Remedy: "check that the URL is that of a stream, or raise the limit"}
	default:
		return text, nil
	}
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
	const atOnce = 150 // which keeps a URL below the 8 KB that proxies take
	for some := range slices.Chunk(instants, atOnce) {
		c := unbounded(ByTime, listing)
		c.instants = some
		answer, bytes, err := r.Ask(ctx, c)
		if err != nil {
			return cost, err
		}
		cost.add(Cost{1, bytes})
		for _, item := range answer.items {
			each(item)
		}
	}
	return cost, nil
}
