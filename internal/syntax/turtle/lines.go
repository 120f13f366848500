package turtle

// line parses a statement or a directive of N-Quads or N-Triples that starts with c.
func (p *parser) line(c int) {
	q := &p.top
	if q.Subject = p.usual(&p.memory.subject, q.Subject[:0], c); len(q.Subject) == 0 {
		if !p.directive() {
			p.noSubject()
		}
		return
	}
	p.started = true
	q.Predicate = p.predicate(q.Predicate[:0], p.peekInLine("its predicate"))
	c = p.peekInLine("its object")
	q.ObjectPos = p.pos()
	if c == '"' {
		q.Object = p.literal(q.Object[:0])
	} else if q.Object = p.objectNode(q.Object[:0], c); len(q.Object) == 0 {
		p.noObject()
	}
	p.graphLabel()
	p.i++
	p.emit(q)
}

// graphLabel parses what stands between the object and the dot.
func (p *parser) graphLabel() {
	const dot = "its closing dot"
	c := p.peekInLine(dot)
	pos := p.pos()
	if p.graph = p.usual(&p.memory.graph, p.graph[:0], c); len(p.graph) > 0 {
		if p.dialect == NTriples {
			p.wrongDialect(pos, "fourth term", NQuads)
		}
		c = p.peekInLine(dot)
	}
	if c != '.' {
		p.unexpected(`"."`, "end each statement with a dot, and give it a line of its own")
	}
}

// peekInLine is peek within a statement that must not go on to another line.
// Otherwise a line that was cut short could be joined to the next as a quad.
func (p *parser) peekInLine(missing string) int {
	c := p.peek()
	if p.row != p.top.Pos.Line {
		p.fail(p.top.Pos, "the line ends before this statement has "+missing,
			"write the whole statement on one line and end it with a dot, or "+readAs(p.dialect.abbreviated()))
	}
	return c
}
