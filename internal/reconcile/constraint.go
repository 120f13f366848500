package reconcile

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/timestamp"
)

// A Constraint is a request: which elements, and how to sum them up.
type Constraint struct {
	// By is the attribute: [ByTime], [ByName] or a predicate's IRI.
	By string
	// lo and hi bound an attribute other than the time, which from and until bound.
	// A lower bound is in the range, and an upper one is not. An empty key or an infinity is open.
	lo, hi      key
	from, until timestamp.Instant
	// scope says whether it is about the elements that have the attribute, those that do not, or both.
	scope    scope
	function Function
	// instants, if there are any, are the only times wanted, in order. The elements at them come with their content.
	instants []timestamp.Instant
}

type scope uint8

const (
	both scope = iota
	present
	absent
)

var scopeNames = []string{both: "", present: "true", absent: "false"}

func unbounded(by string, f Function) Constraint {
	return Constraint{By: by, from: timestamp.Min, until: timestamp.Max, function: f}
}

// Unbounded reports whether it is about all of a stream, as the first request of a descent is.
func (c *Constraint) Unbounded() bool {
	return c.lo == "" && c.hi == "" && c.scope == both && c.from == timestamp.Min && c.until == timestamp.Max
}

// Lists reports whether it asks for elements, and not for buckets.
func (c *Constraint) Lists() bool { return c.function.kind == elements }

// Touches reports whether it may be about an element whose time lies between two, or at either.
func (c *Constraint) Touches(first, last timestamp.Instant) bool {
	if c.instants != nil {
		at, _ := slices.BinarySearch(c.instants, first)
		return at < len(c.instants) && c.instants[at] <= last
	}
	return c.from <= last && first < c.until
}

// Values returns it as the parameters of a URL.
func (c *Constraint) Values() url.Values {
	v, from, until := url.Values{"by": {c.By}, "func": {c.function.String()}}, "from", "until"
	if c.By == ByTime {
		from, until = "lo", "hi"
	}
	put := func(name, value string, given bool) {
		if given {
			v.Set(name, value)
		}
	}
	put("lo", c.lo.String(), c.lo != "")
	put("hi", c.hi.String(), c.hi != "")
	put("type", typeNames[integers], c.lo.valueType() == integers && c.function.kind != divisor)
	put("has", scopeNames[c.scope], c.scope != both && c.lo == "")
	put(from, c.from.String(), c.from != timestamp.Min)
	put(until, c.until.String(), c.until != timestamp.Max)
	var instants []string
	for _, t := range c.instants {
		instants = append(instants, t.String())
	}
	put("at", strings.Join(instants, ","), instants != nil)
	return v
}

// String describes it for a trace.
func (c *Constraint) String() string {
	text, v := c.function.String(), c.Values()
	for _, name := range []string{"has", "lo", "hi", "from", "until"} {
		if value := v.Get(name); v.Has(name) && (name == "lo" || name == "hi") && c.lo.valueType() == texts {
			text += " " + name + "=" + diag.Quote(value)
		} else if v.Has(name) {
			text += " " + name + "=" + value
		}
	}
	return text
}

// CheckAttribute returns an error unless a text names one.
func CheckAttribute(by string) error {
	if by != ByTime && by != ByName && !iri.IsAbsolute(by) {
		return &diag.Error{Cause: diag.Quote(by) + " is no attribute", Remedy: "use time, name or the IRI of a predicate"}
	}
	return nil
}

// ParseConstraint is the inverse of [Constraint.Values]. What is left out is open; the default function is Year by time, and All otherwise.
func ParseConstraint(v url.Values) (c Constraint, err error) {
	c = unbounded(cmp.Or(v.Get("by"), ByTime), Function{})
	if c.By == ByTime {
		c.function = byYear
	}
	if err = CheckAttribute(c.By); err == nil && v.Has("func") {
		c.function, err = parseFunction(v.Get("func"))
	}
	if err != nil {
		return c, err
	}
	if err := cmp.Or(c.parseTimes(v), c.parseBounds(v)); err != nil {
		return c, err
	}
	if takes := c.function.takes(); c.By == ByTime && takes != 0 && takes != times {
		return c, misfit(c.function, c.By, times)
	}
	return c, nil
}

func misfit(f Function, by string, has valueType) error {
	if by != ByTime && by != ByName {
		by = "<" + by + ">"
	}
	return &diag.Error{
		Cause:  f.String() + " is for " + typeNames[f.takes()] + "s, but the values of " + by + " are " + typeNames[has] + "s",
		Remedy: "use Prefix for strings and IRIs, and Divisor for integers; time needs neither",
	}
}

func (c *Constraint) parseTimes(v url.Values) error {
	for name, bound := range map[string]*timestamp.Instant{"from": &c.from, "until": &c.until, "lo": &c.from, "hi": &c.until} {
		if !v.Has(name) || c.By != ByTime && len(name) == 2 {
			continue
		}
		t, err := parseTime(v.Get(name))
		if err != nil {
			return err
		}
		if bound == &c.from {
			c.from = max(c.from, t)
		} else {
			c.until = min(c.until, t)
		}
	}
	if !v.Has("at") {
		return nil
	}
	if c.By != ByTime || !c.Unbounded() {
		return &diag.Error{Cause: "at goes with no other bound or attribute", Remedy: "give it alone"}
	}
	for text := range strings.SplitSeq(v.Get("at"), ",") {
		t, err := parseTime(text)
		if err != nil {
			return err
		}
		c.instants, c.function = append(c.instants, t), listing
	}
	slices.Sort(c.instants)
	return nil
}

func (c *Constraint) parseBounds(v url.Values) (err error) {
	at, of := slices.Index(scopeNames, v.Get("has")), texts
	if v.Get("type") == typeNames[integers] || c.function.kind == divisor {
		of = integers
	}
	if at < 0 || v.Has("type") && v.Get("type") != typeNames[of] {
		return &diag.Error{Cause: "has or type has a value that does not fit", Remedy: "write has=true or has=false, and type=integer or type=string as the function needs"}
	}
	if c.By == ByTime && (v.Has("has") || v.Has("type")) {
		return &diag.Error{Cause: "every element has a time, so has and type say nothing of it", Remedy: "leave them out, or give by"}
	} else if c.By == ByTime {
		return nil
	}
	c.scope = scope(at)
	for name, bound := range map[string]*key{"lo": &c.lo, "hi": &c.hi} {
		if v.Has(name) && err == nil {
			*bound, err = of.parse(v.Get(name))
			c.scope = max(c.scope, present)
		}
	}
	return err
}
