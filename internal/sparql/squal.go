package sparql

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

const orderForm = "write ASSUMING ORDER(ON ?value, SLACK 2, GROUP BY ?key), or leave out any part"

// assuming reads an order specification, if one stands here.
func (p *parser) assuming() Order {
	var order Order
	if p.is("ORDER") {
		panic(p.unexpected("ASSUMING", orderForm))
	}
	if !p.accept("ASSUMING") {
		return order
	}
	p.expect("ORDER", orderForm)
	p.enter("(", orderForm)
	given := map[string]bool{}
	for more := !p.at(")"); more; more = p.accept(",") || p.at("ON", "SLACK", "GROUP") {
		if !p.at("ON", "SLACK", "GROUP") {
			panic(p.unexpected("ON, SLACK or GROUP BY", orderForm))
		}
		part := p.next()
		if given[part.value] {
			panic(refuse(part.pos, "the order's "+part.value+" is given twice", "keep one"))
		}
		switch given[part.value] = true; part.value {
		case "ON":
			order.On = clause(p, "on", p.expression)
		case "SLACK":
			start := p.tok.offset
			order.Slack = int(min(p.wholeNumber("say by how many rows one may be out of order, as in SLACK 2"), math.MaxInt32))
			p.note("slack", start)
		default:
			order.GroupBy = p.variables("GROUP")
		}
	}
	p.leave()
	if call, ok := order.On.(*Call); ok && call.Name == "TIMESTAMP" {
		order.On = nil
	}
	return order
}

// length reads what follows SIZE or ADVANCE.
func (p *parser) length(keyword string) Length {
	defer p.note(strings.ToLower(keyword), p.tok.offset)
	l := Length{Pos: p.tok.pos}
	if !p.tok.isNumber() || len(p.written()) > len(p.tok.text) {
		unit := p.unit
		l.Duration, p.unit = p.positiveDuration(keyword), unit
		return l
	}
	text := p.tok.text
	if n, err := strconv.ParseFloat(text, 64); err != nil || n <= 0 {
		panic(refuse(l.Pos, keyword+" must be a finite number greater than zero", "give a number, a duration such as PT10S, or a count such as 3 ROWS"))
	}
	l.Number = p.literal()
	if p.tok.kind == tokWord && unitWord.MatchString(p.tok.value) {
		panic(refuse(p.tok.pos, "a duration is one word, with a short unit", durationForms))
	}
	if !p.accept("ROWS", "ROW") {
		l.Duration, _ = parseDuration(strings.TrimPrefix(text, "+")) // not every number is a number of milliseconds
		return l
	}
	rows, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		panic(refuse(l.Pos, diag.Quote(text)+" is not a count of rows", fmt.Sprintf("give a whole number up to the limit of %d", math.MaxInt32)))
	}
	return Length{Pos: l.Pos, Rows: int(rows)}
}

const aggregateForms = "write SIZE PT1H ADVANCE PT1H, SIZE 3 ROWS ADVANCE 1 ROWS, or ADVANCE WHEN (condition)"

func (p *parser) aggregateBox() Box {
	box := &Summarize{Summary: p.summary()}
	box.Order = p.assuming()
	if p.is("GROUP") {
		panic(refuse(p.tok.pos, "AGGREGATE has its groups in its order", "write ASSUMING ORDER(GROUP BY ?key)"))
	}
	sized := p.accept("SIZE")
	if sized {
		box.Size = p.length("SIZE")
	}
	advance := p.expect("ADVANCE", aggregateForms)
	switch when := p.accept("WHEN"); {
	case when && sized:
		panic(refuse(box.Size.Pos, "windows that a condition advances have no SIZE", "delete SIZE, or advance by a distance"))
	case when:
		box.When = p.condition("ADVANCE WHEN")
	case !sized:
		panic(refuse(advance.pos, "the windows have no SIZE", aggregateForms))
	default:
		if box.Advance = p.length("ADVANCE"); (box.Size.Rows == 0) != (box.Advance.Rows == 0) {
			panic(refuse(box.Advance.Pos, "SIZE and ADVANCE are of different kinds: only one counts rows", "put ROWS after both, or after neither"))
		}
	}
	if p.accept("TIMEOUT") {
		box.Timeout = p.durationClause("TIMEOUT")
	}
	return box
}

func (p *parser) joinBox() Box {
	box := &BandJoin{}
	box.Stream = p.streamName("write JOIN :right SIZE PT10M")
	if p.accept("ON") {
		box.Condition = p.condition("ON")
	}
	p.band(&box.Band)
	return box
}

func (p *parser) resampleBox() Box {
	box := &Resample{}
	box.Stream = p.streamName("write RESAMPLE :right (AVG(?value) AS ?mean) SIZE PT10M")
	box.Summary = p.summary()
	p.band(&box.Band)
	return box
}

func (p *parser) band(b *Band) {
	p.expect("SIZE", "say how near the ordered values of a pair must be, as in SIZE PT10M")
	if b.Size = p.length("SIZE"); b.Size.Rows > 0 {
		panic(refuse(b.Size.Pos, "this SIZE is a distance between ordered values, and cannot count rows", "give a number or a duration"))
	}
	for orders := map[string]*Order{"LEFT": &b.Left, "RIGHT": &b.Right}; p.at("LEFT", "RIGHT", "ASSUMING"); {
		side := p.next()
		p.note("side", side.offset)
		if orders[side.value] == nil {
			panic(refuse(side.pos, "each input has one order", "write LEFT ASSUMING ORDER(…) RIGHT ASSUMING ORDER(…)"))
		}
		if !p.at("ASSUMING") {
			panic(p.unexpected("ASSUMING", orderForm))
		}
		*orders[side.value] = p.assuming()
		delete(orders, side.value)
	}
}
