package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A prefix is the boxes of a pipeline that run in the parts, from its source on.
type prefix struct {
	length int
	// effect is the greatest of theirs.
	effect effect
}

// An effect is how a box changes the order and the frontier of the rows.
type effect uint8

const (
	stateless effect = iota
	keyed            // it keeps state, and passes each row on at once or never
	timed            // time makes its rows due
	holding          // and what it holds keeps its frontier back, which so differs from part to part
	whole            // it needs the rows of all keys, or ends a prefix for another reason
)

// effectOf returns that of a box, and the variables by which it keeps its state apart.
func effectOf(written sparql.Box) (effect, []*sparql.Variable) {
	switch b := written.(type) {
	case *sparql.Keep, *sparql.Map, *sparql.Lookup:
		return stateless, nil
	case *sparql.Compute:
		return keyed, b.PartitionBy
	case *sparql.Model:
		return keyed, b.PartitionBy
	case *sparql.Windowed:
		switch spec := slide.SpecOf(b.Spec); {
		case b.Gap == 0 && spec.Kind == slide.All:
			return whole, nil
		case b.Gap == 0 && spec.Kind == slide.Elements && spec.Stride > 1:
			return holding, b.GroupBy
		default:
			return timed, b.GroupBy
		}
	case *sparql.Summarize:
		return holding, b.Order.GroupBy
	case *sparql.BSort:
		return holding, b.Order.GroupBy
	case *sparql.Recognize:
		return holding, b.PartitionBy
	default:
		return whole, nil
	}
}

// columnsOf returns what a box computes, and its other expressions.
func columnsOf(written sparql.Box) (columns []sparql.Column, others []sparql.Expr) {
	var summary sparql.Summary
	var recalls []sparql.Recall
	switch b := written.(type) {
	case *sparql.Keep:
		others = append(others, b.Condition)
	case *sparql.Map:
		summary.Columns = b.Columns
	case *sparql.Compute:
		summary, recalls = b.Summary, b.Recalls
	case *sparql.Model:
		summary.Columns, recalls = b.Columns, b.Recalls
	case *sparql.Windowed:
		summary, others = b.Summary, append(others, b.Having)
	case *sparql.Summarize:
		summary, others = b.Summary, append(others, b.When, b.Order.On)
	case *sparql.BSort:
		others = append(others, b.Order.On)
	case *sparql.Recognize:
		summary.Columns = b.Measures
		for _, e := range b.Definitions {
			others = append(others, e)
		}
		for _, r := range b.Readings {
			others = append(others, r.Arg)
		}
	}
	for _, a := range summary.Aggregates {
		others = append(others, a.Arg)
	}
	for _, r := range recalls {
		others = append(others, r.Arg)
	}
	return summary.Columns, others
}

// numbers reports whether a box mints blank nodes, which it numbers across all keys, or draws values that all keys share.
func (d *division) numbers(written sparql.Box) (found bool) {
	if lookup, ok := written.(*sparql.Lookup); ok {
		return d.planned(lookup.Query).Chancy(lookup.Query.Body)
	}
	columns, exprs := columnsOf(written)
	for _, c := range columns {
		exprs = append(exprs, c.Expr)
	}
	for _, e := range slices.DeleteFunc(exprs, func(e sparql.Expr) bool { return !expr.Volatile(e) }) {
		sparql.WalkExpr(e, func(e sparql.Expr) {
			call, ok := e.(*sparql.Call)
			found = found || ok && call.Name == "BNODE"
		})
	}
	return found
}

// keysAfter returns the variables that hold the key once a row has passed a box.
func keysAfter(written sparql.Box, keys []string) []string {
	columns, _ := columnsOf(written)
	var set []string
	for _, c := range columns {
		v, copies := c.Expr.(*sparql.Variable)
		if set = append(set, c.Var); copies && slices.Contains(keys, v.Name) {
			keys = plan.With(keys, c.Var)
		} else {
			keys = plan.Without(keys, []string{c.Var})
		}
	}
	if m, ok := written.(*sparql.Map); ok && !m.All {
		return plan.Both(keys, set)
	}
	return keys
}

// sourceKeys returns the variables that hold the key in the rows of a source that reads an input.
func (d *division) sourceKeys(source sparql.Box) ([]string, *diag.Error) {
	stream := streamsOf(source)[0]
	name, layout := d.names.IRI(stream.Name), d.layouts[stream.Name]
	if match, ok := source.(*sparql.Match); ok {
		q := d.planned(match.Query)
		if q.Chancy(q.Body) {
			return nil, d.refuse(match.Pos, "the pattern of MATCH calls RAND, UUID, STRUUID or BNODE", "compute that value with MAP")
		}
		return plan.ElementKeys(q, layout.Scheme), d.checkWindow(q.Windows[0])
	}
	by := source.(*sparql.From).Timestamp
	switch v, plain := by.(*sparql.Variable); {
	case layout.Variable() == "":
		return nil, d.refuse(stream.Pos, "stream "+name+" is partitioned as RDF, and is read as records", `partition it by the key of a record, as in "?sensor"`)
	case by != nil && (!plain || layout.Timestamp != "?"+v.Name):
		return nil, d.refuse(by.Position(), "this is not the timestamp of stream "+name+", and partitions keep in step only by that",
			`name one key as the "timestamp" in its settings, and the same after TIMESTAMP BY`)
	default:
		return []string{layout.Variable()}, nil
	}
}

