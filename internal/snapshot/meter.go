package snapshot

import "github.com/rdfstream/rsp/internal/sparql"

// The rows that exist during an evaluation are counted as the meter's scratch.

func rowBytes(width int) int64 { return 48 + 4*int64(width) }

// made notes a new row.
func (e *Evaluator) made(r row) {
	e.meter.Scratch += rowBytes(len(r))
	e.meter.Tick()
}

// compile returns a solver after which only the rows that it returns still count.
func (e *Evaluator) compile(op sparql.Op) solver {
	solve := e.operator(op)
	if e.meter.Guard == nil {
		return solve
	}
	return func(s scope) []row {
		before := e.meter.Scratch
		rows := solve(s)
		e.meter.Scratch = before + int64(len(rows))*rowBytes(len(s.fixed))
		e.meter.Tick()
		return rows
	}
}
