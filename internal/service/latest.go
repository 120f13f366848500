package service

import (
	"context"
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stored"
	streams "github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax/results"
)

// latestEntries is how far back [Service.Latest] looks.
const latestEntries = 500

// Latest returns the elements or records that came last to a stream, in order of arrival, as lines of JSON. Without content, those have only the times.
func (s *Service) Latest(ctx context.Context, name string, limit int, content bool) (lines [][]byte, err error) {
	from, err := s.freshSource(ctx, name)
	if err != nil {
		return nil, err
	}
	to := newRenderer()
	for at, left := from.Last(), latestEntries; at > from.Floor() && left > 0 && len(lines) < limit; left-- {
		d, err := from.next(ctx, at-1)
		if errors.Is(err, journal.ErrTrimmed) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, b := range slices.Backward(d.batches) {
			for _, g := range slices.Backward(last(b.Graphs, limit-len(lines))) {
				e := streams.Graph(g).Followed()
				item := stored.Result{Time: e.Time.End, Unit: e.Unit}
				if content {
					item.Element = &e.Element
				}
				lines = append(lines, to.line(&item))
			}
			for _, r := range slices.Backward(last(b.Records, limit-len(lines))) {
				item := stored.Result{Time: r.Time, Unit: r.Unit}
				if content {
					item.Table = tableOf(r)
				}
				lines = append(lines, to.line(&item))
			}
		}
		at = d.before
	}
	slices.Reverse(lines)
	return lines, nil
}

func tableOf(r row.Row) *results.Table {
	t := &results.Table{Rows: 1}
	for i, name := range r.Shape.Names() {
		if !row.Hidden(name) {
			t.Vars, t.Cells = append(t.Vars, name), append(t.Cells, r.Cells[i].Key())
		}
	}
	return t
}
