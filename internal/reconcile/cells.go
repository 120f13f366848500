package reconcile

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/timestamp"
)

// A Cell sums up elements whose times lie from First through Last.
type Cell struct {
	First, Last timestamp.Instant
	Sum
}

// CellOf returns that of one graph.
func CellOf(g stream.Graph) Cell {
	cell := Cell{First: g.At(), Last: g.At()}
	eachItem(g, func(item Item) { cell.Add(item.Sum()) })
	return cell
}

// Coarsen sorts cells, and returns them merged by the finest unit of time that leaves one for every so many elements, or 64 in all.
// Each must be of one instant. Since cells follow the calendar, as buckets do, each fits in a bucket of that unit and of all coarser ones.
func Coarsen(cells []Cell) []Cell {
	const share = 64
	slices.SortFunc(cells, func(a, b Cell) int { return cmp.Compare(a.First, b.First) })
	var best []Cell
	for unit, most := year, max(share, len(cells)/share); unit <= second; unit++ {
		var merged []Cell
		until := timestamp.Min
		for _, cell := range cells {
			if cell.First >= until {
				_, until = period(unit, cell.First)
				merged = append(merged, Cell{First: cell.First})
			}
			merged[len(merged)-1].Last = cell.Last
			merged[len(merged)-1].Add(cell.Sum)
		}
		if len(merged) > most && unit > year {
			break
		}
		best = merged
	}
	return best
}
