package recognize

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A history is the latest rows of a partition. Rows keep their numbers when older ones go.
type history struct {
	rows []heldRow
	base int64
}

// A heldRow knows which of the first 32 symbols it satisfies, of those that do not depend on the match.
type heldRow struct {
	row.Row
	tested, passed uint32
}

// end returns the number that the next row will have.
func (h *history) end() int64 { return h.base + int64(len(h.rows)) }

func (h *history) at(number int64) *heldRow { return &h.rows[number-h.base] }

// read returns the value that a row gives a reading.
func (h *history) read(r *Reading, number int64) xsd.Value {
	if number -= int64(r.Back); number < h.base {
		return xsd.Value{}
	}
	return r.Value(h.at(number).Row)
}

func (h *history) forgetBefore(number int64) {
	if number > h.base {
		h.rows, h.base = behead(h.rows, int(number-h.base)), number
	}
}

// behead removes the first n items in time proportional to n. A short list keeps its room.
func behead[T any](list []T, n int) []T {
	const short = 16
	rest := len(list) - n
	switch {
	case rest > max(n, short):
		clear(list[:n])
		return list[n:]
	case cap(list) > 4*max(rest, short):
		return append([]T(nil), list[n:]...)
	}
	copy(list, list[n:])
	clear(list[rest:])
	return list[:rest]
}
