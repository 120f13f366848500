package plan

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// An Unbound is a use of a variable at a place where nothing can have bound it.
type Unbound struct {
	Name string
	Pos  diag.Pos
	// Alias is set if a SELECT clause defines the variable, which happens later.
	Alias bool
	// Elsewhere is set if a pattern of the query binds it, out of this place's sight.
	Elsewhere bool
}

// Unbound returns the first such use of each variable.
func (q Query) Unbound() []Unbound {
	var found []Unbound
	var aliases, bound []string
	note := func(name string, pos diag.Pos, visible []string) {
		known := slices.ContainsFunc(found, func(u Unbound) bool { return u.Name == name })
		if !known && !sparql.Hidden(name) && !slices.Contains(visible, name) {
			found = append(found, Unbound{Name: name, Pos: pos})
		}
	}
	findUnbound(q.Body, nil, note)
	for _, t := range q.Template {
		for _, name := range varsOf(t.Subject, t.Predicate, t.Object) {
			note(name, t.Pos, q.Vars)
		}
	}
	walkOps(q.Body, func(op sparql.Op) {
		if extend, ok := op.(*sparql.Extend); ok {
			bound = append(bound, extend.Var)
		} else if len(sparql.Inputs(op)) == 0 {
			bound = append(bound, sparql.InScope(op)...)
		}
	})
	for op, ok := ModifiersOf(q.Body).In.(*sparql.Extend); ok; op, ok = op.In.(*sparql.Extend) {
		aliases = append(aliases, op.Var)
	}
	for i := range found {
		found[i].Alias, found[i].Elsewhere = slices.Contains(aliases, found[i].Name), slices.Contains(bound, found[i].Name)
	}
	return found
}

// findUnbound calls note for each use of a variable, with those visible there. EXISTS makes outer ones visible.
func findUnbound(op sparql.Op, outer []string, note func(name string, pos diag.Pos, visible []string)) {
	exprs := sparql.Expressions(op)
	project, _ := op.(*sparql.Project)
	visible := slices.Clip(outer)
	for _, in := range sparql.Inputs(op) {
		findUnbound(in, outer, note)
		if len(exprs) > 0 || project != nil {
			visible = append(visible, sparql.InScope(in)...)
		}
	}
	for _, e := range exprs {
		sparql.WalkExpr(e, func(e sparql.Expr) {
			switch e := e.(type) {
			case *sparql.Variable:
				note(e.Name, e.Pos, visible)
			case *sparql.Exists:
				findUnbound(e.Pattern, visible, note)
			}
		})
	}
	if project != nil {
		for i, pos := range project.VarPos {
			note(project.Vars[i], pos, visible)
		}
	}
	if group, ok := op.(*sparql.Group); ok {
		for _, name := range group.Keys {
			note(name, group.Pos, sparql.InScope(group.In))
		}
	}
}
