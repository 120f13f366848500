package sparql

import (
	"math"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
)

// A selection is a SELECT clause. With no columns it selects all variables.
type selection struct {
	pos        diag.Pos
	star       diag.Pos // of a written *
	distinct   bool
	columns    []column
	aggregates []Aggregate // those of HAVING and ORDER BY too
}

// A column is a selected variable, or (expr AS variable).
type column struct {
	pos      diag.Pos
	variable token
	expr     Expr
}

const columnForm = "write a computed column as (expression AS ?name), parentheses included"

func (p *parser) selectClause() *selection {
	s := &selection{pos: p.next().pos}
	p.streamOperator()
	s.distinct = p.accept("DISTINCT", "REDUCED")
	p.streamOperator()
	if p.at("*") {
		s.star = p.next().pos
		if p.tok.kind == tokVariable || p.at("(") {
			panic(refuse(p.tok.pos, "SELECT * takes no other columns", "list the variables, or compute the column with BIND inside WHERE"))
		}
		return s
	}
	defer p.allowAggregates(&s.aggregates)()
	for p.tok.kind == tokVariable || p.at("(") {
		s.columns = append(s.columns, p.column())
	}
	switch {
	case p.atWordBeforeParenthesis() && p.atCall():
		panic(refuse(p.tok.pos, "the call of "+brief(p.tok.text)+" is not a column on its own", columnForm))
	case p.at(","):
		panic(refuse(p.tok.pos, "columns are not separated by commas", "delete the comma"))
	case p.is("AS", "+", "-", "/") || p.tok.isNumber():
		panic(p.unexpected("a column or WHERE", columnForm))
	case p.at("*"):
		panic(refuse(p.tok.pos, "* cannot follow other columns", "list the variables, or "+columnForm))
	case len(s.columns) == 0:
		panic(p.unexpected("* or the variables to select", "name them as in SELECT ?a (COUNT(*) AS ?n)"))
	}
	return s
}

func (p *parser) column() column {
	c := column{pos: p.tok.pos}
	if p.tok.kind == tokVariable {
		c.variable = p.next()
	} else {
		c.expr, c.variable = p.assignment(columnForm)
	}
	return c
}

// assignment reads (expression AS variable).
func (p *parser) assignment(form string) (Expr, token) {
	p.enter("(", form)
	e := p.expression()
	p.expect("AS", form)
	variable := p.variable("name the value as in AS ?name")
	p.leave()
	return e, variable
}

func (p *parser) subquery() Op {
	s := p.selectClause()
	if p.is("FROM") {
		panic(refuse(p.tok.pos, "a subquery cannot have FROM", "move the clause to the outermost query: its windows and graphs serve subqueries too"))
	}
	op, _ := p.solutions(s, p.whereClause())
	return op
}

// solutions reads the clauses after WHERE and applies them, and s, to op. It also returns the columns' names.
func (p *parser) solutions(s *selection, op Op) (Op, []string) {
	group := p.groupClause(op)
	having, order := p.havingAndOrder(s)
	slice := p.sliceClause()

	if group == nil && len(s.aggregates) > 0 {
		group = &Group{At: At{s.aggregates[0].Pos}, In: op}
	}
	if group != nil {
		group.Aggregates, op = s.aggregates, group
	}
	op = p.applyFilters(op, having)
	if p.at("VALUES") {
		op = p.join(op, p.values())
	}
	project := p.project(s, op, group != nil)
	if order != nil {
		order.In, project.In = project.In, order
	}
	op = project
	if s.distinct {
		op = &Distinct{At: At{s.pos}, In: op}
	}
	if slice != nil {
		slice.In, op = op, slice
	}
	return op, slices.Clone(project.Vars)
}

// project binds the computed columns of s and keeps the selected variables.
func (p *parser) project(s *selection, op Op, grouped bool) *Project {
	project := &Project{At: At{s.pos}, In: op}
	var bound, selected scope
	p.addScope(&bound, op)
	if len(s.columns) == 0 {
		if grouped && s.star.Line > 0 {
			panic(refuse(s.star, "SELECT * cannot be used with GROUP BY or aggregates", "list the grouped variables and the aggregates"))
		}
		project.Vars = slices.DeleteFunc(bound.names, Hidden)
		return project
	}
	for _, c := range s.columns {
		name := c.variable.value
		if grouped {
			c.checkGrouped(&bound)
		}
		if c.expr != nil {
			if bound.has[name] || selected.has[name] {
				panic(alreadyBound(c.variable))
			}
			p.grow()
			project.In = &Extend{At: At{c.pos}, In: project.In, Var: name, Expr: c.expr}
			bound.add(name)
		}
		if !selected.has[name] {
			selected.add(name)
			project.VarPos = append(project.VarPos, c.variable.pos)
		}
	}
	project.Vars = selected.names
	return project
}