// pipeline finds the prefix of a pipeline that reads an input. It ends before the second box whose rows time makes due.
func (d *division) pipeline(line *sparql.Pipeline) *diag.Error {
	if streams := streamsOf(line.Boxes[0]); len(streams) == 0 || d.isMade(streams[0]) {
		return nil
	}
	keys, reason := d.sourceKeys(line.Boxes[0])
	if reason != nil {
		return reason
	}
	p := prefix{length: 1}
	for _, written := range line.Boxes[1:] {
		e, by := effectOf(written)
		if e == whole || d.numbers(written) || e > stateless && (p.effect >= timed || !hasAny(by, keys)) {
			break
		}
		p, keys = prefix{p.length + 1, max(p.effect, e)}, keysAfter(written, keys)
	}
	if d.prefixes[line] = p; p.effect > stateless {
		return nil
	}
	return d.checkStateless(line, p, keys)
}

func hasAny(vars []*sparql.Variable, names []string) bool {
	return slices.ContainsFunc(vars, func(v *sparql.Variable) bool { return slices.Contains(names, v.Name) })
}

// checkStateless refuses a pipeline whose parts would keep no state, if that leaves the work to the last stage.
func (d *division) checkStateless(line *sparql.Pipeline, p prefix, keys []string) *diag.Error {
	rest := line.Boxes[p.length:]
	heavy := slices.IndexFunc(rest, func(written sparql.Box) bool {
		switch written.(type) {
		case *sparql.Keep, *sparql.Map, *sparql.Lookup, *sparql.Into, *sparql.Split, *sparql.Template:
			return false
		default:
			return true
		}
	})
	if _, records := line.Boxes[0].(*sparql.From); heavy < 0 && (p.length > 1 || !records) {
		return nil
	}
	if len(rest) == 0 {
		return d.refuse(line.Pos, "this statement passes the records on as they are", "put the boxes that work on them in the same statement")
	}
	first := rest[0].Source()
	switch e, _ := effectOf(rest[0]); {
	case d.numbers(rest[0]):
		return d.refuse(first.Pos, first.Keyword+" makes blank nodes or random values for all partitions", "do that after the boxes that keep state")
	case heavy != 0:
		return d.refuse(first.Pos, first.Keyword+" runs in the last stage, and leaves the partitions little to do before it", "put the boxes that keep state for each key first")
	case e == whole:
		return d.refuse(first.Pos, first.Keyword+" needs the rows of all partitions here", "put a box that works on each key apart before it")
	case len(keys) == 0:
		return d.refuse(first.Pos, "no variable holds the stream's key at "+first.Keyword, "bind the key in every row, keep it in each MAP, and group or partition by it")
	default:
		return d.refuse(first.Pos, first.Keyword+" does not keep its rows apart by the stream's key", "add ?"+keys[0]+" to its GROUP BY or PARTITION BY, or partition the stream by one of those")
	}
}

// checkBoxes refuses the boxes that depend on more than the rows and frontiers which reach the last stage.
func (d *division) checkBoxes() *diag.Error {
	holds := false
	for _, p := range d.prefixes {
		holds = holds || p.effect == holding
	}
	for _, line := range d.program.Pipelines {
		for i, written := range line.Boxes {
			if reason := d.checkBox(written, holds && i >= d.prefixes[line].length); reason != nil {
				return reason
			}
		}
	}
	return nil
}

// checkBox takes coarse to say that the frontier before a row may be lower than in one network.
func (d *division) checkBox(written sparql.Box, coarse bool) *diag.Error {
	box, unsorted := written.Source(), false
	switch b := written.(type) {
	case *sparql.From, *sparql.Match:
		return nil
	case *sparql.Heartbeat:
		return d.refuse(box.Pos, "HEARTBEAT follows all the inputs together", "use a WINDOW with REPORT EMPTY, or read this program's results in another that has the heartbeat")
	case *sparql.Summarize:
		if unsorted = b.Order.Slack > 0; b.Timeout > 0 {
			return d.refuse(box.Pos, "the order in which windows time out depends on each row of every partition", "remove TIMEOUT, or use WINDOW")
		}
	case *sparql.BandJoin, *sparql.Resample:
		unsorted = true
	}
	for _, stream := range streamsOf(written) {
		if !d.isMade(stream) {
			return d.refuse(stream.Pos, box.Keyword+" needs the rows of all partitions of "+d.names.IRI(stream.Name), "reduce them first with a pipeline that works on each key apart, and read its rows")
		}
	}
	if unsorted && coarse {
		return d.refuse(box.Pos, box.Keyword+" goes by when each row leaves a box that holds rows back, which differs once that is divided", "read the earlier box's rows in a program of its own")
	}
	return nil
}
