package timestamp

import (
	"errors"
	"strings"
	"sync"

	"github.com/rdfstream/rsp/internal/diag"
)

// ErrNotTime is wrapped by the error for a term that is no time at all, such as
// "hello" or an IRI with no OWL-Time description. The error for a malformed
// time does not wrap it.
var ErrNotTime = errors.New("not a time")

// notTimeError puts off its message until that is asked for, since most
// callers only test for ErrNotTime, once for each annotation of each element.
type notTimeError struct {
	value, reason, remedy string

	once    sync.Once
	message *diag.Error
}

func notTime(value, reason, remedy string) error {
	const kept = 256 // bytes, more than diag.Quote shows
	return &notTimeError{value: strings.Clone(value[:min(len(value), kept)]), reason: reason, remedy: remedy}
}

func (e *notTimeError) Error() string { return e.Unwrap().Error() }

func (e *notTimeError) Is(target error) bool { return target == ErrNotTime }

func (e *notTimeError) Unwrap() error {
	e.once.Do(func() {
		e.message = &diag.Error{Cause: diag.Quote(e.value) + " is not a time" + e.reason, Remedy: e.remedy}
	})
	return e.message
}

// malformed returns the error for a value that is meant as a time or a part of one.
func malformed(value, fault, remedy string) error {
	return &diag.Error{Cause: diag.Quote(value) + " " + fault, Remedy: remedy}
}
