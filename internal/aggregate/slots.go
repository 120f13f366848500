package aggregate

import "github.com/rdfstream/rsp/internal/store"

// slots maps terms to numbers. It hashes them until it holds a good part of the
// dictionary, and then indexes by ID, which misses the cache far less.
type slots struct {
	used   int
	hashed map[store.ID]int32
	direct *store.Direct[int32] // each number plus one
}

// With one term in directShare, indexing by ID takes about as much memory as hashing.
const directMinimum, directShare = 1024, 8

func (s *slots) get(id store.ID) (slot int32, ok bool) {
	if s.direct == nil {
		slot, ok = s.hashed[id]
	} else if cell := s.direct.Peek(id); cell != nil {
		slot, ok = cell[0]-1, cell[0] != 0
	}
	return slot, ok
}

// insert adds a term that is absent, from a dictionary of the given size.
func (s *slots) insert(id store.ID, slot int32, terms int) {
	if s.used++; s.direct != nil {
		s.direct.At(id)[0] = slot + 1
		return
	}
	if s.hashed[id] = slot; s.used >= max(directMinimum, terms/directShare) {
		s.direct = store.NewDirect[int32](1)
		for id, slot := range s.hashed {
			s.direct.At(id)[0] = slot + 1
		}
		s.hashed = nil
	}
}

// remove deletes a term that is present.
func (s *slots) remove(id store.ID) {
	if s.used--; s.direct != nil {
		s.direct.At(id)[0] = 0
	} else {
		delete(s.hashed, id)
	}
}
