package crew

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A Seat is for one worker at a time.
type Seat struct {
	name string
	// number is from 1, or 0 if the seat goes to whoever asks first.
	number int
}

// Seats is how many have numbers.
const Seats = 256

// Numbered returns a seat that only one worker asks for: of n workers, the one whose rank is the number modulo n.
func Numbered(number int) Seat { return Seat{strconv.Itoa(number % Seats), number%Seats + 1} }

// Named returns a seat that every worker with work for it asks for. The name has letters and digits.
func Named(name string) Seat { return Seat{name: name} }

const (
	group = "workers"
	// A seat's token is never acknowledged, and so comes again after each beat. The pin of a worker that has stopped asking for it lasts this long.
	pinLife = 3 * time.Second
)

// A seat is one for which this worker has work.
type seat struct {
	Seat
	crew   *Crew
	roused chan struct{}

	// The crew's mutex guards these. tenure is nil unless the worker has the seat. asked is when it asked for the latest token.
	users  int
	tenure *tenure
	asked  time.Time
	token  chan struct{} // closed and replaced at each
}

// A tenure is a time during which the worker has a seat.
type tenure struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	working sync.WaitGroup
}

// ErrMoved is the cause for which work ends when its seat goes to another worker.
var ErrMoved = errors.New("the work has moved to another worker")

// Work calls work whenever this worker has a seat, with a context that ends when it no longer does. If work returns
// before that, it is called again once JetStream has confirmed the seat anew. Work returns when ctx ends.
func (c *Crew) Work(ctx context.Context, at Seat, work func(context.Context)) {
	if c.js == nil {
		for ctx.Err() == nil {
			work(ctx)
		}
		return
	}
	s := c.enter(at)
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		s.users--
	}()
	for since := time.Now().Add(-pinLife / 2); ; since = time.Now() {
		t := s.await(ctx, since)
		if t == nil {
			return
		}
		within, cancel := context.WithCancelCause(ctx)
		stop := context.AfterFunc(t.ctx, func() { cancel(ErrMoved) })
		work(within)
		stop()
		cancel(nil)
		t.working.Done()
	}
}

func (c *Crew) enter(at Seat) *seat {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.seats[at]
	if s == nil {
		s = &seat{Seat: at, crew: c, roused: make(chan struct{}, 1), token: make(chan struct{})}
		c.seats[at] = s
		c.working.Go(s.occupy)
	}
	s.users++
	return s
}

func (s *seat) rouse() {
	select {
	case s.roused <- struct{}{}:
	default:
	}
}

// await joins a tenure, once there is a token that was asked for after a time. It returns nil if ctx ends first.
func (s *seat) await(ctx context.Context, since time.Time) *tenure {
	for ctx.Err() == nil {
		s.crew.mu.Lock()
		t, token := s.tenure, s.token
		if t != nil && s.asked.After(since) {
			t.working.Add(1)
			s.crew.mu.Unlock()
			return t
		}
		s.crew.mu.Unlock()
		select {
		case <-token:
		case <-ctx.Done():
		}
	}
	return nil
}

// wanted reports whether there is still work for the seat, and whether this worker is to ask for it.
func (s *seat) wanted() (used, mine bool) {
	c := s.crew
	c.mu.Lock()
	defer c.mu.Unlock()
	if used = s.users > 0 && c.life.Err() == nil; !used {
		delete(c.seats, s.Seat)
	}
	return used, used && (s.number == 0 || len(c.members) > 0 && c.members[(s.number-1)%len(c.members)] == c.ID)
}

// occupy asks for the seat's token for as long as there is work for it.
func (s *seat) occupy() {
	var consumer jetstream.Consumer
	var had time.Time
	for used, mine := s.wanted(); used; used, mine = s.wanted() {
		began := time.Now()
		switch {
		case !mine:
			s.vacate(time.Since(had) < pinLife/2)
			consumer, had = nil, time.Time{}
		case s.pull(&consumer, time.Since(had) > pinLife):
			had = time.Now()
			s.confirm(began)
			continue
		case s.number == 0 && time.Since(had) > pinLife: // one with a number has no rival, and sits out a break in JetStream
			s.vacate(false)
		}
		select {
		case <-s.roused:
		case <-s.crew.life.Done():
		case <-time.After(beat/2 - time.Since(began)):
		}
	}
	s.vacate(time.Since(had) < pinLife/2)
}

// pull reports whether the token came. If there is doubt of the consumer, it makes that first.
func (s *seat) pull(consumer *jetstream.Consumer, doubt bool) bool {
	c := s.crew
	ctx, cancel := context.WithTimeout(c.life, 2*time.Second)
	defer cancel()
	if *consumer == nil || doubt {
		found, err := c.stream.Consumer(ctx, s.name)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			found, err = c.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
				Durable: s.name, FilterSubject: tokenSubject, AckWait: beat, MemoryStorage: true, InactiveThreshold: time.Minute,
				PriorityGroups: []string{group}, PriorityPolicy: jetstream.PriorityPolicyPinned, PinnedTTL: pinLife,
			})
			*consumer = nil
		}
		if err != nil {
			c.log.Debug("a seat cannot be asked for", "seat", s.name, "error", err)
			return false
		} else if *consumer == nil { // or else the old one knows the pin
			*consumer = found
		}
	}
	pulling, cancel := context.WithTimeout(c.life, 2*beat+beat/2)
	defer cancel()
	token, err := (*consumer).Next(jetstream.FetchPriorityGroup(group), jetstream.FetchContext(pulling))
	return err == nil && token != nil
}

func (s *seat) confirm(asked time.Time) {
	s.crew.mu.Lock()
	defer s.crew.mu.Unlock()
	if s.tenure == nil {
		s.tenure = &tenure{}
		s.tenure.ctx, s.tenure.end = context.WithCancelCause(context.Background())
	}
	close(s.token)
	s.asked, s.token = asked, make(chan struct{})
}

// vacate ends the work, and then may free the pin, so that the next worker need not wait for it to run out.
func (s *seat) vacate(unpin bool) {
	s.crew.mu.Lock()
	t := s.tenure
	s.tenure = nil
	if s.crew.mu.Unlock(); t == nil {
		return
	}
	t.end(ErrMoved)
	if t.working.Wait(); unpin {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = s.crew.stream.UnpinConsumer(ctx, s.name, group) // or else it runs out
	}
}
