package sparql

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
	"github.com/rdfstream/rsp/window"
)

const windowForms = "write it as in [RANGE PT10S STEP PT5S], [ELEMENTS 100], [NOW] or [ALL]"

// windowSpec reads the brackets of a window into w.
func (p *parser) windowSpec(w *Window) {
	if !p.at("[") {
		panic(p.unexpected("the window's extent in [ ] after the stream", windowForms))
	}
	p.enter("[", "")
	from, pos := p.at("FROM"), p.tok.pos
	p.unit = diag.Pos{}
	w.Spec = p.extent()
	options := p.windowOptions(w)
	w.Unit = p.unit
	if w.Spec.Step == 0 {
		if from {
			panic(refuse(pos, "a window with FROM needs a STEP", "say how often it is evaluated, as in STEP PT10S"))
		}
		for _, option := range options {
			if option.value == "OFFSET" || option.value == "CLOSED" || option.value == "REPORT" {
				panic(refuse(option.pos, option.value+" applies only to a window that steps through time", "delete it, or use a window such as [RANGE PT10S STEP PT5S]"))
			}
		}
	}
	p.leave()
}

func (p *parser) extent() window.Spec {
	ranged := p.accept("RANGE")
	switch {
	case p.accept("TRIPLES"):
		return window.Spec{Kind: window.Triples, Count: p.count()}
	case ranged && p.is("BGP", "GRAPHS", "ELEMENTS"):
		panic(refuse(p.tok.pos, "RANGE "+p.tok.value+" is not a kind of window", "count elements with [ELEMENTS n], or triples with [RANGE TRIPLES n]"))
	case ranged:
		return window.Spec{Kind: window.Range, Range: p.positiveDuration("RANGE")}
	case p.accept("NOW"):
		return window.Spec{Kind: window.Now}
	case p.accept("ALL"):
		return window.Spec{Kind: window.All}
	case p.accept("TIMESTAMPS"):
		return window.Spec{Kind: window.Timestamps, Count: p.count()}
	case p.accept("ELEMENTS"):
		return window.Spec{Kind: window.Elements, Count: p.count()}
	case p.accept("FROM"):
		if p.tok.kind == tokString {
			return p.landmark()
		}
		return p.pastRange()
	default:
		panic(p.unexpected("RANGE, FROM, NOW, ELEMENTS, TIMESTAMPS or ALL", windowForms))
	}
}

const fromForms = `write [FROM NOW-PT2H TO NOW-PT1H STEP PT1H] or [FROM "2026-01-01T00:00:00Z" STEP PT1H]`

func (p *parser) pastRange() window.Spec {
	pos := p.tok.pos
	spec := window.Spec{Kind: window.Range, Range: p.beforeNow()}
	p.expect("TO", fromForms)
	if spec.Lag = p.beforeNow(); spec.Range <= spec.Lag {
		panic(refuse(pos, "the window does not begin before it ends", "put the earlier time first, as in FROM NOW-PT2H TO NOW-PT1H"))
	}
	return spec
}

// beforeNow reads NOW or NOW-duration.
func (p *parser) beforeNow() time.Duration {
	p.expect("NOW", fromForms)
	if strings.HasPrefix(p.tok.text, "+") {
		panic(refuse(p.tok.pos, "a window cannot reach into the future", "count back from the evaluation, as in NOW-PT1H"))
	}
	if !strings.HasPrefix(p.tok.text, "-") {
		return 0
	}
	p.skipBytes(1)
	return p.duration()
}

func (p *parser) landmark() window.Spec {
	pos := p.tok.pos
	literal := p.literal()
	start, err := time.Parse(time.RFC3339Nano, literal.Value())
	instant, beyond := timestamp.FromTime(start)
	datatype := strings.TrimPrefix(literal.Datatype(), term.XSD)
	switch {
	case err != nil || datatype != "string" && datatype != "dateTime" && datatype != "dateTimeStamp":
		panic(refuse(pos, diag.Quote(literal.Value())+" is not a date-time with a time zone", `write it as in "2026-01-01T00:00:00Z"`))
	case beyond != nil:
		panic(refuse(pos, diag.Quote(literal.Value())+" is past the limit of timestamps", "use a time from 1678 to 2261"))
	}
	if p.accept("TO") {
		if pos := p.tok.pos; p.beforeNow() != 0 {
			panic(refuse(pos, "a window from a fixed time ends at the evaluation", "write TO NOW, or leave TO out"))
		}
	}
	return window.Spec{Kind: window.Landmark, Start: instant}
}

