package network_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/plan"
)

// A fragment is query text, with the variables that are in scope after it.
type fragment struct {
	text string
	vars []string
}

// A place is where a pattern stands.
type place struct {
	depth         int // how much deeper it may nest
	window, graph bool
}

func (p place) deeper() place {
	p.depth--
	return p
}

// So few variables are shared by chance in every way. Those from ?x on tend to hold numbers.
var (
	resourceVars = []string{"?a", "?a", "?a", "?b", "?b", "?c"}
	numberVars   = []string{"?x", "?x", "?y", "?y", "?z", "?zz"}
)

func isNumber(variable string) bool { return variable >= "?x" }

func (g *generator) newVar() string {
	g.names++
	return fmt.Sprint("?z", g.names)
}

// from returns dataset clauses that declare windows on some of the streams.
func (g *generator) from(streams ...string) string {
	g.windows = oneOf(g, 1, 1, 2, 2, 3)
	text := ""
	for i := range g.windows {
		text += fmt.Sprintf("FROM NAMED WINDOW :w%d ON :%s [%s] ", i, oneOf(g, streams...), g.window())
	}
	return text
}

// dataset is from, with the clauses that change what lies outside WINDOW.
func (g *generator) dataset() string {
	text := g.from("s0", "s1")
	if !g.portable && g.percent(15) {
		text += oneOf(g, "FROM :n0 FROM :g1 FROM NAMED :n0 ", "FROM STREAM :s0 [RANGE 4s STEP 2s] ")
	}
	return text
}

func (g *generator) operator() string {
	return oneOf(g, "RSTREAM", "RSTREAM", "RSTREAM", "ISTREAM", "ISTREAM", "DSTREAM")
}

func register(operator, name, query string) string {
	return fmt.Sprintf("REGISTER %s :%s AS %s", operator, name, query)
}

func (g *generator) query(from string) string {
	at := place{depth: 1 + g.IntN(3)}
	switch n := g.IntN(20); {
	case n < 15 || g.portable:
		return g.selection(from, at).text
	case n < 18:
		return g.construction(from, at)
	case n < 19:
		return "ASK " + from + g.group(at).text
	default:
		return "DESCRIBE " + oneOf(g, "?a ", "?b :n0 ", "* ") + from + g.group(at).text
	}
}

func (g *generator) construction(from string, at place) string {
	body := g.group(at)
	template := fmt.Sprintf("%s :p %s . %s :v %s . :n0 :q %s", g.resourceIn(body.vars), g.resourceIn(body.vars), g.resourceIn(body.vars), g.number(body.vars, 0), g.variable(body.vars))
	if g.percent(40) {
		template += " . [] a :C ; :u " + g.variable(body.vars)
	}
	return "CONSTRUCT { " + template + " } " + from + body.text + g.modifiers(body.vars, body.vars, at)
}

func (g *generator) selection(from string, at place) fragment {
	body := g.group(at)
	head, tail, vars, visible := "*", "", body.vars, body.vars
	switch n := g.IntN(10); {
	case n < 3:
		head, tail, vars = g.grouping(body.vars, at)
		visible = vars
	case n < 8 && len(vars) > 0:
		vars = someOf(g, 3, vars)
		if head = strings.Join(vars, " "); g.percent(25) {
			name := g.newVar()
			head, vars = head+" ("+g.value(body.vars, at)+" AS "+name+")", append(vars, name)
		}
	}
	if g.percent(25) {
		head = "DISTINCT " + head
	}
	return fragment{"SELECT " + head + " " + from + body.text + tail + g.modifiers(visible, vars, at), vars}
}

