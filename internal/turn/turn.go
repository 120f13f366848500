// Package turn has locks for which one can stop waiting.
package turn

import (
	"context"
	"sync"
	"sync/atomic"
)

// A Lock is free when it is zero.
type Lock struct {
	once sync.Once
	held chan struct{}
}

func (l *Lock) slot() chan struct{} {
	l.once.Do(func() { l.held = make(chan struct{}, 1) })
	return l.held
}

// Take waits for the lock, unless ctx ends first.
func (l *Lock) Take(ctx context.Context) error {
	select {
	case l.slot() <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Try takes the lock if it is free, and reports whether it was.
func (l *Lock) Try() bool {
	select {
	case l.slot() <- struct{}{}:
		return true
	default:
		return false
	}
}

// Give frees the lock.
func (l *Lock) Give() { <-l.slot() }

// An Errand is work that one goroutine can do for all who are waiting to do the same.
type Errand struct {
	lock    Lock
	started atomic.Uint64
	done    uint64
}

// Do returns once work that began after the call has succeeded, or its own has failed.
func (e *Errand) Do(ctx context.Context, work func() error) error {
	before := e.started.Load()
	if err := e.lock.Take(ctx); err != nil {
		return err
	}
	defer e.lock.Give()
	if e.done > before {
		return nil
	}
	number := e.started.Add(1)
	err := work()
	if err == nil {
		e.done = number
	}
	return err
}

// Wait returns once any work that is under way has ended.
func (e *Errand) Wait(ctx context.Context) error {
	err := e.lock.Take(ctx)
	if err == nil {
		e.lock.Give()
	}
	return err
}
