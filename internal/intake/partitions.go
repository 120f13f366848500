package intake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/lexical"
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
	}
	const forms = `write one predicate, in full as <…>; the key of a record as its variable, such as ?sensor_id; or "graph"`
	if isKey(text) && len(text) > 1 && !strings.ContainsFunc(text[1:], func(r rune) bool { return r == '-' || !lexical.IsNameChar(r) }) {
		return text, nil
	}
	switch track, err := setting.Track(text, nil); {
	case isKey(text):
		return "", &diag.Error{Cause: diag.Quote(text) + " is no variable", Remedy: forms}
	case err != nil || track[0] == framing.Arrival:
		return "", &diag.Error{Cause: diag.Quote(text) + " is no IRI, and has no well-known prefix", Remedy: forms}
	case len(track) > 1:
		return "", &diag.Error{Cause: diag.Quote(text) + " is a path, which cannot be a key", Remedy: forms}
	default:
		return "<" + track[0].Value() + ">", nil
	}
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
