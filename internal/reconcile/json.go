package reconcile

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// scheme numbers the way in which versions and digests are made. Sides that differ in it cannot be compared.
const scheme = 1

type answerJSON struct {
	Scheme int `json:"scheme"`
	Digest
	Type     string       `json:"type,omitempty"`
	Least    *string      `json:"least,omitzero"`
	Most     *string      `json:"most,omitzero"`
	Frontier string       `json:"frontier"`
	Retained string       `json:"retained"`
	Followed string       `json:"timestamp,omitempty"`
	Without  Digest       `json:"without,omitzero"`
	Buckets  []bucketJSON `json:"buckets,omitempty"`
	Elements []itemJSON   `json:"elements,omitempty"`
}

type bucketJSON struct {
	Lo string `json:"lo"`
	Digest
}

type itemJSON struct {
	Name      string  `json:"name,omitempty"`
	Predicate string  `json:"predicate"`
	Begin     string  `json:"begin,omitempty"`
	Time      string  `json:"time"`
	At        string  `json:"at,omitempty"`
	Unit      int64   `json:"unit,omitzero"`
	Version   Version `json:"version"`
	Loose     bool    `json:"loose,omitzero"`
	NQuads    string  `json:"nquads,omitempty"`
}

// MarshalJSON returns the answer as a server sends it.
func (a *Answer) MarshalJSON() ([]byte, error) {
	j := answerJSON{Scheme: scheme, Digest: a.whole, Type: typeNames[a.least.valueType()], Frontier: a.Frontier.String(), Retained: a.Retained.String()}
	if j.Followed = a.Followed.Value(); a.least != "" {
		j.Least, j.Most = new(a.least.String()), new(a.most.String())
	}
	if a.without.Count > 0 {
		j.Without = a.without
	}
	for _, b := range a.buckets {
		j.Buckets = append(j.Buckets, bucketJSON{b.lo.String(), b.Digest})
	}
	for _, item := range a.items {
		unlessEnd := func(t timestamp.Instant) string {
			if t == item.Time.End {
				return ""
			}
			return t.String()
		}
		var content strings.Builder
		if item.Element != nil {
			if err := write.NewNQuads(&content).WriteElement(&item.Element.Element); err != nil {
				return nil, err
			}
		}
		j.Elements = append(j.Elements, itemJSON{
			item.Name.Value(), item.Predicate.Value(), unlessEnd(item.Time.Begin), item.Time.End.String(), unlessEnd(item.At), int64(item.Unit), item.Version, item.Loose, content.String(),
		})
	}
	return json.Marshal(j)
}

var errNoAnswer = errors.New("it is not what a server of this version of rsp sends")

// readAnswer is the inverse of [Answer.MarshalJSON]. It checks that the parts add up, so that nothing else passes for an empty stream.
func readAnswer(text []byte, c Constraint) (*Answer, error) {
	var j answerJSON
	if json.Unmarshal(text, &j) != nil || j.Scheme != scheme {
		return nil, errNoAnswer
	}
	var failure error
	parse := func(of valueType, text string) key {
		k, err := of.parse(text)
		failure = cmp.Or(failure, err)
		return k
	}
	at := func(text string) timestamp.Instant { return parse(times, text).time() }
	a := &Answer{whole: j.Digest, without: j.Without, Frontier: at(j.Frontier), Retained: at(j.Retained)}
	if j.Followed != "" {
		a.Followed = term.Make(term.IRI, j.Followed)
	}
	if j.Without.Count == 0 {
		a.without = Sum{}.digest()
	}
	for of, name := range typeNames {
		if name == j.Type && j.Least != nil && j.Most != nil {
			a.least, a.most = parse(of, *j.Least), parse(of, *j.Most)
		}
	}
	count := int64(len(j.Elements))
	for _, b := range j.Buckets {
		a.buckets, count = append(a.buckets, bucket{parse(c.function.takes(), b.Lo), b.Digest}), count+b.Count
	}
	for _, e := range j.Elements {
		item := Item{Version: e.Version, At: at(cmp.Or(e.At, e.Time)), Unit: time.Duration(e.Unit), Loose: e.Loose}
		item.Predicate, item.Time = term.Make(term.IRI, e.Predicate), timestamp.Interval{Begin: at(cmp.Or(e.Begin, e.Time)), End: at(e.Time)}
		if e.Name != "" {
			item.Name = term.Make(term.IRI, e.Name)
		}
		if c.instants != nil {
			failure = cmp.Or(failure, item.readContent(e.NQuads))
		}
		a.items = append(a.items, item)
	}
	if kind := c.function.kind; kind == prefix || kind == divisor {
		count += a.without.Count
	}
	if failure != nil || count != a.whole.Count && c.function.kind != all {
		return nil, errNoAnswer
	}
	return a, nil
}

// readContent takes N-Quads in which the timestamp comes first. Labels mean the same in all that a server sends.
func (i *Item) readContent(text string) error {
	e := &framing.Element{Predicate: i.Predicate, Time: i.Time, Unit: i.Unit, Zoned: true}
	err := turtle.Read(strings.NewReader(text), turtle.NQuads, syntax.Document{Scope: "r"}, syntax.QuadFunc(func(q *syntax.Quad) error {
		part := &e.Graph
		if len(q.Graph) == 0 {
			part = &e.About
		}
		*part = append(*part, term.Triple{Subject: q.Subject.Key(), Predicate: q.Predicate.Key(), Object: q.Object.Key()})
		return nil
	}))
	if err != nil || len(e.About) == 0 {
		return errNoAnswer
	}
	e.Name, i.Element = e.About[0].Subject, e
	if e.Unit == 0 {
		undoServerZone(e)
	}
	return nil
}

// undoServerZone corrects a timestamp that the server has read in a zone of its own. If that is no literal, it clears Zoned instead.
func undoServerZone(e *framing.Element) {
	stamp := &e.About[0].Object
	var described []rdf.Triple
	if !stamp.IsLiteral() {
		for _, t := range slices.Concat(e.About, e.Graph) {
			described = append(described, t.Decode())
		}
	}
	if reading, err := (timestamp.Parser{}).Parse(stamp.Term(), described); err == nil && reading.Interval == e.Time {
		return
	}
	if e.Zoned = stamp.IsLiteral(); e.Zoned {
		*stamp = term.Make(term.DateTime, e.Time.End.String())
	}
}
