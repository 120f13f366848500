package network_test

import (
	"fmt"
	"slices"
)

// variable returns one that is in scope, or now and then one that may not be.
func (g *generator) variable(vars []string) string {
	if len(vars) == 0 || g.percent(6) {
		return oneOf(g, "?a", "?b", "?x", "?y", "?g")
	}
	return oneOf(g, vars...)
}

func (g *generator) resourceIn(vars []string) string {
	return g.variable(slices.DeleteFunc(slices.Clone(vars), isNumber))
}

func (g *generator) number(vars []string, depth int) string {
	numbers := slices.DeleteFunc(slices.Clone(vars), func(name string) bool { return !isNumber(name) })
	switch {
	case depth > 0 && g.percent(50):
		return "(" + g.number(vars, depth-1) + oneOf(g, " + ", " - ", " * ", " / ") + g.number(vars, 0) + ")"
	case len(numbers) == 0 || g.percent(15):
		return fmt.Sprint(g.IntN(4))
	default:
		return g.variable(numbers)
	}
}

func (g *generator) value(vars []string, at place) string {
	switch n := g.IntN(20); {
	case n < 8:
		return g.number(vars, 2)
	case n < 11:
		return g.variable(vars)
	case n < 13:
		return "COALESCE(" + g.variable(vars) + ", " + g.number(vars, 0) + ")"
	case n < 15:
		return "IF(" + g.condition(vars, at, 1) + ", " + g.number(vars, 1) + ", " + g.variable(vars) + ")"
	case n < 16:
		return "CONCAT(STR(" + g.resourceIn(vars) + "), 'x')"
	case n < 17:
		return oneOf(g, "NOW()", "(SECONDS(NOW()) + "+g.number(vars, 0)+")", ":n1")
	default:
		return "(" + g.condition(vars, at, 1) + ")"
	}
}

func (g *generator) condition(vars []string, at place, depth int) string {
	switch n := g.IntN(20); {
	case n < 4 && depth > 0:
		return "(" + g.condition(vars, at, depth-1) + oneOf(g, " && ", " || ") + g.condition(vars, at, depth-1) + ")"
	case n < 5 && depth > 0:
		return "!(" + g.condition(vars, at, depth-1) + ")"
	case n < 7 && at.depth > 0:
		return g.exists(vars, at)
	case n < 10:
		return oneOf(g, "BOUND(", "BOUND(", "BOUND(", "!BOUND(", "isIRI(") + g.variable(vars) + ")"
	case n < 13:
		return g.resourceIn(vars) + oneOf(g, " != ", " != ", " = ") + oneOf(g, ":n0", ":n1", g.resourceIn(vars))
	case n < 14:
		return oneOf(g, "sameTerm("+g.variable(vars)+", :n1)", g.variable(vars)+" NOT IN (1, :n0)", g.variable(vars)+" IN (0, 2, :n1, :n2)")
	case n < 15:
		return "SECONDS(NOW()) > " + g.number(vars, 0)
	default:
		return g.number(vars, 1) + oneOf(g, " < ", " <= ", " >= ", " >= ", " != ", " != ", " != ", " = ") + g.number(vars, 0)
	}
}

func (g *generator) exists(vars []string, at place) string {
	return oneOf(g, "EXISTS ", "NOT EXISTS ") + g.group(at.deeper(), vars...).text
}
