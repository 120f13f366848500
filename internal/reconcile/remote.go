package reconcile

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/timestamp"
)

// A Remote is a side whose stream is on a server.
type Remote struct {
	// URL is the stream's, and Name stands for it in errors.
	URL  *url.URL
	Name string
	// Get returns the body of a successful answer.
	Get func(ctx context.Context, url string) ([]byte, error)
}

// Ask implements [Side].
func (r *Remote) Ask(ctx context.Context, c Constraint) (*Answer, int64, error) {
	address := url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, User: r.URL.User}
	query := c.Values().Encode()
	text, err := r.Get(ctx, address.String()+strings.TrimSuffix(r.URL.EscapedPath(), "/")+"/digests?"+query)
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
