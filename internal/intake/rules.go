// Package intake decides what enters a stream of the server: it reads the stream's settings,
// finds the elements or records in what is posted, and judges their times. It does no I/O.
package intake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/partialorder"
)

// Rules are a stream's settings, understood. They never change.
type Rules struct {
	// Text is the settings as JSON, in the form in which they are stored.
	Text string
	// Timestamps are each a path of IRIs in brackets, [Arrival], or the key of a record after "?".
	Timestamps []string
	// Policy has no MaxJump, which is judged once, on the way in.
	Policy                  order.Policy
	MaxJump, MaxFuture      time.Duration
	Idle                    time.Duration
	Zone                    *time.Location
	Unit                    time.Duration
	Retention               Retention
	DropLate, SkipMalformed bool
	// Partitions is zero if the stream has none.
	Partitions partition.Scheme

	format, base       string
	whole, skipUntimed bool
}

// Arrival is the timestamp that stands for when something came.
const Arrival = string(framing.Arrival)

// Retention says how old and how large a log may grow. 0 sets no limit.
type Retention struct {
	Age  time.Duration
	Size int64
}

// A value is a string or a number that a parser has accepted.
type value[T any, P interface{ parse(string) (T, error) }] struct {
	text   string
	parsed T
}

func (v *value[T, P]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == 'n':
		return err
	case kind != '"' && kind != '0':
		return &diag.Error{Cause: "this is the wrong kind of value", Remedy: "write a string"}
	}
	var parser P
	v.text = token.String()
	v.parsed, err = parser.parse(v.text)
	return err
}

func (v value[T, P]) MarshalJSONTo(e *jsontext.Encoder) error {
	if count, ok := any(v.parsed).(int); ok {
		return e.WriteToken(jsontext.Int(int64(count)))
	}
	return e.WriteToken(jsontext.String(v.text))
}

type (
	asDuration struct{}
	asSize     struct{}
	asZone     struct{}
	asUnit     struct{}
	asBase     struct{}
	asFormat   struct{}
	asOrder    struct{}
	asStamp    struct{}
	asDrop     struct{}
	asSkip     struct{}
	asElement  struct{}

	duration = value[time.Duration, asDuration]
)

func (asDuration) parse(text string) (time.Duration, error) { return sparql.ParseDuration(text) }
func (asSize) parse(text string) (int64, error)             { return setting.Size(text) }
func (asZone) parse(text string) (*time.Location, error)    { return setting.Zone(text) }
func (asUnit) parse(text string) (time.Duration, error)     { return setting.Unit(text) }
func (asBase) parse(text string) (string, error)            { return setting.Base(text) }
func (asDrop) parse(text string) (string, error)            { return setting.OneOf("error", "drop")(text) }
func (asSkip) parse(text string) (string, error)            { return setting.OneOf("error", "skip")(text) }
func (asElement) parse(text string) (string, error)         { return setting.OneOf("auto", "document")(text) }

func (asOrder) parse(text string) (partialorder.Order, error) {
	return partialorder.Named(strings.ToLower(text))
}

func (asFormat) parse(text string) (string, error) { return text, CheckFormat(text) }

// CheckFormat returns an error unless a name is that of a syntax, with no compression.
func CheckFormat(name string) error {
	if _, known := read.Named(name); !known || strings.Contains(name, ".") {
		return &diag.Error{Cause: "no such syntax", Remedy: "use trig, turtle, nquads, ntriples, jsonld or ndjsonld; for records jsonl, json, csv or tsv"}
	}
	return nil
}

func (asStamp) parse(text string) (string, error) {
	if len(text) > 1 && text[0] == '?' {
		return text, nil
	}
	track, err := setting.Track(text, nil)
	if err != nil {
		return "", &diag.Error{Cause: diag.Quote(text) + " is no IRI, and has no well-known prefix", Remedy: `write the predicate in full as <…>, the key of a record as ?key, or "arrival"`}
	}
	return trackName(track), nil
}

func trackName(track framing.Track) string {
	if track[0] == framing.Arrival {
		return Arrival
	}
	var steps []string
	for _, step := range track {
		steps = append(steps, "<"+step.Value()+">")
	}
	return strings.Join(steps, "/")
}

// stamps is one timestamp, or a list.
type stamps []value[string, asStamp]

func (s *stamps) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(d, (*[]value[string, asStamp])(s))
	}
	*s = make(stamps, 1)
	return (*s)[0].UnmarshalJSONFrom(d)
}

