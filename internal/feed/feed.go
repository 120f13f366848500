package feed

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

// Hooks are called on the goroutine of [Run]. Each may be nil.
type Hooks struct {
	Warn func(*diag.Error)
	// Rest is called after each batch, when all results so far have been emitted. Its error ends the run.
	Rest func() error
}

// patience is how long the slowest input may be silent before the other live
// ones are read ahead, so that a writer that serves several is never stuck.
const patience = 20 * time.Millisecond

// Run feeds all sources to their end. After bad data it returns the error, once
// every result that the data before it completes has been emitted. A goroutine
// that is waiting in a Read ends when that returns.
func Run(ctx context.Context, sources []*Source, hooks Hooks) error {
	var receivers sync.WaitGroup
	defer receivers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if hooks.Warn == nil {
		hooks.Warn = func(*diag.Error) {}
	}
	for _, s := range sources {
		s.start(ctx, hooks.Warn, &receivers)
	}
	var stalled *Source
	for {
		slowest := slowest(sources)
		if slowest == nil {
			return nil
		}
		if slowest.failure != nil {
			return slowest.failure
		}
		s, b, err := receive(ctx, sources, slowest, stalled == slowest)
		if err != nil {
			return err
		}
		if stalled = nil; s != slowest {
			stalled = slowest
		}
		if err = s.apply(b, sources); err == nil && hooks.Rest != nil {
			err = hooks.Rest()
		}
		if err == nil && b.ack != nil && s.failure == nil {
			err = b.ack()
		}
		if err != nil {
			return err
		}
	}
}

// slowest returns the source that has not ended with the lowest frontier.
func slowest(sources []*Source) *Source {
	var found *Source
	for _, s := range sources {
		if s.ended {
			continue
		}
		if found == nil || s.Input.Frontier() < found.Input.Frontier() || s.Input.Frontier() == found.Input.Frontier() && s.wait() < found.wait() {
			found = s
		}
	}
	return found
}

// wait ranks sources by how long it may take to hear from them.
func (s *Source) wait() int {
	switch {
	case s.failure != nil:
		return 0
	case !s.Live:
		return 1
	default:
		return 2
	}
}

func receive(ctx context.Context, sources []*Source, slowest *Source, stalled bool) (*Source, *batch, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if !stalled {
		var impatient <-chan time.Time
		if slowest.Live && len(sources) > 1 {
			impatient = time.After(patience)
		}
		select {
		case b := <-slowest.batches:
			return slowest, b, nil
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-impatient:
		}
	}
	return receiveLive(ctx, sources)
}

// receiveLive waits for any live source.
func receiveLive(ctx context.Context, sources []*Source) (*Source, *batch, error) {
	cases := []reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())}}
	live := []*Source{nil}
	for _, s := range sources {
		if s.failure != nil {
			return nil, nil, s.failure // a silent input may never catch up
		}
		if s.Live && !s.ended {
			cases, live = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(s.batches)}), append(live, s)
		}
	}
	chosen, value, _ := reflect.Select(cases)
	if chosen == 0 {
		return nil, nil, ctx.Err()
	}
	return live[chosen], value.Interface().(*batch), nil
}

// errFailed unwinds from a Push after the source's failure has been noted.
var errFailed = errors.New("the source has failed")

// maxSkipWarnings is how many pieces of malformed input get a warning each.
const maxSkipWarnings = 10

func (s *Source) noteSkipped(reason *diag.Error) {
	if s.Skipped++; s.Skipped <= maxSkipWarnings {
		warning := *reason
		warning.Cause = "skipped: " + warning.Cause
		s.warn(&warning)
	}
}

func (s *Source) apply(b *batch, sources []*Source) error {
	s.Counts, s.Bytes = b.counts, b.bytes
	s.remember(b.places)
	for _, warning := range b.warnings {
		s.warn(warning)
	}
	for _, m := range b.skipped {
		if s.noteSkipped(m.reason); s.Rejects != nil {
			if err := s.Rejects.Text(m.reason, m.text); err != nil {
				return err
			}
		}
	}
	if err := s.push(b); err != nil && !errors.Is(err, errFailed) {
		return err
	}
	select {
	case s.spent <- &batch{elements: b.elements, records: b.records}:
	default:
	}
	return s.beat(b, sources)
}

func (s *Source) push(b *batch) error {
	push := s.pushElements
	if s.Input.Records != nil {
		push = s.pushRecords
	}
	if err := push(b); err != nil {
		return err
	}
	if s.failure, s.ended = b.err, b.last && b.err == nil; s.ended {
		return s.Input.End()
	}
	return nil
}
