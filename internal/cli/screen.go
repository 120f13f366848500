package cli

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lines"
)

var errClosedPipe = errors.New("nobody reads standard output any more")

var stdoutLines = lines.To(os.Stdout)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// stdout is standard output.
var stdout = writerFunc(func(p []byte) (int, error) {
	n, err := stdoutLines.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
})

// A warner reports a warning.
type warner = func(*diag.Error)

// A screen is standard output and standard error, with a progress bar that makes way for both.
type screen struct {
	bar    *progressbar.ProgressBar // nil unless there is one to show
	shown  bool
	next   time.Time // when to draw the bar again
	shared bool      // standard output is a terminal too
	warned map[diag.Error]bool
}

const (
	barDelay   = 500 * time.Millisecond // a shorter run shows none
	barRefresh = 100 * time.Millisecond
)

func newScreen() *screen {
	return &screen{warned: map[diag.Error]bool{}, shared: isTerminal(os.Stdout)}
}

// expect starts a progress bar for so many bytes, if standard error is a terminal.
func (s *screen) expect(total int64) {
	if total > 0 && isTerminal(os.Stderr) {
		s.next = time.Now().Add(barDelay)
		s.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowBytes(true),
			progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish())
	}
}

// The bar is a courtesy, so failing to draw it fails nothing.

func (s *screen) progress(bytes int64) {
	if s.bar != nil && bytes < s.bar.GetMax64() && time.Now().After(s.next) {
		_ = s.bar.Set64(bytes)
		s.shown, s.next = true, time.Now().Add(barRefresh)
	}
}

func (s *screen) clear() {
	if s.shown {
		_ = s.bar.Clear()
		s.shown = false
	}
}

// Write writes to standard output.
func (s *screen) Write(p []byte) (int, error) {
	if s.shared {
		s.clear()
	}
	return stdout.Write(p)
}

// warn gives each warning once.
func (s *screen) warn(warning *diag.Error) {
	if !s.warned[*warning] {
		s.warned[*warning] = true
		s.clear()
		say(warningText(warning))
	}
}

func (s *screen) warnAll(warnings []*diag.Error) {
	for _, warning := range warnings {
		s.warn(warning)
	}
}
