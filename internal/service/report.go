package service

import (
	"bytes"
	"encoding/gob"
	"slices"
	"time"
)

// A report is what a worker tells the others, every second, of the tasks and connectors that it runs.
type report struct {
	Tasks []taskReport
	Links []LinkStatus
}

type taskReport struct {
	Query, Topic string
	Standing     standing
}

const (
	reportTopic = "report"
	// reportLife is how long one is believed.
	reportLife = 3 * time.Second
)

func encode(value any) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value) // it fails only for a type, and the other side then cannot read it
	return data.Bytes()
}

func decodeNote(data []byte, into any) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

func (s *Service) keepReporting() {
	defer s.store.Hear(reportTopic, s.takeReport)()
	every(s.life, time.Second, nil, func() {
		all := s.report()
		for some := range slices.Chunk(all.Tasks, 100) {
			s.store.Tell(reportTopic, encode(report{Tasks: some}))
		}
		for some := range slices.Chunk(all.Links, 100) {
			s.store.Tell(reportTopic, encode(report{Links: some}))
		}
	})
}

func (s *Service) report() (r report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.queries {
		for _, t := range q.tasks {
			if t.runsHere() {
				r.Tasks = append(r.Tasks, taskReport{q.name, t.topic(), t.standing()})
			}
		}
	}
	for _, l := range s.links {
		if l.here {
			r.Links = append(r.Links, l.describe())
		}
	}
	return r
}

func (s *Service) takeReport(note []byte) {
	var r report
	if decodeNote(note, &r) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, told := range r.Tasks {
		if q := s.queries[told.Query]; q != nil {
			if at := slices.IndexFunc(q.tasks, func(t *task) bool { return t.topic() == told.Topic }); at >= 0 && q.tasks[at].hear(told.Standing) {
				q.announce()
			}
		}
	}
	for _, status := range r.Links {
		s.hearLink(status)
	}
}
