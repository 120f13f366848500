package server

import (
	"bufio"
	"context"
	"net/http"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

func (s *Server) export(w http.ResponseWriter, r *http.Request) error {
	export, err := s.service.Export(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	offers := map[stored.Kind][]offer{stored.Elements: elementOffers, stored.Records: recordOffers, stored.Undecided: slices.Concat(elementOffers, recordOffers)}
	syntax, err := negotiate(w, r, offers[export.Kind])
	if err != nil || r.Method == http.MethodHead {
		return err
	}
	if export.Kind == stored.Records {
		return writeRecords(r.Context(), bufio.NewWriterSize(patientWriter{w}, 64<<10), export, syntax, r.URL.Query().Get("time"))
	}
	out := streamio.NewOutput(patientWriter{w}, syntax, nil)
	if err := export.Graphs(r.Context(), out.Write); err != nil {
		return err
	}
	return out.Close()
}

// writeRecords gives each its time under a key, unless that is empty.
func writeRecords(ctx context.Context, out *bufio.Writer, export *service.Export, syntax, timeKey string) error {
	each := func(yield func(row.Row) error) error {
		return export.Records(ctx, func(r row.Row) error {
			if timeKey == "" {
				return yield(r)
			}
			if r.Shape.Index(timeKey) >= 0 {
				return fail(http.StatusConflict, "a record already has the key "+diag.Quote(timeKey), "give ?time= another")
			}
			r.Shape, r.Cells = row.NewShape(append(slices.Clip(r.Shape.Names()), timeKey)...), append(slices.Clip(r.Cells), r.Value(r.Time))
			return yield(r)
		})
	}
	line := func(r row.Row) []byte { return records.AppendJSON(out.AvailableBuffer(), r) }
	if syntax == "csv" {
		var table records.Table
		if err := each(func(r row.Row) error { table.Widen(r); return nil }); err != nil {
			return err
		}
		_, _ = out.WriteString(table.Header()) // Flush reports it
		line = func(r row.Row) []byte { return []byte(table.Line(r)) }
	}
	err := each(func(r row.Row) error {
		_, err := out.Write(line(r))
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
