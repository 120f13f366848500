package service

import (
	"time"
)

// A Link is a connector as the service sees it. It is down until it is told otherwise.
type Link struct {
	service *Service
	// The service's mutex guards it.
	status LinkStatus
}

// A LinkStatus describes a connector. It has a Stream if it is a source, and else a Query.
type LinkStatus struct {
	Name, Stream, Query string
	// Trouble is empty while it works. Since is when that last changed between empty and not.
	Trouble string
	Since   time.Time
	// Messages counts those that it has passed on since the server started, and Lag the results that a sink has yet to send.
	Messages, Lag uint64
}

// Link adds a connector. While a source is down, its stream is not idle: what it has not brought may be waiting at the broker.
func (s *Service) Link(name, stream, query string) *Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.links[name] = &Link{s, LinkStatus{Name: name, Stream: stream, Query: query, Trouble: "it has not connected yet", Since: time.Now()}}
	return s.links[name]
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

// Links describes all, in the order of their names.
func (s *Service) Links() (all []LinkStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range sorted(s.links) {
		status := l.status
		if q := s.queries[status.Query]; q != nil {
			if status.Lag = q.results.Latest().Head.Count; s.sinks[status.Name].place.Log == q.results.ID() {
				status.Lag -= s.sinks[status.Name].place.Delivered
			}
		}
		all = append(all, status)
	}
	return all
}

// linked returns for how long all the sources of a stream have been working, which is 0 if one is not.
func (s *Service) linked(stream string, atMost time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		if l.status.Stream == stream && l.status.Trouble != "" {
			return 0
		} else if l.status.Stream == stream {
			atMost = min(atMost, time.Since(l.status.Since))
		}
	}
	return atMost
}
