package connector

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"
)

// A Getter asks for what lies below a URL on the web. It is safe for concurrent use.
type Getter struct {
	*target
	client *http.Client
}

// OpenGetter loads an endpoint's secrets. It does not connect.
func OpenGetter(ctx context.Context, e Endpoint) (*Getter, error) {
	return open(ctx, e, writing, nil, nil, func(_ context.Context, t *target) (*Getter, error) {
		client := t.httpClient(10 * time.Minute) // a server may have to read a whole stream first
		client.Transport.(*http.Transport).MaxIdleConnsPerHost = 8
		return &Getter{t, client}, nil
	})
}

// Get returns the body of a successful answer. It tries once. Its errors are as those of [OpenSource].
func (g *Getter) Get(ctx context.Context, address string) (io.ReadCloser, error) {
	body, err := g.get(ctx, address)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), g.explain(err))
	}
	return body, nil
}

func (g *Getter) get(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header = g.httpHeader()
	response, err := g.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer func() { _ = response.Body.Close() }() // nothing was written
		return nil, statusError(response)
	}
	return response.Body, nil
}