// settings is the body of PUT /streams/{name}.
type settings struct {
	Timestamp stamps                                        `json:"timestamp,omitzero"`
	Order     map[string]value[partialorder.Order, asOrder] `json:"order,omitzero"`
	Timezone  value[*time.Location, asZone]                 `json:"timezone,omitzero"`
	TimeUnit  value[time.Duration, asUnit]                  `json:"time_unit,omitzero"`
	Lateness  duration                                      `json:"lateness,omitzero"`
	MaxJump   duration                                      `json:"max_jump,omitzero"`
	MaxFuture duration                                      `json:"max_future,omitzero"`
	OnLate    value[string, asDrop]                         `json:"on_late,omitzero"`
	OnError   value[string, asSkip]                         `json:"on_error,omitzero"`
	Idle      duration                                      `json:"idle,omitzero"`
	Format    value[string, asFormat]                       `json:"format,omitzero"`
	Base      value[string, asBase]                         `json:"base,omitzero"`
	Element   value[string, asElement]                      `json:"element,omitzero"`
	Untimed   value[string, asSkip]                         `json:"untimed,omitzero"`
	Retention struct {
		Age  duration             `json:"age,omitzero"`
		Size value[int64, asSize] `json:"size,omitzero"`
	} `json:"retention,omitzero"`
	Partitions struct {
		Count value[int, asCount]  `json:"count,omitzero"`
		By    value[string, asKey] `json:"by,omitzero"`
	} `json:"partitions,omitzero"`
}

// Limits on settings, which every entry of the stream's log repeats.
const (
	MaxSettings = 16 << 10
	minIdle     = 10 * time.Millisecond
)

// ReadRules reads settings. None at all are the defaults. Errors have their place in file.
func ReadRules(file, text string) (*Rules, error) {
	var s settings
	if strings.TrimSpace(text) != "" {
		if err := setting.Decode(file, []byte(text), &s); err != nil {
			return nil, err
		}
	}
	normal, err := json.Marshal(&s, json.Deterministic(true))
	r := &Rules{
		Text: string(normal), Policy: order.Policy{Lateness: s.Lateness.parsed, Orders: &partialorder.Bindings{}},
		MaxJump: s.MaxJump.parsed, MaxFuture: s.MaxFuture.parsed, Idle: s.Idle.parsed, Zone: s.Timezone.parsed, Unit: s.TimeUnit.parsed,
		Retention: Retention{s.Retention.Age.parsed, s.Retention.Size.parsed}, DropLate: s.OnLate.parsed == "drop", SkipMalformed: s.OnError.parsed == "skip",
		format: s.Format.parsed, base: s.Base.parsed, whole: s.Element.parsed == "document", skipUntimed: s.Untimed.parsed == "skip",
	}
	if s.MaxFuture.text == "" {
		r.MaxFuture = time.Hour
	}
	for _, stamp := range s.Timestamp {
		if stamp.parsed != "" && !slices.Contains(r.Timestamps, stamp.parsed) {
			r.Timestamps = append(r.Timestamps, stamp.parsed)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Order)) {
		predicate, fault := setting.IRI(name, nil)
		if fault != nil {
			return nil, &diag.Error{File: file, Cause: `"order": ` + diag.Quote(name) + " is no IRI, and has no well-known prefix", Remedy: "write the predicate in full"}
		}
		err = cmp.Or(err, r.Policy.Orders.Bind(predicate, cmp.Or(s.Order[name].parsed, partialorder.Chronological)))
	}
	return r, cmp.Or(err, r.check(file), r.partition(file, partition.Scheme{Count: s.Partitions.Count.parsed, By: s.Partitions.By.parsed}))
}

func (r *Rules) check(file string) error {
	switch {
	case 0 < r.Idle && r.Idle < minIdle:
		return &diag.Error{File: file, Cause: `"idle" is below the limit of ` + minIdle.String(), Remedy: `give it a unit, as in "5s"; a bare number counts milliseconds`}
	case len(r.Timestamps) > 1 && slices.ContainsFunc(r.Timestamps, isKey):
		return &diag.Error{File: file, Cause: `"timestamp": a record has one time`, Remedy: "name one key, and nothing else"}
	default:
		return nil
	}
}

func isKey(timestamp string) bool { return strings.HasPrefix(timestamp, "?") }

// Timing returns the timestamps by which a stream is checked. It is empty until a setting or the first element gives one.
func (r *Rules) Timing(s *stored.Stream) []string {
	if len(r.Timestamps) == 0 && s.Followed != "" {
		return []string{s.Followed}
	}
	return r.Timestamps
}

// Arrives reports whether what is posted to a stream is timed by when it comes.
func (r *Rules) Arrives(s *stored.Stream) bool { return slices.Contains(r.Timing(s), Arrival) }

// Suit returns an error if the rules would time a stream otherwise than it has been.
func (r *Rules) Suit(s *stored.Stream) error {
	if timing := r.Timing(s); s.Followed != "" && timing[0] != s.Followed {
		return &diag.Error{
			Cause:  "the stream is already timed by " + s.Followed,
			Remedy: `keep that as the first "timestamp", or delete the stream and make it anew`,
		}
	}
	if reason := r.keyFits(s.Kind); reason != nil {
		return reason
	}
	return nil
}
