package service

import (
	"context"
	"time"

	"github.com/rdfstream/rsp/internal/crew"
)

// A Link is a connector as the service sees it. It is down until it is told otherwise.
type Link struct {
	service *Service
	// The service's mutex guards these. Unless the connector runs here, heard is when its worker last reported.
	status LinkStatus
	here   bool
	heard  time.Time
}

// A LinkStatus describes a connector. It has a Stream if it is a source, and else a Query.
type LinkStatus struct {
	Name, Stream, Query string
	// Worker is the one that runs it, if there are several.
	Worker string
	// Trouble is empty while it works. Since is when that last changed between empty and not.
	Trouble string
	Since   time.Time
	// Messages counts those that it has passed on since its worker started, and Lag the results that a sink has yet to send.
	Messages, Lag uint64
}

const notConnected = "it has not connected yet"

// Link adds a connector. While a source is down, its stream is not idle: what it has not brought may be waiting at the broker.
func (s *Service) Link(name, stream, query string) *Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.links[name] = &Link{service: s, status: LinkStatus{Name: name, Stream: stream, Query: query, Trouble: notConnected, Since: time.Now()}}
	return s.links[name]
}

// Work calls work whenever this worker is the one to run the connector, with a context that ends when it no longer is. It returns when ctx ends.
func (l *Link) Work(ctx context.Context, work func(context.Context)) {
	s := l.service
	s.mu.Lock()
	own := l.status
	s.mu.Unlock()
	own.Worker, _ = s.Workers()
	s.crew.Work(ctx, crew.Named("link"+hashOf(own.Name)), func(ctx context.Context) {
		s.mu.Lock()
		own.Trouble, own.Since = notConnected, time.Now()
		l.here, l.status = true, own
		s.mu.Unlock()
		work(ctx)
		<-ctx.Done()
		s.mu.Lock()
		defer s.mu.Unlock()
		l.here, own = false, l.status
	})
}

// Report says what keeps it from working, or with "" that nothing does.
func (l *Link) Report(trouble string) {
	l.service.mu.Lock()
	defer l.service.mu.Unlock()
	if (trouble == "") != (l.status.Trouble == "") {
		l.status.Since = time.Now()
	}
	l.status.Trouble = trouble
}

// Passed counts messages.
func (l *Link) Passed(messages int) {
	l.service.mu.Lock()
	defer l.service.mu.Unlock()
	l.status.Messages += uint64(messages)
}

// hearLink takes another worker's word. The caller holds mu.
func (s *Service) hearLink(status LinkStatus) {
	if s.links[status.Name] == nil {
		s.links[status.Name] = &Link{service: s}
	}
	if l := s.links[status.Name]; !l.here {
		l.status, l.heard = status, time.Now()
	}
}

// describe is called with the service's mutex held.
func (l *Link) describe() LinkStatus {
	s, status := l.service, l.status
	if !l.here && !l.heard.IsZero() && time.Since(l.heard) > reportLife {
		status.Trouble, status.Since, status.Worker = "no worker runs it", l.heard, ""
	}
	if q, sink := s.queries[status.Query], s.sinks[status.Name]; q != nil && sink != nil {
		if status.Lag = q.results.Latest().Head.Count; sink.place.Log == q.results.ID() {
			status.Lag -= min(sink.place.Delivered, status.Lag)
		}
	}
	return status
}

// Links describes all, in the order of their names.
func (s *Service) Links() (all []LinkStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range sorted(s.links) {
		all = append(all, l.describe())
	}
	return all
}

// linked returns for how long all the sources of a stream have been working, which is 0 if one is not.
func (s *Service) linked(stream string, atMost time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		switch {
		case l.status.Stream != stream:
		case l.describe().Trouble != "":
			return 0
		case l.here:
			atMost = min(atMost, time.Since(l.status.Since))
		default: // its worker may have died since it reported
			atMost = max(0, min(atMost-time.Since(l.heard), l.heard.Sub(l.status.Since)))
		}
	}
	return atMost
}
