package rdfstream

import (
	"errors"
	"strconv"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/partialorder"
)

// Union returns the elements of all the streams, in an order that is again a
// stream. Equal elements stand once, and blank nodes with one label are one node.
// Orders may be nil, which leaves every predicate chronological. A late element
// in one of the streams is an [*Error].
//
// An element is held until every stream has ended or has passed its time under
// its predicate. So memory is small if all use the same predicates, and grows
// while one lacks a predicate that another has. Where the orders of two predicates
// part the elements of one graph, each loses the other's timestamp from its annotations.
func Union(orders *partialorder.Bindings, streams ...Stream) Stream {
	return unite(orders, streams, false)
}

// Merge is [Union] after the blank nodes of the streams have been renamed apart.
func Merge(orders *partialorder.Bindings, streams ...Stream) Stream {
	return unite(orders, streams, true)
}

func unite(orders *partialorder.Bindings, streams []Stream, apart bool) Stream {
	return func(yield func(Element, error) bool) {
		inputs := make([]stream.Input, len(streams))
		for i, s := range streams {
			number, prefix := strconv.Itoa(i+1), ""
			if apart {
				prefix = "m" + number + "_"
			}
			inputs[i] = stream.Input{Name: "stream " + number, Graphs: graphs(s, prefix)}
		}
		union := stream.Union{Orders: orders}
		err := union.Run(inputs, func(g stream.Graph) error {
			for i := range g {
				if !yield(Element(g[i].Decode()), nil) {
					return errStop
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(Element{}, err)
		}
	}
}

// graphs encodes a stream, and puts a prefix before its labels.
func graphs(s Stream, prefix string) stream.Graphs {
	return func(yield func(stream.Graph, error) bool) {
		grouper := stream.Grouper{Yield: func(g stream.Graph) error { return proceed(yield(g, nil)) }}
		for element, err := range s {
			if err != nil {
				if grouper.Flush() == nil {
					yield(nil, err)
				}
				return
			}
			e := framing.Decoded(element).Encode()
			if prefix != "" {
				e = stream.Relabel(e, func(label string) string { return prefix + label })
			}
			// With no annotations it has no other timestamp, so there is no need to wait for the next.
			if grouper.Add(&e) != nil || len(e.About) == 1 && grouper.Flush() != nil {
				return
			}
		}
		_ = grouper.Flush() // it fails only if the loop has ended, and so does this
	}
}
