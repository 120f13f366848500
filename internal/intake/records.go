package intake

import (
	"bytes"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

func (r Reader) records(p *Post, doc Document, format read.Format) error {
	options := records.Options{File: doc.File, Stored: true, Zone: r.Rules.Zone, Warn: p.warn, Skip: r.syntax(p, doc).Skip}
	if key := r.Rules.Partitions.Variable(); key != "" {
		options.Named = []string{key}
	}
	stamp := func(*row.Row) *diag.Error { return nil }
	if len(p.Timing) > 0 && isKey(p.Timing[0]) {
		var err error
		if stamp, err = r.stamper(p, p.Timing[0][1:], &options); err != nil {
			return err
		}
	}
	return format.ReadRecords(bytes.NewReader(doc.Data), options, func(record row.Row) error {
		const cellSize = 32
		if p.size += cellSize * (1 + len(record.Cells)); p.size > r.Limit {
			return TooLarge(doc.File, r.Limit)
		}
		record.Time = r.Arrival
		if reason := stamp(&record); reason != nil {
			if reason.File = doc.File; options.Skip == nil {
				return reason
			}
			p.reject(reason, string(records.AppendJSON(nil, record)))
			return nil
		}
		if len(p.Timing) == 0 {
			p.Timing = []string{Arrival}
		}
		if doc.Message {
			record = p.origins.Add(record, doc.Topic, doc.Key)
		}
		p.Records, p.files = append(p.Records, record), append(p.files, doc.File)
		return nil
	})
}

// stamper returns what times a record by a key.
func (r Reader) stamper(p *Post, key string, options *records.Options) (func(*row.Row) *diag.Error, error) {
	timer, err := pipeline.NewKeyTimer(key, r.Rules.Zone, r.Rules.Unit)
	options.Named, options.Keep = append(options.Named, key), func(variable string) bool {
		timer.Keys.Saw(variable)
		return true
	}
	return func(record *row.Row) *diag.Error {
		doubt, reason := timer.Stamp(record)
		if doubt != nil {
			doubt.File = options.File
			p.warn(doubt)
		}
		return reason
	}, err
}
