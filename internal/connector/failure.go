package connector

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

// refusal returns an error that trying again would not mend. All such are [*diag.Error]s.
func refusal(cause, remedy string) error { return &diag.Error{Cause: cause, Remedy: remedy} }

func tooLarge(size int, most int64) error {
	return refusal(fmt.Sprintf("a message of %d bytes does not fit in the limit of %d", size, most), "make the results or elements smaller")
}

func isFinal(err error) bool {
	_, refused := errors.AsType[*diag.Error](err)
	return refused || err == io.EOF //nolint:errorlint // a wrapped EOF is a broken connection
}

// A setback is an error with a remedy, which may yet pass.
type setback struct {
	cause, remedy string
	// wait is how long the other side asks to be left alone.
	wait time.Duration
}

func (s *setback) Error() string { return s.cause }

const credentialsRemedy = "check the credentials, and what they permit"

// explain returns an error as the user sees it.
func (t *target) explain(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the rest quotes the whole URL
	}
	cause, remedy := err.Error(), "check that the server runs at this address, and whether it wants TLS or credentials"
	if refused, ok := errors.AsType[*diag.Error](err); ok {
		cause, remedy = refused.Cause, refused.Remedy
	} else if s, ok := errors.AsType[*setback](err); ok {
		remedy = s.remedy
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		remedy = "check the host's name, or give its authority's certificate as ca_file"
	} else if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		cause, remedy = "cannot connect: "+strings.TrimPrefix(op.Err.Error(), "connect: "), "check the host and port, and that the server runs"
	} else if errors.Is(err, context.DeadlineExceeded) {
		cause = "the server does not answer"
	} else if errors.Is(err, io.EOF) {
		cause = "the server closed the connection"
	}
	return &diag.Error{File: t.name, Cause: t.scrub(cause), Remedy: remedy}
}

func (t *target) report(level slog.Level, format string, args ...any) {
	t.log.Log(context.Background(), level, t.scrub(fmt.Sprintf(format, args...)), "endpoint", t.name)
}

// fits reports whether a message is within the limit, and says so if it is not.
func (t *target) fits(size int, place string) bool {
	if size > limit.Record.Max {
		if place != "" {
			place = " (" + place + ")"
		}
		t.report(slog.LevelError, "left out a message%s that passes %v", place, limit.Record)
	}
	return size <= limit.Record.Max
}

// An outage spaces the attempts to get over a failure, and reports its start and its end.
type outage struct {
	*target
	delay time.Duration // 0 while all is well
	told  time.Time
}

const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = 5 * time.Second
)

// failed returns how long to wait before the next attempt.
func (o *outage) failed(err error) time.Duration {
	if o.trouble(o.explain(err)); time.Since(o.told) > time.Minute {
		reason, _ := errors.AsType[*diag.Error](o.explain(err))
		o.report(slog.LevelWarn, "%s; trying again", reason.Cause)
		o.told = time.Now()
	}
	o.delay = min(max(2*o.delay, firstDelay), longestDelay)
	wait := o.delay/2 + rand.N(o.delay/2)
	if s, ok := errors.AsType[*setback](err); ok {
		wait = max(wait, s.wait)
	}
	return wait
}

func (o *outage) over() {
	if !o.told.IsZero() {
		o.trouble(nil)
		o.report(slog.LevelInfo, "working again")
	}
	o.delay, o.told = 0, time.Time{}
}

// persist tries until it succeeds, is refused, or the context ends.
func (t *target) persist(ctx context.Context, try func() error) error {
	for o := (outage{target: t}); ; {
		switch err := try(); {
		case err == nil:
			o.over()
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case isFinal(err):
			return t.explain(err)
		default:
			if err := sleep(ctx, o.failed(err)); err != nil {
				return err
			}
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// broken marks an error as that of a connection, which even an end of file then is.
func broken(err error) error { return fmt.Errorf("%w", err) }
