package timestamp

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

const owlTime = term.OWLTime

// A node is a term with the statements that may describe it.
type node struct {
	term  rdf.Term
	about []rdf.Triple
}

// values yields the objects of n's statements with any of the named OWL-Time properties.
func (n node) values(properties ...string) iter.Seq[node] {
	return func(yield func(node) bool) {
		for i := range n.about {
			t := &n.about[i]
			name, ok := strings.CutPrefix(t.Predicate.Value(), owlTime)
			if ok && t.Subject == n.term && slices.Contains(properties, name) && !yield(node{t.Object, n.about}) {
				return
			}
		}
	}
}

func (n node) has(properties ...string) bool {
	for range n.values(properties...) {
		return true
	}
	return false
}

// value returns the object of a property that may have only one, or the zero Term.
func (n node) value(property string) (rdf.Term, error) {
	var found rdf.Term
	for v := range n.values(property) {
		if !found.IsZero() && v.term != found {
			return found, &diag.Error{
				Cause:  "time:" + property + " has two values, " + diag.Quote(found.Value()) + " and " + diag.Quote(v.term.Value()),
				Remedy: "keep one of them",
			}
		}
		found = v.term
	}
	return found, nil
}

// claimsTime reports whether n is presented as an instant or an interval, however badly.
func (n node) claimsTime() bool {
	for i := range n.about {
		t := &n.about[i]
		if t.Subject == n.term && t.Predicate.Value() == term.Type.Value() {
			switch t.Object.Value() {
			case owlTime + "Instant", owlTime + "Interval", owlTime + "ProperInterval", owlTime + "DateTimeInterval":
				return true
			}
		}
	}
	return n.has("hasEnd", "inDateTime", "inTimePosition", "inXSDgYear", "inXSDgYearMonth")
}

// name returns what messages call n.
func (n node) name() string {
	if n.term.Kind() == rdf.KindBlank {
		return "[ ]"
	}
	return n.term.Value()
}

var (
	positions = []string{"inXSDDateTimeStamp", "inXSDDateTime", "inXSDDate"}
	lengths   = []string{"hasXSDDuration", "hasDuration", "hasDurationDescription", "durationDescriptionDataType"}
)

const describeTime = "give an instant time:inXSDDateTimeStamp, and an interval time:hasBeginning with time:hasEnd or time:hasXSDDuration"

// described reads an OWL-Time instant or interval.
func (p Parser) described(n node) (Reading, error) {
	switch {
	case n.has(positions...):
		t, err := p.instant(n)
		var r Reading
		r.setInstant(t)
		return r, err
	case n.has("hasBeginning"):
		return p.interval(n)
	case n.claimsTime():
		return Reading{}, malformed(n.name(), "is an OWL-Time node with neither a date-time nor a beginning", describeTime)
	default:
		return Reading{}, notTime(n.name(), ", since no OWL-Time statement describes it", describeTime)
	}
}

// instant reads a literal, or a node's position. A date gives way to a date-time beside it.
func (p Parser) instant(n node) (point, error) {
	if n.term.Kind() == rdf.KindLiteral {
		return p.required(n)
	}
	properties := positions[:2]
	if !n.has(properties...) {
		properties = positions[2:]
	}
	t, found, err := agree(n.values(properties...), "positions", p.required)
	if err == nil && !found {
		err = malformed(n.name(), "bounds an interval but has no date-time", "give it time:inXSDDateTimeStamp")
	}
	return t, err
}

// required reads a literal in a place where only a time may stand.
func (p Parser) required(n node) (point, error) {
	if n.term.Kind() != rdf.KindLiteral {
		return point{}, malformed(n.name(), "is the position of an instant but not a literal", writeDateTime)
	}
	t, err := p.literal(n.term.Value(), n.term.Datatype())
	if errors.Is(err, ErrNotTime) {
		err = errors.Unwrap(err)
	}
	return t, err
}

