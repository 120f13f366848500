package server

import (
	"context"
	"net/http"
	"time"
)

// change does something that writes. A write goes on trying for as long as a cluster is out, but its client is told so
// and let go. It may yet take effect.
func change[T any](s *Server, r *http.Request, write func(context.Context) (T, error)) (none T, _ error) {
	if this, _ := s.service.Workers(); this == "" {
		return write(r.Context())
	}
	var outcome T
	ended := make(chan error, 1)
	go func() {
		var err error
		outcome, err = write(r.Context())
		ended <- err
	}()
	for ticks := time.Tick(time.Second); ; {
		select {
		case err := <-ended:
			return outcome, err
		case <-ticks:
			if s.service.Out() {
				return none, errUnavailable
			}
		}
	}
}

// remove answers a request to delete what has a name.
func (s *Server) remove(w http.ResponseWriter, r *http.Request, what func(context.Context, string) error) error {
	name := r.PathValue("name")
	_, err := change(s, r, func(ctx context.Context) (any, error) { return nil, what(ctx, name) })
	return done(w, err)
}
