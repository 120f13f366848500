package spill

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
)

// A Table finds records by key. It holds one key in memory for each page of its file.
type Table struct {
	Dir string

	file  *File
	pages []page
	count int

	cached     []byte // the page that starts at cachedFrom
	cachedFrom int64
}

type page struct {
	key    []byte
	from   int64
	number int // of its first record
}

const pageSize = 16 << 10

// Add adds a record whose key is greater than all before it. It may not follow Find.
func (t *Table) Add(key, value []byte) (err error) {
	if t.file == nil {
		if t.file, err = Create(t.Dir); err != nil {
			return err
		}
	}
	if len(t.pages) == 0 || t.file.size-t.pages[len(t.pages)-1].from+int64(len(value)) > pageSize {
		t.pages = append(t.pages, page{bytes.Clone(key), t.file.size, t.count})
	}
	t.count++
	return t.file.add(appendRecord(nil, key, value))
}

// Find returns the value of a key, which is valid until the next call, and how
// many records were added before it. That number is −1 if there is no such key.
func (t *Table) Find(key []byte) (value []byte, number int, err error) {
	after := sort.Search(len(t.pages), func(i int) bool { return bytes.Compare(t.pages[i].key, key) > 0 })
	if after == 0 {
		return nil, -1, nil
	}
	if err := t.load(after - 1); err != nil {
		return nil, -1, err
	}
	for rest, number := t.cached, t.pages[after-1].number; len(rest) > 0; number++ {
		end := lengthBytes + binary.LittleEndian.Uint32(rest)
		r := record(rest[lengthBytes:end])
		if rest = rest[end:]; bytes.Equal(r.key(), key) {
			return r.value(), number, nil
		}
	}
	return nil, -1, nil
}

func (t *Table) load(i int) error {
	from, to := t.pages[i].from, t.file.size
	if t.cached != nil && t.cachedFrom == from {
		return nil
	}
	if i+1 < len(t.pages) {
		to = t.pages[i+1].from
	}
	if err := t.file.writer.Flush(); err != nil {
		return err
	}
	t.cached, t.cachedFrom = slices.Grow(t.cached[:0], int(to-from))[:to-from], from
	_, err := t.file.file.ReadAt(t.cached, from)
	return err
}

// Close lets go of the records.
func (t *Table) Close() { t.file.Close() }