func (g *generator) grouping(in []string, at place) (head, tail string, vars []string) {
	if len(in) > 0 && g.percent(65) {
		vars = someOf(g, 2, in)
		if tail = " GROUP BY " + strings.Join(vars, " "); g.percent(20) {
			vars = append(vars, g.newVar())
			tail += " (" + g.value(in, at) + " AS " + vars[len(vars)-1] + ")"
		}
		vars = someOf(g, 3, vars)
	}
	head = strings.Join(vars, " ")
	for range 1 + g.IntN(2) {
		name := g.target(slices.Concat(in, vars))
		head, vars = head+" ("+g.aggregate(in)+" AS "+name+")", append(vars, name)
	}
	if g.percent(20) {
		tail += " HAVING (" + g.aggregate(in) + oneOf(g, " >= 1)", " != 2)", " != 0)")
	}
	return head, tail, vars
}

func (g *generator) aggregate(vars []string) string {
	forms := []string{"COUNT(%s)", "SUM(%s)", "AVG(%s)", "MIN(%s)", "MAX(%s)"}
	if !g.portable {
		forms = append(forms, "SAMPLE(%s)", "GROUP_CONCAT(%s; SEPARATOR='|')", "STDDEV(%s)", "VARIANCE(%s)", "MEDIAN(%s)", "PERCENTILE(%s, 0.25)")
	}
	distinct := oneOf(g, "", "", "DISTINCT ")
	if g.percent(20) {
		return "COUNT(" + distinct + "*)"
	}
	return fmt.Sprintf(oneOf(g, forms...), distinct+oneOf(g, g.number(vars, 1), g.number(vars, 0), g.variable(vars)))
}

func (g *generator) modifiers(visible, projected []string, at place) string {
	text := ""
	if g.percent(30) {
		for range 1 + g.IntN(2) {
			text += oneOf(g, " ASC(", " DESC(") + oneOf(g, g.variable(visible), g.variable(visible), g.value(visible, at)) + ")"
		}
	}
	slice := ""
	if g.percent(25) {
		slice = oneOf(g, " LIMIT 1", " LIMIT 2", " LIMIT 3", " LIMIT 5", " OFFSET 1", " LIMIT 2 OFFSET 1")
	}
	if g.portable && slice != "" {
		text += " " + strings.Join(projected, " ")
	}
	if strings.TrimSpace(text) != "" {
		text = " ORDER BY" + text
	}
	return text + slice
}

// target returns a variable that is not in scope, and may well be bound somewhere else.
func (g *generator) target(vars []string) string {
	if name := oneOf(g, "?x", "?y", "?z", "?b"); !slices.Contains(vars, name) && g.percent(50) {
		return name
	}
	return g.newVar()
}

func (g *generator) group(at place, outer ...string) fragment {
	var f fragment
	for i := range oneOf(g, 1, 1, 1, 2, 2, 3) {
		part := g.operand(at)
		if i > 0 && g.percent(65) || g.percent(2) {
			part = g.operation(at, f.vars, outer)
		}
		f.text, f.vars = f.text+" "+part.text, plan.With(f.vars, part.vars...)
	}
	return fragment{"{" + f.text + " }", f.vars}
}

// operation returns something that applies to what stands before it in a group.
func (g *generator) operation(at place, vars, outer []string) fragment {
	visible := slices.Concat(vars, outer)
	switch n := g.IntN(10); {
	case n < 3 && at.depth > 0:
		f := g.group(at.deeper(), visible...)
		return fragment{"OPTIONAL " + f.text, f.vars}
	case n < 4 && at.depth > 0:
		return fragment{text: "MINUS " + g.group(at.deeper(), visible...).text}
	case n < 6 && at.depth > 0:
		return fragment{text: "FILTER " + g.exists(visible, at)}
	case n%2 == 0:
		name := g.target(vars)
		return fragment{"BIND (" + g.value(visible, at) + " AS " + name + ")", []string{name}}
	default:
		return fragment{text: "FILTER (" + g.condition(visible, at, 2) + ")"}
	}
}

