package sparql

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/window"
)

// Windowed is the box WINDOW. It has sessions if Gap is positive, and else the windows of Spec.
type Windowed struct {
	Written
	Summary
	Spec window.Spec
	// Longest is a session's MAX, or 0.
	Gap, Longest time.Duration
	GroupBy      []*Variable
	Having       Expr // may be nil
}

// Compute is COMPUTE. Its Frame is a Range or Elements without a step, or All.
type Compute struct {
	Written
	Summary
	Recalls     []Recall
	Frame       window.Spec
	PartitionBy []*Variable
}

// Model is MODEL.
type Model struct {
	Written
	Columns     []Column
	Recalls     []Recall
	PartitionBy []*Variable
}

func (p *parser) windowBox() Box {
	const form = "write WINDOW [RANGE PT1M STEP PT1M] (COUNT(*) AS ?n) GROUP BY ?key, or WINDOW [SESSION PT5M] …"
	box, start := &Windowed{}, p.tok.offset
	switch {
	case !p.at("["):
		panic(p.unexpected("the window's extent in [ ]", form))
	case p.afterBracket() == "SESSION":
		p.enter("[", form)
		p.next()
		if box.Gap = p.positiveDuration("SESSION"); p.accept("MAX") {
			box.Longest = p.positiveDuration("MAX")
		}
		if !p.at("]") {
			panic(p.unexpected(`MAX or "]"`, "write [SESSION PT5M MAX PT1H]; a session has no other options"))
		}
		p.leave()
	case !slices.Contains([]string{"RANGE", "FROM", "NOW", "ELEMENTS", "TIMESTAMPS", "ALL", "TRIPLES"}, p.afterBracket()):
		p.next()
		panic(p.unexpected("RANGE, SESSION, FROM, NOW, ELEMENTS, TIMESTAMPS or ALL", form))
	default:
		box.Spec = p.rowWindow()
	}
	p.note("extent", start)
	defer p.allowRecalls("WINDOW", nil)()
	box.Summary = p.summary()
	box.GroupBy = p.boxKeys("WINDOW", "GROUP", "PARTITION")
	if p.accept("HAVING") {
		defer p.allowAggregates(&box.Aggregates)()
		defer p.note("having", p.tok.offset)
		for box.Having = p.constraint("HAVING"); p.atConstraint(); p.grow() {
			box.Having = call(box.Having.Position(), "&&", box.Having, p.constraint("HAVING"))
		}
		if box.GroupBy == nil && p.is("GROUP") {
			panic(refuse(p.tok.pos, "GROUP BY stands after HAVING", "put it before HAVING"))
		}
	}
	return box
}

// afterBracket returns the word that follows the current token.
func (p *parser) afterBracket() string {
	ahead := p.lexer
	return ahead.scan().value
}

// rowWindow reads the brackets of a continuous query's window, less what only elements have.
func (p *parser) rowWindow() window.Spec {
	pos, w := p.tok.pos, &Window{}
	switch p.windowSpec(w); {
	case w.Spec.Kind == window.Triples:
		panic(refuse(pos, "rows have no triples to count", "count rows with [ELEMENTS n]"))
	case w.By != "":
		panic(refuse(pos, "a row has one timestamp, so BY has no predicate to choose", "delete BY, and choose the time at the source, with --timestamp or TIMESTAMP BY"))
	}
	return w.Spec
}

// boxKeys reads GROUP BY or PARTITION BY, whichever a box takes, if it stands here.
func (p *parser) boxKeys(box, keyword, other string) []*Variable {
	if p.is(other) {
		panic(refuse(p.tok.pos, box+" has no "+other+" BY", "write "+keyword+" BY"))
	}
	if !p.accept(keyword) {
		return nil
	}
	return p.variables(keyword)
}

const frameForms = "write OVER [RANGE PT10M], OVER [ELEMENTS 10] or OVER [ALL]"

func (p *parser) computeBox() Box {
	box := &Compute{Frame: window.Spec{Kind: window.All}}
	defer p.allowRecalls("COMPUTE", &box.Recalls)()
	if p.tok.kind == tokVariable {
		panic(keptAnyway(p.tok.pos, "COMPUTE"))
	}
	box.Summary = p.summary()
	if p.accept("OVER") {
		box.Frame = clause(p, "extent", p.frame)
	} else if len(box.Aggregates) > 0 {
		panic(p.unexpected("OVER and a frame for the aggregates", frameForms+", before any PARTITION BY"))
	}
	box.PartitionBy = p.partitions("COMPUTE")
	return box
}

// partitions reads the end of a box that extends each row.
func (p *parser) partitions(box string) []*Variable {
	keys := p.boxKeys(box, "PARTITION", "GROUP")
	if p.is("HAVING", "WHERE") {
		panic(refuse(p.tok.pos, box+" has no "+p.tok.value, "follow it with |> FILTER (…), which sees the new variables"))
	}
	return keys
}

func keptAnyway(pos diag.Pos, box string) refusal {
	return refuse(pos, box+" keeps a row's variables without their being listed", "list only what it adds")
}

func (p *parser) frame() window.Spec {
	pos := p.tok.pos
	if !p.at("[") {
		panic(p.unexpected("a frame in [ ]", frameForms))
	}
	if first := p.afterBracket(); first != "RANGE" && first != "ELEMENTS" && first != "ALL" {
		panic(refuse(pos, "a frame is a RANGE, a number of ELEMENTS, or ALL", frameForms))
	}
	spec := p.rowWindow()
	if spec.Step > 0 || spec.Stride > 0 {
		panic(refuse(pos, "a frame ends with each row, so it has no STEP", "delete it, or use the box WINDOW"))
	}
	return spec
}

func (p *parser) modelBox() Box {
	box, pos := &Model{}, p.tok.pos
	defer p.allowRecalls("MODEL", &box.Recalls)()
	if box.Columns = p.columns(false); p.tok.kind == tokVariable {
		panic(keptAnyway(p.tok.pos, "MODEL"))
	}
	if len(box.Recalls) == 0 {
		panic(refuse(pos, "MODEL has no model", "write one of EWMA, ZSCORE, FORECAST, HOLT_WINTERS and CUSUM, as in (EWMA(?value, 0.3) AS ?smooth)"))
	}
	if p.is("OVER") {
		panic(refuse(p.tok.pos, "MODEL has no frame", "delete OVER; a model's arguments say how far back it looks"))
	}
	box.PartitionBy = p.partitions("MODEL")
	return box
}
