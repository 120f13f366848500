package spill

import (
	"bytes"
	"cmp"
	"slices"
)

// A Sorter sorts records by key, stably, by an external merge sort.
type Sorter struct {
	// Memory is how many bytes of records are held before they go to a file in Dir.
	Memory int
	Dir    string

	records []numbered
	block   []byte // where the next records go
	used    int

	file *File
	ends []int64 // of each sorted run in the file
}

// The order of arrival breaks ties, which is much quicker than a sort that is stable in itself.
type numbered struct {
	record
	arrival int
}

const (
	blockSize  = 64 << 10
	entryBytes = 64 // a record's place in a list that grows by doubling
	maxFanIn   = 128
)

// Add copies a record.
func (s *Sorter) Add(key, value []byte) error {
	size := lengthBytes + len(key) + len(value)
	if s.used += size + entryBytes; size > blockSize/8 {
		s.records = append(s.records, numbered{appendRecord(make([]byte, 0, size), key, value), len(s.records)})
	} else {
		if size > cap(s.block) {
			s.block = make([]byte, 0, blockSize)
		}
		r := appendRecord(s.block, key, value)
		s.records, s.block = append(s.records, numbered{r, len(s.records)}), r[len(r):]
	}
	if s.used < s.Memory {
		return nil
	}
	return s.spill()
}

func (s *Sorter) sort() {
	slices.SortFunc(s.records, func(a, b numbered) int { return cmp.Or(bytes.Compare(a.key(), b.key()), a.arrival-b.arrival) })
}

func (s *Sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = Create(s.Dir); err != nil {
			return err
		}
	}
	s.sort()
	for _, r := range s.records {
		if err := s.file.add(r.record); err != nil {
			return err
		}
	}
	s.records, s.used, s.ends = nil, 0, append(s.ends, s.file.size)
	return s.file.writer.Flush()
}

// Each passes every record to yield, in order, until that fails. The bytes are
// valid only during the call. It may be called again.
func (s *Sorter) Each(yield func(key, value []byte) error) error {
	pass := func(r record) error { return yield(r.key(), r.value()) }
	if s.file == nil {
		s.sort()
		for _, r := range s.records {
			if err := pass(r.record); err != nil {
				return err
			}
		}
		return nil
	}
	if len(s.records) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	for fanIn := min(max(2, s.Memory/bufferSize/2), maxFanIn); len(s.ends) > fanIn; {
		if err := s.lengthenRuns(fanIn); err != nil {
			return err
		}
	}
	return s.merge(0, s.ends, pass)
}

// lengthenRuns merges each fanIn runs into one, in a new file.
func (s *Sorter) lengthenRuns(fanIn int) error {
	next, err := Create(s.Dir)
	if err != nil {
		return err
	}
	var from int64
	var ends []int64
	for runs := range slices.Chunk(s.ends, fanIn) {
		if err := s.merge(from, runs, next.add); err != nil {
			next.Close()
			return err
		}
		from, ends = runs[len(runs)-1], append(ends, next.size)
	}
	s.file.Close()
	s.file, s.ends = next, ends
	return next.writer.Flush()
}

// merge keeps its few cursors in a sorted list, which is as quick as a heap.
func (s *Sorter) merge(from int64, ends []int64, yield func(record) error) error {
	type run struct {
		*cursor
		number int
	}
	var runs []run
	advance := func(r run) error {
		more, err := r.next()
		if more {
			at, _ := slices.BinarySearchFunc(runs, r, func(a, b run) int {
				return cmp.Or(bytes.Compare(b.record.key(), a.record.key()), b.number-a.number)
			})
			runs = slices.Insert(runs, at, r)
		}
		return err
	}
	for number, end := range ends {
		if err := advance(run{s.file.cursor(from, end), number}); err != nil {
			return err
		}
		from = end
	}
	for len(runs) > 0 {
		least := runs[len(runs)-1]
		runs = runs[:len(runs)-1]
		if err := yield(least.record); err != nil {
			return err
		}
		if err := advance(least); err != nil {
			return err
		}
	}
	return nil
}

// Close lets go of the records.
func (s *Sorter) Close() {
	s.file.Close()
	*s = Sorter{Memory: s.Memory, Dir: s.Dir}
}
