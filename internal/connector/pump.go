package connector

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// A link is one connection of a source.
type link interface {
	// drain puts what comes into the pump. It returns io.EOF at the source's end, and else why it broke off.
	drain(ctx context.Context) error
	close()
}

// A pump is a [Source] that is filled by one link after another, and makes them wait while a batch is full.
type pump struct {
	*target
	stop    context.CancelFunc
	stopped chan struct{}
	// filled and emptied each hold a token if the batch may have changed in that way.
	filled, emptied chan struct{}

	mu       sync.Mutex
	messages []Message
	acks     []func()
	place    cursor
	bytes    int
	end      error
}

func newPump(t *target) *pump {
	return &pump{target: t, stopped: make(chan struct{}), filled: make(chan struct{}, 1), emptied: make(chan struct{}, 1)}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// start makes the first link. The context that connect gets lasts until the pump is closed.
func (p *pump) start(opening context.Context, connect func(context.Context) (link, error)) (Source, error) {
	ctx, stop := context.WithCancel(context.WithoutCancel(opening))
	detach := context.AfterFunc(opening, stop)
	l, err := connect(ctx)
	if !detach() && err == nil {
		l.close()
		err = opening.Err()
	}
	if p.stop = stop; err != nil {
		stop()
		return nil, err
	}
	go func() {
		defer close(p.stopped)
		p.run(ctx, l, connect)
	}()
	return p, nil
}

// errAgain ends a link that is to be followed by another, as a matter of course.
var errAgain = errors.New("the server ended its answer")

func (p *pump) run(ctx context.Context, l link, connect func(context.Context) (link, error)) {
	for o := (outage{target: p.target}); ; {
		began := time.Now()
		err := l.drain(ctx)
		if isFinal(err) {
			p.finish(err)
			<-ctx.Done() // the last messages have yet to be acknowledged
		}
		if l.close(); time.Since(began) > time.Second { // a link that breaks at once has mended nothing
			o.delay = 0
		}
		for err != nil {
			if ctx.Err() != nil {
				return
			}
			if !errors.Is(err, errAgain) && sleep(ctx, o.failed(err)) != nil {
				return
			}
			if l, err = connect(ctx); isFinal(err) {
				p.finish(err)
				return
			}
		}
		delay := o.delay
		o.over()
		o.delay = delay
	}
}

func (p *pump) finish(err error) {
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		err = p.explain(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end = err
	signal(p.filled)
}

// put adds a message, with the place after it and what acknowledges it. Both may be left out.
func (p *pump) put(ctx context.Context, m Message, place cursor, ack func()) error {
	if ctx.Err() != nil { // none may follow one that was turned away
		return ctx.Err()
	}
	p.mu.Lock()
	for p.bytes >= batchBytes {
		p.mu.Unlock()
		select {
		case <-p.emptied:
		case <-ctx.Done():
			return ctx.Err()
		}
		p.mu.Lock()
	}
	defer p.mu.Unlock()
	if p.messages, p.place, p.bytes = append(p.messages, m), place, p.bytes+m.weight(); ack != nil {
		p.acks = append(p.acks, ack)
	}
	signal(p.filled)
	return nil
}

func (p *pump) Receive(ctx context.Context) (Batch, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		messages, acks, place, end := p.messages, p.acks, p.place, p.end
		p.messages, p.acks, p.bytes = nil, nil, 0
		p.mu.Unlock()
		if signal(p.emptied); len(messages) > 0 {
			return Batch{messages, place.encode(), func(context.Context) error {
				for _, ack := range acks {
					ack()
				}
				return nil
			}}, nil
		}
		if end != nil {
			return Batch{}, end
		}
		select {
		case <-p.filled:
		case <-ctx.Done():
		}
	}
	return Batch{}, ctx.Err()
}

func (p *pump) Close() error {
	p.stop()
	<-p.stopped
	return nil
}
