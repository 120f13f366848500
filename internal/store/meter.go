package store

import "unsafe"

// A Meter estimates the memory of all that shares a dictionary, and lets a guard
// interrupt long work. Every loop whose length the input does not bound calls [Meter.Tick].
type Meter struct {
	// Guard, if set, is given the estimate now and then. It stops the work by panicking.
	Guard func(bytes int64)
	// Scratch is the size of the intermediate results of the evaluation under way.
	Scratch int64

	gauges []func() int64
	left   int64 // ticks until the guard is called
}

const (
	ticksPerGuard = 4096
	bytesPerTick  = 256
)

// Track adds something to the estimate. The gauge must take constant time.
func (m *Meter) Track(gauge func() int64) { m.gauges = append(m.gauges, gauge) }

// TrackBags adds bags to the estimate.
func (m *Meter) TrackBags(bags ...*Bag) {
	for _, b := range bags {
		m.Track(b.Bytes)
	}
}

// Bytes returns the estimate.
func (m *Meter) Bytes() int64 {
	bytes := m.Scratch
	for _, gauge := range m.gauges {
		bytes += gauge()
	}
	return bytes
}

// Tick notes a step of work.
func (m *Meter) Tick() { m.Work(1) }

// Work notes several.
func (m *Meter) Work(steps int) {
	if m.left -= int64(steps); m.left < 0 {
		m.guard(0)
	}
}

// Reserve notes that some items of a size are about to be made, so that the guard can forestall it.
func (m *Meter) Reserve(items int64, size int) {
	bytes := int64(min(uint64(items), 1<<40)) * int64(size) // a count may have overflowed
	if m.left -= 1 + bytes/bytesPerTick; m.left < 0 {
		m.guard(bytes)
	}
}

//go:noinline
func (m *Meter) guard(more int64) {
	if m.left = ticksPerGuard; m.Guard != nil {
		m.Guard(m.Bytes() + more)
	}
}

// SliceBytes returns the memory that a slice takes, without what its items point to.
func SliceBytes[T any](items []T) int64 {
	var item T
	return int64(cap(items)) * int64(unsafe.Sizeof(item))
}

// Bytes returns the memory that the bag takes.
func (b *Bag) Bytes() int64 {
	bytes := int64(unsafe.Sizeof(*b)) + SliceBytes(b.cells) + SliceBytes(b.links) + SliceBytes(b.free) + SliceBytes(b.heads.slots) + SliceBytes(b.others.slots)
	if b.direct != nil {
		bytes += b.direct.Bytes()
	}
	return bytes
}

// Bytes returns the memory that the table takes.
func (d *Direct[T]) Bytes() int64 { return SliceBytes(d.pages) + d.bytes }

// Bytes returns the memory that the list takes.
func (r *Rows) Bytes() int64 { return SliceBytes(r.Cells) }

// Bytes estimates the memory that the dataset takes.
func (d *Dataset) Bytes() int64 {
	const perGraph, perTriple = 400, 110 // with an index
	bytes := d.Default.all.Bytes() + perGraph*int64(len(d.named)) + perTriple*d.inNamed
	for _, index := range d.Default.indexes {
		if index != nil {
			bytes += index.Bytes()
		}
	}
	return bytes
}

func (d *Dict) bytes() int64 {
	const rounding = 8 // of each key's allocation
	return d.text + rounding*int64(d.Len()) + SliceBytes(d.entries) + SliceBytes(d.values) + SliceBytes(d.index.slots) + SliceBytes(d.unheld) + SliceBytes(d.freeIDs)
}
