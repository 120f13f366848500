// Package setting reads the values that users give in flags and in the settings of streams. Its errors have no place.
package setting

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/term"
)

func refuse(cause, remedy string) error { return &diag.Error{Cause: cause, Remedy: remedy} }

// OneOf returns a parser of words, in any letter case.
func OneOf(words ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if value = strings.ToLower(value); !slices.Contains(words, value) {
			return "", refuse("no such choice", "use one of: "+strings.Join(words, ", "))
		}
		return value, nil
	}
}

// IRI reads one, or a name with one of the given or the well-known prefixes.
func IRI(value string, prefixes map[string]string) (string, error) {
	expanded := network.Expand(value, prefixes)
	if prefix, _, _ := strings.Cut(value, ":"); !iri.IsAbsolute(expanded) || expanded == value && !strings.Contains(value, "/") && prefix != "urn" && prefix != "tag" {
		return "", refuse("this is no IRI, and has no known prefix", "write the IRI in full as <…>, or use a prefix that the query declares")
	}
	return expanded, nil
}

// Base reads a base IRI.
func Base(value string) (string, error) {
	if !iri.IsAbsolute(value) {
		return "", refuse("a base must be an absolute IRI", "write one such as http://example.org/")
	}
	return value, nil
}

// pathStep matches the first step of a path: an IRI in brackets, a bare IRI, which takes all the rest, or a prefixed name.
var pathStep = regexp.MustCompile(`^(<[^>]*>|[a-zA-Z][\w+.-]*://.*|[^/]+)(/|$)`)

// Track reads a predicate, a path p/q, or "arrival".
func Track(value string, prefixes map[string]string) (framing.Track, error) {
	if strings.EqualFold(value, string(framing.Arrival)) {
		return framing.Track{framing.Arrival}, nil
	}
	var track framing.Track
	for len(track) == 0 || value != "" {
		step := pathStep.FindStringSubmatch(value)
		if step == nil {
			return nil, refuse("a step of the path is missing", "write a predicate, or several as p/q")
		}
		predicate, err := IRI(step[1], prefixes)
		if err != nil {
			return nil, err
		}
		track, value = append(track, term.Make(term.IRI, predicate)), value[len(step[0]):]
	}
	return track, nil
}

// Zone reads the name of a time zone, or an offset.
func Zone(value string) (*time.Location, error) {
	for _, layout := range []string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse(layout, value); err == nil {
			_, offset := t.Zone()
			return time.FixedZone(value, offset), nil
		}
	}
	zone, err := time.LoadLocation(value)
	if err != nil {
		return nil, refuse("no such time zone", "give a name such as Europe/Copenhagen, or an offset such as +02:00")
	}
	return zone, nil
}

// Unit reads what integer timestamps count.
func Unit(value string) (time.Duration, error) {
	unit, err := OneOf("ns", "us", "ms", "s", "m", "h")(value)
	if err != nil {
		return 0, err
	}
	return time.ParseDuration("1" + unit)
}

var sizePattern = regexp.MustCompile(`(?i)^(\d{1,6}) ?([kmgt])(i?b)?$`)

// Size reads a number of bytes above 0, such as 64M.
func Size(value string) (int64, error) {
	size := sizePattern.FindStringSubmatch(value)
	if size == nil || strings.Trim(size[1], "0") == "" {
		return 0, refuse("this is no size", "give a number above 0 and a unit, as in 512K, 64M or 2G")
	}
	n, _ := strconv.ParseInt(size[1], 10, 64) // it has a few digits
	return n << (10 * (1 + strings.Index("kmgt", strings.ToLower(size[2])))), nil
}
