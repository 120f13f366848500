package answer

import (
	"strconv"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/wire"
)

// State writes what the next answers depend on beside the sources, or reads it into an answerer that has given none.
func (a *Answerer) State(c *wire.Codec) {
	a.context.State(c)
	wire.Int(c, &a.minted)
	var previous []counted
	if !c.Reading() && a.previous != nil {
		previous = a.previous.list()
	}
	wire.List(c, &previous, func(c *wire.Codec, r *counted) {
		wire.Int(c, &r.copies)
		wire.List(c, &r.cells, func(c *wire.Codec, id *store.ID) {
			key := a.dict.Key(*id)
			if wire.Key(c, &key); c.Reading() {
				*id = a.dict.Constant(key)
			}
		})
		c.Require(a.previous != nil && a.previous.fits(*r))
	})
	if c.Reading() && c.Require(true) && len(previous) > 0 {
		a.previous.resume(previous)
	}
	if a.Inlets != nil {
		a.Inlets.State(c)
	}
}

// A memory has the answer that ISTREAM or DSTREAM will compare the next one with.
type memory interface {
	// fits reports whether list could have returned a row.
	fits(counted) bool
	list() []counted
	// resume takes over one hold on each cell.
	resume([]counted)
}

type counted struct {
	cells  []store.ID
	copies int64
}

// A ledger is the memory of an answer that is known by its changes. Whoever takes those keeps given up to date.
type ledger struct {
	dict    *store.Dict
	columns int
	given   *store.Bag
	// owed is the answer that was read. The evaluator has never given it, so it is taken off the first change.
	owed []counted
	// resumed, if set, is told of each of its rows.
	resumed func(row []store.ID)
}

// newLedger becomes the answerer's memory.
func (a *Answerer) newLedger() *ledger {
	l, changes := &ledger{dict: a.dict, columns: len(a.query.Vars), given: store.NewBag(len(a.query.Vars))}, a.changes
	a.dict.Meter.TrackBags(l.given)
	a.previous, a.changes = l, func() *store.Bag {
		change := changes()
		for _, r := range l.owed {
			change.Add(r.cells, -r.copies)
			l.dict.HoldAll(r.cells, -1)
		}
		l.owed = nil
		return change
	}
	return l
}

func (l *ledger) fits(r counted) bool { return r.copies > 0 && len(r.cells) == l.columns }

func (l *ledger) list() (rows []counted) {
	for row, copies := range l.given.All() {
		rows = append(rows, counted{row, copies})
	}
	return rows
}

func (l *ledger) resume(rows []counted) {
	l.owed = rows
	for _, r := range rows {
		if l.given.Add(r.cells, r.copies); l.resumed != nil {
			l.resumed(r.cells)
		}
	}
}

func (h *history) fits(r counted) bool { return r.copies == 1 && len(r.cells) == h.now.Width }

func (h *history) list() []counted {
	rows := make([]counted, h.now.Len)
	for i := range rows {
		rows[i] = counted{h.now.Row(i), 1}
	}
	return rows
}

func (h *history) resume(rows []counted) {
	for _, r := range rows {
		h.now.Append(r.cells, 1)
	}
}

// Notes calls each for what has been noticed that may explain a surprising answer, under a name that follows from the text.
func (a *Answerer) Notes(each func(name string, flag *bool, count *int64)) {
	for i, s := range a.shapes {
		each("made "+strconv.Itoa(i), &s.made, nil)
		each("refused "+strconv.Itoa(i), &s.refused, nil)
	}
	if a.Observed != nil {
		a.Observed.Notes(each)
	}
}