// agree reads each of nodes, which must all give one instant, and returns the first.
func agree(nodes iter.Seq[node], what string, read func(node) (point, error)) (first point, found bool, err error) {
	for n := range nodes {
		t, err := read(n)
		switch {
		case err != nil:
			return point{}, false, err
		case !found:
			first, found = t, true
		case t.at != first.at:
			return point{}, false, &diag.Error{
				Cause:  "the time has two " + what + ", " + first.at.String() + " and " + t.at.String(),
				Remedy: "keep one of them",
			}
		}
	}
	return first, found, nil
}

func (p Parser) interval(n node) (Reading, error) {
	begin, _, err := agree(n.values("hasBeginning"), "beginnings", p.instant)
	if err != nil {
		return Reading{}, err
	}
	end, stated, err := agree(n.values("hasEnd"), "ends", p.instant)
	if err != nil {
		return Reading{}, err
	}
	implied, measured, err := agree(n.values(lengths...), "ends", func(length node) (point, error) { return p.end(begin, length) })
	if !stated {
		end = implied
	}
	switch {
	case err != nil:
		return Reading{}, err
	case !stated && !measured:
		return Reading{}, badInterval(begin, "has no end", "give it time:hasEnd or time:hasXSDDuration")
	case end.at < begin.at:
		return Reading{}, badInterval(begin, "ends before it begins, at "+end.at.String(), "swap its bounds, or check their time zones")
	case measured && implied.at != end.at:
		return Reading{}, badInterval(begin, "ends at "+end.at.String()+" but its duration ends at "+implied.at.String(), "keep one of them")
	}
	return Reading{
		Interval: Interval{begin.at, end.at},
		Zoned:    begin.spelling == asZoned && end.spelling == asZoned,
		Integer:  begin.spelling == asInteger && end.spelling == asInteger,
		Slip:     cmp.Or(begin.slip, end.slip, implied.slip),
	}, nil
}

func badInterval(begin point, fault, remedy string) error {
	return &diag.Error{Cause: "the interval from " + begin.at.String() + " " + fault, Remedy: remedy}
}

// end returns the point that lies a duration after begin.
func (p Parser) end(begin point, length node) (point, error) {
	d, err := length.duration()
	if err != nil {
		return point{}, err
	}
	t, slip := d.after(begin.at, p.zone(begin))
	end := begin
	end.slip = cmp.Or(d.slip, slip)
	end.at, err = FromTime(t)
	return end, err
}

// duration reads an xsd:duration, a time:Duration or a time:DurationDescription.
func (n node) duration() (duration, error) {
	switch {
	case n.term.Kind() == rdf.KindLiteral:
		return parseDuration(n.term.Value())
	case n.has("numericDuration"):
		return n.numericDuration()
	}
	var d duration
	found := false
	for _, u := range units {
		if !n.has(u.property) {
			continue
		}
		found = true
		if err := n.addAmount(&d, u.property, u); err != nil {
			return d, err
		}
	}
	if !found {
		return d, malformed(n.name(), "is a duration with no length", "give it time:numericDuration and time:unitType, or use time:hasXSDDuration")
	}
	return d, nil
}

func (n node) numericDuration() (duration, error) {
	var d duration
	unitType, err := n.value("unitType")
	if err != nil {
		return d, err
	}
	const remedy = "give it a time:unitType from time:unitSecond to time:unitYear"
	if unitType.IsZero() {
		return d, malformed(n.name(), "is a duration with no unit", remedy)
	}
	i := slices.IndexFunc(units, func(u unit) bool { return unitType.Value() == owlTime+u.individual })
	if i < 0 {
		return d, malformed(unitType.Value(), "is not a known unit for a duration", remedy)
	}
	err = n.addAmount(&d, "numericDuration", units[i])
	return d, err
}

func (n node) addAmount(d *duration, property string, u unit) error {
	amount, err := n.value(property)
	if err != nil {
		return err
	}
	return d.add(amount.Value(), u)
}
