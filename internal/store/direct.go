package store

// A Direct holds a fixed number of values for each ID, and finds them without
// hashing. IDs are dense and are handed out in runs, so neighbours in a stream
// are neighbours in memory. It takes memory only around the IDs that were used.
type Direct[T any] struct {
	width int
	pages [][]T
	bytes int64 // of the pages
}

const (
	pageBits = 8
	pageIDs  = 1 << pageBits
)

// NewDirect returns a table with width values, all zero, for each ID.
func NewDirect[T any](width int) *Direct[T] { return &Direct[T]{width: width} }

// Peek returns an ID's values, or nil if they are sure to be zero.
func (d *Direct[T]) Peek(id ID) []T {
	if page := int(id >> pageBits); page < len(d.pages) && d.pages[page] != nil {
		return d.pages[page][int(id%pageIDs)*d.width:][:d.width]
	}
	return nil
}

// At returns an ID's values, to be changed in place.
func (d *Direct[T]) At(id ID) []T {
	if values := d.Peek(id); values != nil {
		return values
	}
	return d.grow(id)
}

func (d *Direct[T]) grow(id ID) []T {
	page := int(id >> pageBits)
	d.pages = append(d.pages, make([][]T, max(0, page+1-len(d.pages)))...)
	d.pages[page] = make([]T, pageIDs*d.width)
	d.bytes += SliceBytes(d.pages[page])
	return d.Peek(id)
}
