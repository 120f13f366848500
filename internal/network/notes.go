package network

import (
	"fmt"
	"slices"
)

// Notes are what a statement has noticed for its warnings and counts. No answer depends on them. They are
// saved by name, so that a release with other operators takes up those that it knows.

func (s *Statement) eachNote(each func(name string, flag *bool, count *int64)) {
	s.answerer.Notes(each)
	for _, p := range s.probes {
		each(p.name("matched"), &p.matched, nil)
	}
}

// name tells apart the patterns that begin at one place, such as the steps of a path.
func (p *probe) name(kind string) string {
	return fmt.Sprintf("%s %d:%d %d", kind, p.Pos.Line, p.Pos.Column, p.number)
}

func (s *Statement) notes() map[string]int64 {
	notes := map[string]int64{}
	s.eachNote(func(name string, flag *bool, count *int64) {
		if flag != nil && *flag {
			notes[name] = 1
		} else if count != nil && *count > 0 {
			notes[name] += *count
		}
	})
	for _, p := range s.unstreamed {
		notes[p.name("unstreamed")] = 1
	}
	return notes
}

// recall replaces what has been noticed while the state was rebuilt.
func (s *Statement) recall(notes map[string]int64) {
	s.eachNote(func(name string, flag *bool, count *int64) {
		if flag != nil {
			*flag = notes[name] > 0
		} else {
			*count, notes[name] = notes[name], 0
		}
	})
	s.unstreamed = slices.DeleteFunc(s.unstreamed, func(p *probe) bool { return notes[p.name("unstreamed")] == 0 })
}
