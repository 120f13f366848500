package cli

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/partialorder"
)

// elementFlags say how to find elements among statements.
type elementFlags struct {
	timestamp, element, zone, unit, untimed, order []string
}

func (f *elementFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&f.timestamp, "timestamp", nil, "time elements by `PREDICATE`, by a path p/q, or by arrival, and records by a ?key (default: prov:generatedAtTime, or the first element's only one)")
	flags.StringArrayVar(&f.element, "element", nil, "`UNIT` that makes one element: auto, or document for all of each message or file (default auto)")
	flags.StringArrayVar(&f.zone, "timezone", nil, "read times without a zone in `ZONE`, such as Europe/Copenhagen or +02:00 (default UTC)")
	flags.StringArrayVar(&f.unit, "time-unit", nil, "read integer timestamps as `UNIT`s since 1970: ns, us, ms, s, m or h (default ms)")
	flags.StringArrayVar(&f.untimed, "untimed", nil, "`ACTION` for what belongs to no element: error, skip, or static to add it to the static data (default error)")
	flags.StringArrayVar(&f.order, "order", nil, "bind `PREDICATE=ORDER`, where ORDER is chronological, bounds or unordered")
}

func isKey(timestamp string) bool { return strings.HasPrefix(timestamp, "?") }

var keyWord = regexp.MustCompile(`^\?[\pL\pM\pN_]+$`)

// timeKey returns the key, without its "?", by which --timestamp times an input of records. It is empty if there is none.
func (f *elementFlags) timeKey(s selector) (string, error) {
	values := s.all(f.timestamp)
	switch at := slices.IndexFunc(values, isKey); {
	case at < 0 || !s.records:
		return "", nil
	case len(values) > 1:
		return "", flagError("timestamp", values[at], callError("a record has one time", "name one key, and nothing else"))
	case !keyWord.MatchString(values[at]):
		return "", flagError("timestamp", values[at], callError("this is no variable", "write the key as the program would, such as ?road_id for road-id"))
	default:
		return values[at][1:], nil
	}
}

// options returns an input's options, with a track for each --timestamp, and whether untimed statements are static data.
func (f *elementFlags) options(s selector) (o framing.Options, static bool, err error) {
	for _, value := range s.all(f.timestamp) {
		track, err := setting.Track(value, s.prefixes)
		if err != nil {
			if s.records {
				err = callError("this input has records, which are timed by a key", "write TIMESTAMP BY ?key after its FROM, or give rsp run --timestamp '?key'")
			} else if isKey(value) {
				err = callError("a key times records, but this input has RDF", "name a predicate, or write NAME=?key to mean only an input of records")
			}
			return o, false, flagError("timestamp", value, err)
		}
		o.Tracks = append(o.Tracks, track)
	}
	var untimed, element string
	err = cmp.Or(
		set(s, "element", f.element, &element, setting.OneOf("auto", "document")),
		set(s, "timezone", f.zone, &o.Zone, setting.Zone),
		set(s, "time-unit", f.unit, &o.Unit, setting.Unit),
		set(s, "untimed", f.untimed, &untimed, setting.OneOf("error", "skip", "static")),
	)
	o.SkipUntimed, o.Whole = untimed == "skip", element == "document"
	return o, untimed == "static", err
}

func (f *elementFlags) orders(s selector) (*partialorder.Bindings, error) {
	var bindings partialorder.Bindings
	for _, value := range s.all(f.order) {
		at := strings.LastIndexByte(value, '=')
		if at < 0 {
			return nil, flagError("order", value, callError("no predicate is named", "write PREDICATE=ORDER"))
		}
		predicate, badPredicate := setting.IRI(value[:at], s.prefixes)
		named, badOrder := partialorder.Named(value[at+1:])
		err := errors.Join(badPredicate, badOrder)
		if err == nil {
			err = bindings.Bind(predicate, named)
		}
		if err != nil {
			return nil, flagError("order", value, err)
		}
	}
	return &bindings, nil
}

// lateFlags say what to do about elements that are out of order.
type lateFlags struct {
	lateness, slack, maxJump, onLate []string
}

func (f *lateFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&f.lateness, "lateness", nil, "sort elements that are up to `DURATION` behind the newest")
	flags.StringArrayVar(&f.slack, "slack", nil, "sort elements in a buffer of `N`")
	flags.StringArrayVar(&f.maxJump, "max-jump", nil, "treat an element more than `DURATION` ahead of the newest as late")
	flags.StringArrayVar(&f.onLate, "on-late", nil, "`ACTION` for a late element: error or drop (default error)")
}

func (f *lateFlags) policy(s selector) (policy order.Policy, drop bool, err error) {
	var action string
	err = cmp.Or(
		set(s, "lateness", f.lateness, &policy.Lateness, sparql.ParseDuration),
		set(s, "slack", f.slack, &policy.Slack, parseCount),
		set(s, "max-jump", f.maxJump, &policy.MaxJump, sparql.ParseDuration),
		set(s, "on-late", f.onLate, &action, setting.OneOf("error", "drop")),
	)
	return policy, action == "drop", err
}

func parseCount(value string) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 {
		return 0, callError("this is no count", "give a whole number, 0 or more")
	}
	return n, nil
}