func (g *generator) operand(at place) fragment {
	switch n := g.IntN(20); {
	case !at.window && g.percent(80) || g.percent(3) && !g.portable:
		name := fmt.Sprint(":w", g.IntN(g.windows))
		if !g.portable && g.percent(10) {
			name = "?w"
		}
		return wrap("WINDOW", name, g.group(place{depth: at.depth - g.IntN(2), window: true}))
	case n == 0:
		return g.values()
	case n == 1:
		from, to := g.node(), g.node()
		return fragment{from + " " + g.path(2) + " " + to + " .", variables(from, to)}
	case n < 12 || at.depth <= 0:
		return g.basic()
	case n < 14:
		left, right := g.group(at.deeper()), g.group(at.deeper())
		return fragment{left.text + " UNION " + right.text, plan.With(left.vars, right.vars...)}
	case n < 16:
		f := g.selection("", at.deeper())
		return fragment{"{ " + f.text + " }", f.vars}
	case n < 19 && (!g.portable || at.window && !at.graph):
		name := oneOf(g, "?g", "?g", "?g", "?h")
		if !g.portable && g.percent(15) {
			name = oneOf(g, ":n0", ":e2", "?a")
		}
		return wrap("GRAPH", name, g.group(place{at.depth - 1, at.window, true}))
	default:
		return g.group(at.deeper())
	}
}

func wrap(keyword, name string, f fragment) fragment {
	return fragment{keyword + " " + name + " " + f.text, plan.With(variables(name), f.vars...)}
}

func variables(words ...string) []string {
	return plan.With(nil, slices.DeleteFunc(words, func(word string) bool { return word[0] != '?' })...)
}

func (g *generator) node() string {
	if g.percent(10) {
		return oneOf(g, ":n0", ":n1")
	}
	return oneOf(g, resourceVars...)
}

// basic returns triple patterns, which often have one subject.
func (g *generator) basic() fragment {
	var words []string
	subject := g.node()
	for range oneOf(g, 1, 1, 1, 1, 2, 2, 3) {
		if g.percent(25) {
			subject = g.node()
		}
		switch n := g.IntN(40); {
		case n < 17:
			words = append(words, subject, oneOf(g, ":p", ":q"), oneOf(g, "?b", "?c", "?d", "?e", g.node()))
		case n < 33:
			words = append(words, subject, oneOf(g, ":u", ":v"), oneOf(g, numberVars...))
		case n < 37:
			words = append(words, subject, "?p", oneOf(g, "?b", "?y", "?o"))
		case n < 39:
			words = append(words, oneOf(g, []string{subject, "a", ":C"}, []string{subject, ":v", "1"}, []string{subject, ":p", "[]"})...)
		default:
			words = append(words, "?g", "prov:generatedAtTime", "?t")
		}
		words = append(words, ".")
	}
	return fragment{strings.Join(words, " "), variables(words...)}
}

func (g *generator) path(depth int) string {
	if depth == 0 {
		return oneOf(g, ":p", ":p", ":q", ":q", "^:p", "!:p", "!(:u|^:q)")
	}
	form := oneOf(g, "(%s/%s)", "(%s|%s)", "(%s)*", "(%s)+", "(%s)?", "^(%s)")
	for strings.Contains(form, "%s") {
		form = strings.Replace(form, "%s", g.path(g.IntN(depth)), 1)
	}
	return form
}

func (g *generator) values() fragment {
	vars := someOf(g, 2, []string{"?a", "?b", "?x"})
	text := "VALUES (" + strings.Join(vars, " ") + ") {"
	for range oneOf(g, 0, 1, 2, 2, 3, 3, 3, 4) {
		text += " ("
		for _, name := range vars {
			if isNumber(name) {
				text += oneOf(g, " 0", " 1", " 2", " UNDEF")
			} else {
				text += oneOf(g, " :n0", " :n1", " :n2", " :absent", " UNDEF")
			}
		}
		text += " )"
	}
	return fragment{text + " }", vars}
}