// windowOptions reads options, in any order, and returns their keywords.
func (p *parser) windowOptions(w *Window) []token {
	var options []token
	for !p.at("]") {
		if !p.at("STEP", "SLIDE", "TUMBLING", "OFFSET", "CLOSED", "BY", "REPORT") {
			remedy := windowForms
			if p.is("FROM", "WHERE", "{") {
				remedy = p.closeFirst()
			}
			panic(p.unexpected(`STEP, OFFSET, CLOSED, BY, REPORT or "]"`, remedy))
		}
		option := p.next()
		if option.value == "SLIDE" || option.value == "TUMBLING" {
			option.value = "STEP"
		}
		if slices.ContainsFunc(options, func(t token) bool { return t.value == option.value }) {
			panic(refuse(option.pos, "the window's "+option.value+" is given twice", "keep one"))
		}
		options = append(options, option)
		p.windowOption(w, option)
	}
	return options
}

func (p *parser) windowOption(w *Window, option token) {
	switch option.value {
	case "STEP":
		p.step(&w.Spec, option)
	case "OFFSET":
		w.Spec.Offset = p.duration()
	case "BY":
		w.By = p.iri()
	case "REPORT":
		p.expect("EMPTY", "write REPORT EMPTY, the only such option")
		w.Spec.ReportEmpty = true
	case "CLOSED":
		w.Spec.Closed = window.Left
		if p.at("RIGHT") {
			w.Spec.Closed = window.Right
		}
		if !p.accept("LEFT", "RIGHT") {
			panic(p.unexpected("LEFT or RIGHT", "name the end at which the window includes its bound"))
		}
	}
}

func (p *parser) step(spec *window.Spec, keyword token) {
	name := strings.ToUpper(keyword.text)
	tumbling := name == "TUMBLING"
	switch {
	case spec.Kind == window.Range && tumbling:
		spec.Step = spec.Range - spec.Lag
	case spec.Kind == window.Elements && tumbling:
		spec.Stride = spec.Count
	case spec.Kind == window.Elements:
		spec.Stride = p.count()
	case spec.Kind == window.Range || spec.Kind == window.Landmark && !tumbling:
		spec.Step = p.positiveDuration(name)
	default:
		panic(refuse(keyword.pos, "this kind of window takes no "+name, "delete it, or use [RANGE r STEP s] or [ELEMENTS n STEP m]"))
	}
}

// written returns the whole of a duration or a count, which may be several tokens.
func (p *parser) written() string {
	return p.lexer.text[p.tok.offset:p.lexer.nameEnd(p.tok.offset)]
}

func (p *parser) count() int {
	const remedy = "give a whole number of 1 or more, with no unit"
	pos, text := p.tok.pos, p.written()
	if p.tok.kind == tokInteger && len(text) > len(p.tok.text) {
		panic(refuse(pos, diag.Quote(text)+" is not a count", remedy))
	}
	n := p.wholeNumber(remedy)
	switch {
	case n == 0:
		panic(refuse(pos, "a window cannot count to 0", remedy))
	case n > math.MaxInt32:
		panic(refuse(pos, fmt.Sprintf("the count is over the limit of %d", math.MaxInt32), "use a smaller one, or [ALL]"))
	}
	return int(n)
}

func (p *parser) duration() time.Duration {
	pos, text := p.tok.pos, p.written()
	if text == "" {
		panic(p.unexpected("a duration", durationForms+", with no quotes"))
	}
	d, err := parseDuration(text)
	if err != nil {
		panic(refuse(pos, err.Cause, err.Remedy))
	}
	bare := p.tok.text == text && p.tok.isNumber()
	if !bare && p.unit.Line == 0 {
		p.unit = pos
	}
	p.skipBytes(len(text))
	if bare && p.tok.kind == tokWord && unitWord.MatchString(p.tok.value) {
		panic(refuse(p.tok.pos, "a duration is one word, with a short unit", durationForms))
	}
	return d
}

var unitWord = regexp.MustCompile(`^(MS|[SMHD]|(MILLISECOND|SEC|SECOND|MIN|MINUTE|HOUR|DAY)S?)$`)

func (p *parser) positiveDuration(keyword string) time.Duration {
	pos := p.tok.pos
	d := p.duration()
	if d == 0 {
		panic(refuse(pos, keyword+" must be longer than zero", "give a duration such as PT10S; [NOW] holds a single instant"))
	}
	return d
}
