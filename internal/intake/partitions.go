package intake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/stored"
)

type (
	asCount struct{}
	asKey   struct{}
)

func (asCount) parse(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 || count > partition.Max {
		return 0, &diag.Error{Cause: fmt.Sprintf("this is not a whole number from 1 to the limit of %d", partition.Max), Remedy: "give as many partitions as workers are to share a query"}
	}
	return count, nil
}

func (asKey) parse(text string) (string, error) {
	if strings.EqualFold(text, partition.ByGraph) {
		return partition.ByGraph, nil
	} else if len(text) > 1 && isKey(text) {
		return text, nil
	}
	predicate, err := setting.IRI(text, nil)
	if err != nil {
		return "", &diag.Error{Cause: diag.Quote(text) + " is no IRI, and has no well-known prefix", Remedy: `write a predicate in full as <…>, the key of a record as ?key, or "graph"`}
	}
	return "<" + predicate + ">", nil
}

func (r *Rules) partition(file string, scheme partition.Scheme) error {
	switch {
	case scheme.Count > 1 && scheme.By == "", scheme.Count == 0 && scheme.By != "":
		return &diag.Error{File: file, Cause: `"partitions" needs both a "count" and a "by"`, Remedy: `write "partitions": {"count": 4, "by": "sosa:madeBySensor"}`}
	case scheme.Count > 1:
		r.Partitions = scheme
	}
	return nil
}

// keyFits returns why a stream of a kind cannot have the partitions, or nil.
func (r *Rules) keyFits(kind stored.Kind) *diag.Error {
	switch by := r.Partitions.By; {
	case kind == stored.Records && by != "" && !isKey(by):
		return &diag.Error{Cause: "records cannot be partitioned by " + by, Remedy: `give the stream's "partitions" a "by" such as "?sensor"`}
	case kind == stored.Elements && isKey(by):
		return &diag.Error{Cause: "RDF cannot be partitioned by " + by + ", which is the key of a record", Remedy: `give the stream's "partitions" a predicate or "graph" as their "by"`}
	default:
		return nil
	}
}

// spread finishes a batch whose Parts have been found.
func (r *Rules) spread(s *stored.Stream, b *stored.Batch) {
	if len(b.Parts) == 0 {
		return
	}
	b.Partitions, b.Outline = r.Partitions.Count, partition.OutlineOf(b.Graphs, b.Records)
	if s.Spread = slices.Clone(s.Spread); len(s.Spread) != b.Partitions {
		s.Spread = make([]int64, b.Partitions)
	}
	for _, part := range b.Parts {
		s.Spread[part]++
	}
}
