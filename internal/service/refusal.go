package service

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
)

// A Ground is the kind of reason for which a request is refused.
type Ground uint8

// The grounds.
const (
	Malformed Ground = iota
	OutOfPlace
	NotFound
	Conflict
	Expired
	TooLarge
	TooCostly
	Busy
	Unavailable
)

// A Refusal says why nothing was done. It has at least one reason.
type Refusal struct {
	Ground  Ground
	Reasons []*diag.Error
}

func (r *Refusal) Error() string { return r.Reasons[0].Error() }

func refuse(ground Ground, remedy, cause string, args ...any) error {
	return &Refusal{ground, []*diag.Error{{Cause: fmt.Sprintf(cause, args...), Remedy: remedy}}}
}

// refuseAs gives a ground to an error about what a user sent. Any other error stays as it is.
func refuseAs(ground Ground, err error) error {
	reason, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return err
	}
	if errors.Is(err, intake.ErrTooLarge) {
		ground = TooLarge
	}
	return &Refusal{ground, []*diag.Error{reason}}
}

var errStopping = refuse(Unavailable, "try again shortly", "the server is stopping, or cannot reach its storage")

// CheckName refuses what a query could not write between angle brackets.
func CheckName(name string) error {
	switch {
	case len(name) > maxName:
		return refuse(Malformed, "choose a shorter one", "the name passes the limit of %d bytes", maxName)
	case name == "" || name[0] == '.' || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, func(c rune) bool { return unicode.IsControl(c) || strings.ContainsRune(" <>\"{}|^`\\", c) }):
		return refuse(Malformed, "use a plain word or a percent-encoded IRI, without angle brackets", "%s is not a name", diag.Quote(name))
	default:
		return nil
	}
}

func noStream(name string) error {
	return refuse(NotFound, "see GET /streams for those there are", "there is no stream %s", diag.Quote(name))
}

func noQuery(name string) error {
	return refuse(NotFound, "see GET /queries for those there are", "there is no query %s", diag.Quote(name))
}
