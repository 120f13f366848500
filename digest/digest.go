// Package digest finds the elements in which two streams differ, without moving either.
// Each side sums up its elements in buckets, and only the buckets that differ are opened.
//
// An element is identified by its name, its predicate and its time, or by the last two if its name is a
// blank node. Its version is a hash of its canonical form, so the order of triples and the labels of blank nodes do not count.
package digest

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// A Side is one of the two streams. [Compare] refuses the zero Side, which is also that of a nil stream.
type Side struct{ side reconcile.Side }

// Of returns the side of a finite stream, whose elements may come in any order. A comparison keeps about
// 200 bytes for each. It reads the stream once, and a second time under [Options.Content].
//
// A graph with several timestamps lies at that of prov:generatedAtTime if the first graph has one, and
// else at that of the first element's predicate. This matters only beside a server's frontier or retention.
func Of(elements rdfstream.Stream) Side {
	if elements == nil {
		return Side{}
	}
	return Side{&reconcile.Local{Graphs: func(yield func(stream.Graph) error) error {
		var followed term.Key // as a reader of the stream would choose it
		grouper := stream.Grouper{Yield: func(g stream.Graph) error {
			if followed == "" {
				followed = g[max(0, slices.IndexFunc(g, func(e framing.Element) bool { return e.Predicate == term.GeneratedAtTime }))].Predicate
			}
			for i := range g {
				if g[i].Track = 0; g[i].Predicate != followed {
					g[i].Track = -1
				}
			}
			return yield(g)
		}}
		for element, err := range elements {
			if err == nil {
				err = grouper.Add(new(framing.Decoded(element).Encode()))
			}
			if err != nil {
				return err
			}
		}
		return grouper.Flush()
	}}}
}

// At returns the side of a stream on a server, such as http://127.0.0.1:7878/streams/readings.
// The client may be nil. Its transport can add a token.
func At(stream *url.URL, client *http.Client) Side {
	if stream == nil {
		return Side{}
	}
	name := stream.Redacted()
	return Side{&reconcile.Remote{URL: stream, Name: name, Get: func(ctx context.Context, address string) (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		response, err := cmp.Or(client, http.DefaultClient).Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		defer func() { _ = response.Body.Close() }()                 // nothing was written
		body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is the news
		var problem struct {
			Detail string `json:"detail"`
		}
		_ = json.Unmarshal(body, &problem) // a proxy may have sent something else
		return nil, &diag.Error{File: name, Cause: "the server answers " + strconv.Itoa(response.StatusCode), Remedy: problem.Detail}
	}}}
}

// Options adjust a comparison. The zero value descends by time.
type Options struct {
	// By is "time", "name", or the IRI of a predicate whose values are strings, IRIs or integers.
	By string
	// Narrow sets the start and the stride of a descent that is not by time, as in "Prefix(1,2)" or "Divisor(6,2)".
	// Without it they follow from the bounds of the values.
	Narrow string
	// All compares even what lies beyond the common frontier of two live streams, or before the retention of either.
	All bool
	// Content fetches the elements that differ.
	Content bool
}

// A Kind says how an element differs.
type Kind string

// The kinds.
const (
	OnlyLeft  Kind = "only-left"
	OnlyRight Kind = "only-right"
	Changed   Kind = "changed"
)

// A Difference is one element. Its Name is the zero Term if that is a blank node.
type Difference struct {
	Kind            Kind
	Name, Predicate rdf.Term
	Time            timestamp.Interval
	// Left and Right are set under [Options.Content], for each side that has the element.
	Left, Right *rdfstream.Element
}

// A Report is the outcome of a comparison.
type Report struct {
	// Differences are in order of time.
	Differences []Difference
	// Requests and Bytes are those of both sides together.
	Requests, Bytes int64
	// From and Through bound the times that were compared. They are infinite unless a difference may lie outside them.
	From, Through timestamp.Instant
}

// Compare returns exactly the differences that comparing every element would. options may be nil.
func Compare(ctx context.Context, left, right Side, options *Options) (*Report, error) {
	o := cmp.Or(options, &Options{})
	descent := reconcile.Options{By: cmp.Or(o.By, reconcile.ByTime), All: o.All}
	err := reconcile.CheckAttribute(descent.By)
	if err == nil && o.Narrow != "" {
		descent.Narrow, err = reconcile.ParseNarrowing(o.Narrow)
	}
	if err != nil {
		return nil, err
	}
	sides := [2]reconcile.Side{left.side, right.side}
	if slices.Contains(sides[:], nil) {
		return nil, &diag.Error{Cause: "a side is the zero Side", Remedy: "make it with Of or At, from a stream that is not nil"}
	}
	found, err := reconcile.Compare(ctx, sides, descent)
	if err == nil && o.Content {
		err = found.Fetch(ctx, func(reconcile.Difference) bool { return true })
	}
	if err != nil {
		return nil, err
	}
	report := &Report{nil, found.Cost[0].Requests + found.Cost[1].Requests, found.Cost[0].Bytes + found.Cost[1].Bytes, found.From, found.Through}
	for _, d := range found.Differences {
		item := d.Item()
		report.Differences = append(report.Differences, Difference{Kind(d.Kind()), item.Name.Term(), item.Predicate.Term(), item.Time, elementOf(d[0]), elementOf(d[1])})
	}
	return report, nil
}

func elementOf(item *reconcile.Item) *rdfstream.Element {
	if item == nil || item.Element == nil {
		return nil
	}
	return new(rdfstream.Element(item.Element.Decode()))
}