func alreadyBound(variable token) refusal {
	return refuse(variable.pos, brief(variable.text)+" is already in use, so AS cannot bind it", "choose a new name, or compare the values with FILTER")
}

// checkGrouped refuses a column that reads a variable which has no single value in a group.
func (c column) checkGrouped(bound *scope) {
	e := c.expr
	if e == nil {
		e = &Variable{At: At{c.pos}, Name: c.variable.value}
	}
	WalkExpr(e, func(e Expr) {
		if v, ok := e.(*Variable); ok && !bound.has[v.Name] {
			name := "?" + brief(v.Name)
			panic(refuse(v.Pos, name+" is neither grouped nor aggregated", "add it to GROUP BY, or use an aggregate such as SAMPLE("+name+")"))
		}
	})
}

// groupClause returns nil if there is no GROUP BY.
func (p *parser) groupClause(op Op) *Group {
	if !p.at("GROUP") {
		return nil
	}
	group := &Group{At: At{p.next().pos}, In: op}
	p.expect("BY", "write GROUP BY")
	var bound, keys scope
	p.addScope(&bound, op)
	for more := true; more; more = p.atKey() {
		c := p.groupKey()
		name := c.variable.value
		if v, ok := c.expr.(*Variable); ok && (name == "" || name == v.Name) {
			keys.add(v.Name)
			continue
		}
		if name == "" {
			name = p.hidden("key")
		} else if bound.has[name] || keys.has[name] {
			panic(alreadyBound(c.variable))
		}
		p.grow()
		group.In = &Extend{At: At{c.pos}, In: group.In, Var: name, Expr: c.expr}
		keys.add(name)
	}
	group.Keys = keys.names
	return group
}

func (p *parser) atKey() bool { return p.tok.kind == tokVariable || p.atConstraint() }

// key reads a variable, a call or an expression in parentheses.
func (p *parser) key() Expr {
	if !p.atKey() && !p.atWordBeforeParenthesis() {
		panic(p.unexpected("a variable, a call or an expression in parentheses", "name what to group or sort by, as in ?name"))
	}
	return p.primary()
}

// groupKey returns a column whose variable is missing unless AS gives one.
func (p *parser) groupKey() column {
	c := column{pos: p.tok.pos}
	if !p.at("(") {
		c.expr = p.key()
		return c
	}
	p.enter("(", "")
	c.expr = p.expression()
	if p.accept("AS") {
		c.variable = p.variable("name the key as in AS ?name")
	}
	p.leave()
	return c
}

func (p *parser) havingAndOrder(s *selection) (having []*Filter, order *OrderBy) {
	defer p.allowAggregates(&s.aggregates)()
	if p.at("HAVING") {
		pos := p.next().pos
		for more := true; more; more = p.atConstraint() {
			having = append(having, &Filter{At: At{pos}, Condition: p.constraint("HAVING")})
		}
	}
	if !p.at("ORDER") {
		return having, nil
	}
	order = &OrderBy{At: At{p.next().pos}}
	p.expect("BY", "write ORDER BY")
	for more := true; more; more = p.at("ASC", "DESC") || p.atKey() {
		key := SortKey{Descending: p.at("DESC")}
		if p.accept("ASC", "DESC") {
			key.Expr = p.parenthesized("put the direction first, as in DESC(?name)")
		} else {
			key.Expr = p.key()
		}
		order.Keys = append(order.Keys, key)
	}
	return having, order
}

// sliceClause returns nil if there is neither LIMIT nor OFFSET.
func (p *parser) sliceClause() *Slice {
	if !p.at("LIMIT", "OFFSET") {
		return nil
	}
	slice := &Slice{At: At{p.tok.pos}, Limit: -1}
	unset := map[string]*int64{"LIMIT": &slice.Limit, "OFFSET": &slice.Offset}
	for p.at("LIMIT", "OFFSET") {
		keyword := p.next()
		field := unset[keyword.value]
		if field == nil {
			panic(refuse(keyword.pos, keyword.value+" is given twice", "keep one"))
		}
		delete(unset, keyword.value)
		// No answer has this many rows, and the sum of two such numbers does not overflow.
		*field = min(p.wholeNumber("write it as in "+keyword.value+" 10"), math.MaxInt64/2)
	}
	return slice
}

// wholeNumber reads an integer with no sign. One that is too large becomes the largest.
func (p *parser) wholeNumber(remedy string) int64 {
	if p.tok.kind != tokInteger || !isDigit(rune(p.tok.text[0])) {
		panic(p.unexpected("a whole number with no sign", remedy))
	}
	n, err := strconv.ParseInt(p.next().text, 10, 64)
	if err != nil {
		return math.MaxInt64
	}
	return n
}
