package expr

import "github.com/rdfstream/rsp/internal/xsd"

// connective builds || if decisive is true, and && if it is false. One decisive
// operand settles the result, even if another is an error.
func connective(decisive bool) func(args []*Expr) *Expr {
	return func(args []*Expr) *Expr {
		return ofTest(func(c *Context) (bool, bool) {
			sound := true
			for _, arg := range args {
				holds, ok := arg.test(c)
				if ok && holds == decisive {
					return decisive, true
				}
				sound = sound && ok
			}
			return sound && !decisive, sound
		})
	}
}

func not(args []*Expr) *Expr {
	return ofTest(func(c *Context) (bool, bool) {
		holds, ok := args[0].test(c)
		return ok && !holds, ok
	})
}

// comparison is the operator that holds when relate gives one of the wanted relations.
func comparison(relate func(a, b xsd.Value) xsd.Relation, wanted xsd.Relation) builtin {
	return pure(2, 2, func(args []*Expr) *Expr {
		left, right := args[0], args[1]
		if column := left.column; column >= 0 && right.constant {
			limit := right.value(nil)
			return ofTest(func(c *Context) (holds, ok bool) {
				found := relate(c.Dict.Value(c.Row[column]), limit)
				return found&wanted != 0, found != xsd.Incomparable
			})
		}
		return ofTest(func(c *Context) (holds, ok bool) {
			found := relate(left.value(c), right.value(c))
			return found&wanted != 0, found != xsd.Incomparable
		})
	})
}

func signOrSum(sign func(xsd.Value) xsd.Value, sum func(a, b xsd.Value) xsd.Value) builtin {
	return pure(1, 2, func(args []*Expr) *Expr {
		if len(args) == 1 {
			return apply(sign, args[0])
		}
		return combine(sum, args[0], args[1])
	})
}

func in(args []*Expr) *Expr {
	return ofTest(func(c *Context) (holds, ok bool) {
		sought, sound := args[0].value(c), true
		for _, member := range args[1:] {
			found := xsd.Equate(sought, member.value(c))
			if found == xsd.Equal {
				return true, true
			}
			sound = sound && found != xsd.Incomparable
		}
		return false, sound
	})
}

func bound(args []*Expr) *Expr {
	if column := args[0].column; column >= 0 {
		return ofTest(func(c *Context) (holds, ok bool) { return c.Row[column] != 0, true })
	}
	return ofTest(func(c *Context) (holds, ok bool) { return !args[0].value(c).IsZero(), true })
}

func conditional(args []*Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value {
		switch holds, ok := args[0].test(c); {
		case !ok:
			return xsd.Value{}
		case holds:
			return args[1].value(c)
		default:
			return args[2].value(c)
		}
	})
}

func coalesce(args []*Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value {
		for _, arg := range args {
			if v := arg.value(c); !v.IsZero() {
				return v
			}
		}
		return xsd.Value{}
	})
}
