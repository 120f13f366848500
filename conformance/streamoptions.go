package conformance

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
)

// settings are what options mean to this engine.
type settings struct {
	framing   framing.Options
	policy    order.Policy
	timestamp framing.Track

	element, untimed, onLate, onError, atEnd string
}

// setters has an entry for each option that a test may give. A malformed value
// is no [*diag.Error], so that it cannot pass for the query error that a test expects.
var setters = map[string]func(s *settings, value string) error{
	"timestamp": setTimestamp,
	"timezone":  setZone,
	"order":     setOrder,
	"time-unit": func(s *settings, v string) (err error) { s.framing.Unit, err = time.ParseDuration("1" + v); return err },
	"lateness":  func(s *settings, v string) error { return setDuration(&s.policy.Lateness, v) },
	"max-jump":  func(s *settings, v string) error { return setDuration(&s.policy.MaxJump, v) },
	"slack":     func(s *settings, v string) (err error) { s.policy.Slack, err = strconv.Atoi(v); return err },
	"element":   func(s *settings, v string) error { return choose(&s.element, v, "auto", "document") },
	"untimed":   func(s *settings, v string) error { return choose(&s.untimed, v, "error", "skip", "static") },
	"on-late":   func(s *settings, v string) error { return choose(&s.onLate, v, "error", "drop") },
	"on-error":  func(s *settings, v string) error { return choose(&s.onError, v, "error", "skip") },
	"at-end":    func(s *settings, v string) error { return choose(&s.atEnd, v, "flush", "stop") },
}

// settle applies an input's own options, and those general ones that it does not replace.
func settle(general, own []option) (*settings, error) {
	s := &settings{policy: order.Policy{Orders: &partialorder.Bindings{}}}
	inherited := slices.DeleteFunc(slices.Clone(general), func(g option) bool {
		return slices.ContainsFunc(own, func(o option) bool { return o.name == g.name })
	})
	for _, o := range append(inherited, own...) {
		if err := setters[o.name](s, o.value); err != nil {
			return nil, fmt.Errorf("option %s: %w", o.name, err)
		}
	}
	s.framing.Whole, s.framing.SkipUntimed = s.element == "document", s.untimed == "skip"
	return s, nil
}

func choose(target *string, value string, choices ...string) error {
	if *target = value; !slices.Contains(choices, value) {
		return fmt.Errorf("%q is none of %s", value, strings.Join(choices, ", "))
	}
	return nil
}

func setDuration(target *time.Duration, value string) (err error) {
	if *target, err = sparql.ParseDuration(value); err != nil {
		return fmt.Errorf("%q is not a duration", value)
	}
	return nil
}

var bracketed = regexp.MustCompile(`<([^>]*)>`)

func setTimestamp(s *settings, value string) error {
	if value == string(framing.Arrival) {
		s.timestamp = framing.Track{framing.Arrival}
		return nil
	}
	var track framing.Track
	for _, step := range bracketed.FindAllStringSubmatch(value, -1) {
		track = append(track, term.Make(term.IRI, step[1]))
	}
	if s.timestamp = track; track == nil {
		return fmt.Errorf(`%q is not a predicate, a list of them, or "arrival"`, value)
	}
	return nil
}

func setZone(s *settings, offset string) error {
	t, err := time.Parse("Z07:00", offset)
	_, seconds := t.Zone()
	s.framing.Zone = time.FixedZone(offset, seconds)
	return err
}

func setOrder(s *settings, value string) error {
	predicate, name, _ := strings.Cut(strings.TrimPrefix(value, "<"), ">=")
	named, err := partialorder.Named(name)
	if err != nil {
		return fmt.Errorf("%q is not an order", name)
	}
	return s.policy.Orders.Bind(predicate, named)
}
