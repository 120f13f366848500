package expr

import (
	"math"
	"strconv"

	"github.com/rdfstream/rsp/internal/xsd"
)

const mathNamespace = "http://www.w3.org/2005/xpath-functions/math#"

// mathFunctions is by local name. Each takes any numbers and gives a double.
var mathFunctions = map[string]builtin{
	"pi":    mathConstant(math.Pi),
	"e":     mathConstant(math.E),
	"exp":   mathUnary(math.Exp),
	"exp10": mathUnary(exp10),
	"log":   mathUnary(math.Log),
	"log10": mathUnary(log10),
	"pow":   mathBinary(math.Pow),
	"sqrt":  mathUnary(math.Sqrt),
	"sin":   mathUnary(math.Sin),
	"cos":   mathUnary(math.Cos),
	"tan":   mathUnary(math.Tan),
	"asin":  mathUnary(math.Asin),
	"acos":  mathUnary(math.Acos),
	"atan":  mathUnary(math.Atan),
	"atan2": mathBinary(math.Atan2),
	"sinh":  mathUnary(math.Sinh),
	"cosh":  mathUnary(math.Cosh),
	"tanh":  mathUnary(math.Tanh),
}

func mathConstant(x float64) builtin {
	return pure(0, 0, func([]*Expr) *Expr { return ofConstant(xsd.Double(x)) })
}

func mathUnary(f func(float64) float64) builtin {
	return unary(func(x xsd.Value) xsd.Value {
		if !x.IsNumeric() {
			return xsd.Value{}
		}
		return xsd.Double(f(x.Float64()))
	})
}

func mathBinary(f func(x, y float64) float64) builtin {
	return binary(func(x, y xsd.Value) xsd.Value {
		if !x.IsNumeric() || !y.IsNumeric() {
			return xsd.Value{}
		}
		return xsd.Double(f(x.Float64(), y.Float64()))
	})
}

// exp10 is correctly rounded at whole numbers, which math.Pow and math.Pow10 are not.
func exp10(x float64) float64 {
	if x == math.Trunc(x) {
		if power, err := strconv.ParseFloat("1e"+strconv.FormatFloat(x, 'f', 0, 64), 64); err == nil {
			return power
		}
	}
	return math.Pow(10, x)
}

// log10 is exact at powers of ten, so that FLOOR of it counts digits.
func log10(x float64) float64 {
	log := math.Log10(x)
	if whole := math.Round(log); math.Abs(log-whole) < 1e-9 && exp10(whole) == x {
		return whole
	}
	return log
}
