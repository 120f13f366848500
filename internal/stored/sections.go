package stored

import (
	"slices"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
)

// An entry of a partitioned stream has a section with what all partitions need, and one with each one's graphs or records.
// Every section has as many batches as the entry.

func split(batches []Batch) [][]Batch {
	count := 0
	for _, b := range batches {
		count = max(count, b.Partitions)
	}
	if count == 0 {
		return [][]Batch{batches}
	}
	sections := [][]Batch{slices.Clone(batches)}
	for range count {
		sections = append(sections, make([]Batch, len(batches)))
	}
	for i, b := range batches {
		sections[0][i].Graphs, sections[0][i].Records = nil, nil
		for n, part := range b.Parts {
			if own := &sections[1+part][i]; len(b.Graphs) > 0 {
				own.Graphs = append(own.Graphs, b.Graphs[n])
			} else {
				own.Records = append(own.Records, b.Records[n])
			}
		}
	}
	return sections
}

func join(sections [][]Batch) (batches []Batch, ok bool) {
	batches, sections = sections[0], sections[1:]
	read := slices.DeleteFunc(slices.Clone(sections), func(section []Batch) bool { return len(section) != len(batches) })
	for i := range batches {
		b := &batches[i]
		if len(read) == 1 {
			b.Graphs, b.Records, b.Partial = read[0][i].Graphs, read[0][i].Records, true
			continue
		}
		for _, part := range b.Parts {
			if len(read) != len(sections) || int(part) >= len(sections) || !b.takeFrom(&sections[part][i]) {
				return nil, false
			}
		}
	}
	return batches, true
}

// takeFrom moves the first graph or record of another batch to the end of this one.
func (b *Batch) takeFrom(own *Batch) bool {
	switch {
	case len(own.Graphs) > 0:
		b.Graphs, own.Graphs = append(b.Graphs, own.Graphs[0]), own.Graphs[1:]
	case len(own.Records) > 0:
		b.Records, own.Records = append(b.Records, own.Records[0]), own.Records[1:]
	default:
		return false
	}
	return true
}

// Own returns the graphs or records of one partition, with the position of each in the batch.
func (b *Batch) Own(partition int) (graphs [][]framing.Element, records []row.Row, positions []int32) {
	for n, part := range b.Parts {
		if int(part) != partition {
			continue
		}
		switch positions = append(positions, int32(n)); {
		case b.Partial:
		case len(b.Graphs) > 0:
			graphs = append(graphs, b.Graphs[n])
		default:
			records = append(records, b.Records[n])
		}
	}
	if b.Partial {
		return b.Graphs, b.Records, positions
	}
	return graphs, records, positions
}
