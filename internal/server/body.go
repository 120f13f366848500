package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/service"
)

// An allowance is an amount that requests share.
type allowance struct {
	limit int64
	used  atomic.Int64
}

func (a *allowance) take(n int64) bool {
	if a.used.Add(n) > a.limit {
		a.give(n)
		return false
	}
	return true
}

func (a *allowance) give(n int64) { a.used.Add(-n) }

const (
	// requestCost is what a request counts for beside its body.
	requestCost = 32 << 10
	// patience is how long a client may leave the server waiting, to read or to write.
	patience = time.Minute
)

var errOverload = fail(http.StatusTooManyRequests, "the server has as many requests in hand as it may, and nothing was stored", "send it again shortly")

// A bodyLimit is the most bytes of one kind of body.
type bodyLimit struct {
	most         int64
	kind, remedy string
}

var (
	programLimit  = bodyLimit{service.MaxText, "a program", "split it into several, which may read one another"}
	settingsLimit = bodyLimit{intake.MaxSettings, "a stream's settings", "send data with POST, and only settings with PUT"}
	// A form may spell a byte as three.
	questionLimit = bodyLimit{4 * service.MaxText, "a request to /sparql", "put its data in /graphs"}
)

func (s *Server) dataLimit() bodyLimit {
	return bodyLimit{s.MaxBody, "data (--max-body)", "send it in smaller parts"}
}

// withBody passes on a request's body, which counts as pending until use returns.
func (s *Server) withBody(w http.ResponseWriter, r *http.Request, allowed bodyLimit, use func([]byte) error) error {
	most := allowed.most
	tooLarge := func() error {
		return fail(http.StatusRequestEntityTooLarge, "the body passes the limit of "+limit.ShowSize(most)+" for "+allowed.kind, allowed.remedy)
	}
	if r.ContentLength > most {
		return tooLarge()
	}
	held := requestCost + max(r.ContentLength, 0)
	if !s.pending.take(held) {
		return errOverload
	}
	defer func() { s.pending.give(held) }()
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(patience)) // without one, it can only wait
	from, err := decoded(r)
	for body := make([]byte, 0, max(r.ContentLength, 511)+1); err == nil; {
		var n int
		n, err = from.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch more := requestCost + int64(len(body)) - held; {
		case int64(len(body)) > most:
			return tooLarge()
		case more > 0 && !s.pending.take(more):
			return errOverload
		case more > 0:
			held += more
		}
		if errors.Is(err, io.EOF) {
			_ = control.SetReadDeadline(time.Time{})
			return use(body)
		}
		if body = slices.Grow(body, 1); n > 0 {
			_ = control.SetReadDeadline(time.Now().Add(patience))
		}
	}
	return unreadable(err)
}

func unreadable(err error) error {
	if _, ok := errors.AsType[*problem](err); ok {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fail(http.StatusRequestTimeout, "the body stopped coming, and nothing was stored", "send it again, whole")
	}
	return fail(http.StatusBadRequest, "the body cannot be read: "+err.Error(), "send it again, whole and as its Content-Encoding says")
}

func decoded(r *http.Request) (io.Reader, error) {
	switch encoding := r.Header.Get("Content-Encoding"); strings.ToLower(encoding) {
	case "", "identity":
		return r.Body, nil
	case "gzip", "x-gzip":
		return gzip.NewReader(r.Body)
	default:
		return nil, fail(http.StatusUnsupportedMediaType, "the server does not read the Content-Encoding "+diag.Quote(encoding), "use gzip, or none")
	}
}

// A patientWriter gives up on a client that takes nothing for too long.
type patientWriter struct{ http.ResponseWriter }

func (w patientWriter) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(patience)) // without one, it can only wait
	return w.ResponseWriter.Write(p)
}
