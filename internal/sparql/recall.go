package sparql

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

// A Recall is a call of LAG, ROW_NUMBER or a model: a function of a row and
// those before it. Like an aggregate, it leaves a hidden variable in its place.
type Recall struct {
	Pos       diag.Pos
	Name, Var string
	Arg       Expr // nil for ROW_NUMBER
	// These are the constants after Arg, by their kind.
	Rows    int
	Numbers []float64
	Ahead   time.Duration
}

// A signature says in which box a function may stand, and how it is called.
type signature struct {
	box, form string
	// parameters has a letter for each: x is an expression, n a count of rows, a a weight, k an allowance and d a duration.
	parameters string
}

var eventTimeFunctions = map[string]signature{
	"WINDOW_START": {"WINDOW", "WINDOW_START()", ""},
	"WINDOW_END":   {"WINDOW", "WINDOW_END()", ""},
	"ROW_NUMBER":   {"COMPUTE", "ROW_NUMBER()", ""},
	"LAG":          {"COMPUTE", "LAG(?value) or LAG(?value, 2)", "xn"},
	"EWMA":         {"MODEL", "EWMA(?value, 0.3)", "xa"},
	"ZSCORE":       {"MODEL", "ZSCORE(?value, 20)", "xn"},
	"FORECAST":     {"MODEL", "FORECAST(?value, 20, PT5M)", "xnd"},
	"HOLT_WINTERS": {"MODEL", "HOLT_WINTERS(?value, 0.5, 0.1, 0.3, 24)", "xaaan"},
	"CUSUM":        {"MODEL", "CUSUM(?value, 20, 0.5)", "xnk"},
}

// recalling says whose functions may stand here, and collects their calls.
type recalling struct {
	box  string
	list *[]Recall
}

// allowRecalls is like allowAggregates, for the functions of a box.
func (p *parser) allowRecalls(box string, list *[]Recall) func() {
	outer := p.recalling
	p.recalling = recalling{box, list}
	return func() { p.recalling = outer }
}

// eventTimeCall reads a call of one of eventTimeFunctions.
func (p *parser) eventTimeCall(s signature) Expr {
	r, list := Recall{Pos: p.tok.pos, Name: p.tok.value, Rows: 1}, p.recalling.list
	if p.recalling.box != s.box || s.box != "MODEL" && p.aggregates == nil {
		panic(refuse(r.Pos, r.Name+" can stand only among the results of the box "+s.box+", and not inside an aggregate, LAG or a model",
			"name it in a "+s.box+" box of its own, and use its variable in a later one"))
	}
	defer p.allowAggregates(nil)()
	defer p.allowRecalls("", nil)()
	form := "write it as in " + s.form
	p.next()
	p.enter("(", form)
	for i, kind := range s.parameters {
		if i > 0 && r.Name == "LAG" && p.at(")") {
			break
		}
		if i > 0 {
			p.expect(",", form)
		}
		p.parameter(&r, kind, form)
	}
	if !p.at(")") {
		panic(p.unexpected(`")"`, form))
	}
	if p.leave(); list == nil {
		return call(r.Pos, r.Name)
	}
	r.Var = p.hidden(strings.ToLower(r.Name))
	*list = append(*list, r)
	return &Variable{At{r.Pos}, r.Var}
}

func (p *parser) parameter(r *Recall, kind rune, form string) {
	switch kind {
	case 'x':
		r.Arg = p.expression()
	case 'd':
		r.Ahead = p.duration()
	case 'a':
		r.Numbers = append(r.Numbers, p.numberUpTo(1, "a weight from 0 to 1", form))
	case 'k':
		r.Numbers = append(r.Numbers, p.numberUpTo(math.MaxFloat64, "an allowance of 0 or more", form))
	default:
		least := int64(2)
		if r.Name == "LAG" {
			least = 1
		}
		n, err := strconv.ParseInt(p.written(), 10, 32)
		if p.tok.kind != tokInteger || err != nil || n < least {
			panic(p.unexpected(fmt.Sprintf("a number of rows from %d to %d", least, math.MaxInt32), form))
		}
		r.Rows = int(n)
		p.next()
	}
}

func (p *parser) numberUpTo(most float64, wanted, form string) float64 {
	n := p.checkNumber(most, wanted, form)
	p.next()
	return n
}

// checkNumber returns the value of the current token, which must be a number from 0 to most.
func (p *parser) checkNumber(most float64, wanted, form string) float64 {
	n, err := strconv.ParseFloat(p.tok.text, 64)
	if !p.tok.isNumber() || err != nil || n < 0 || n > most {
		panic(p.unexpected(wanted, form))
	}
	return n
}
