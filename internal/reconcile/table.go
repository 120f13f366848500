package reconcile

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
)

// A Table answers constraints on one attribute from memory. It has no element's content.
type Table struct {
	by         string
	rows       []*tableRow // by value, and then by time
	predicates map[term.Key]term.Key
	of         valueType // of the values so far
	followed   term.Key
	size       int64
}

type tableRow struct {
	value key
	Item
	sum Sum
}

func (r *tableRow) compare(other *tableRow) int {
	return cmp.Or(cmp.Compare(r.value, other.value), cmp.Compare(r.At, other.At))
}

// Graphs passes a stream to yield, until that fails.
type Graphs func(yield func(stream.Graph) error) error

// NewTable returns one that has nothing yet.
func NewTable(by string) *Table { return &Table{by: by, predicates: map[term.Key]term.Key{}} }

// Add reads a stream, or more of it. After each graph it calls check with an estimate of its memory. After an error the table is of no use.
func (t *Table) Add(graphs Graphs, check func(size int64) error) error {
	var added []*tableRow
	err := graphs(func(g stream.Graph) (err error) {
		if e := g.Followed(); t.followed == "" && e.Track == 0 {
			t.followed = term.Key(strings.Clone(string(e.Predicate)))
		}
		eachItem(g, func(item Item) {
			row, fault := t.rowOf(item)
			added, err = append(added, row), cmp.Or(err, fault)
		})
		return cmp.Or(err, check(t.size))
	})
	slices.SortFunc(added, (*tableRow).compare)
	// Merge from the end, so that a few new rows move the others at most once.
	rest := len(t.rows)
	t.rows = append(t.rows, added...)
	for before, row := range slices.Backward(added) {
		at, _ := slices.BinarySearchFunc(t.rows[:rest], row, (*tableRow).compare)
		copy(t.rows[at+before+1:], t.rows[at:rest])
		t.rows[at+before], rest = row, at
	}
	return err
}

func (t *Table) rowOf(item Item) (row *tableRow, err error) {
	if row = (&tableRow{sum: item.Sum()}); t.by != ByTime {
		row.value, err = keyOf(item.Element, t.by)
		if t.of = cmp.Or(t.of, row.value.valueType()); row.value != "" && row.value.valueType() != t.of {
			err = mixed(t.by)
		}
	}
	if t.predicates[item.Predicate] == "" {
		own := term.Key(strings.Clone(string(item.Predicate)))
		t.predicates[own] = own
	}
	item.Name, item.Predicate, item.Element = term.Key(strings.Clone(string(item.Name))), t.predicates[item.Predicate], nil
	const overhead = 176
	row.Item, t.size = item, t.size+overhead+int64(len(item.Name)+len(row.value))
	return row, err
}

// By returns its attribute.
func (t *Table) By() string { return t.by }

// Answer takes a constraint on the table's attribute.
func (t *Table) Answer(c Constraint) (*Answer, error) {
	rows := t.rows
	if len(rows) > 0 {
		has, takes := rows[len(rows)-1].value.valueType(), c.function.takes()
		if has != 0 && takes != 0 && takes != times && takes != has {
			return nil, misfit(c.function, c.By, has)
		}
		if bound := cmp.Or(c.lo, c.hi); has != 0 && bound != "" && bound.valueType() != has {
			return nil, &diag.Error{Cause: "the bounds are " + typeNames[bound.valueType()] + "s, but the values are " + typeNames[has] + "s", Remedy: "give type=" + typeNames[has]}
		}
	}
	between := func(from, to func(*tableRow) bool) {
		rows = rows[sort.Search(len(rows), func(i int) bool { return from(rows[i]) }):]
		rows = rows[:sort.Search(len(rows), func(i int) bool { return to(rows[i]) })]
	}
	between(
		func(r *tableRow) bool { return r.value >= c.lo && (c.scope != present || r.value != "") },
		func(r *tableRow) bool { return c.hi != "" && r.value >= c.hi || c.scope == absent && r.value != "" },
	)
	if len(rows) > 0 && rows[0].value == rows[len(rows)-1].value {
		between(func(r *tableRow) bool { return r.At >= c.from }, func(r *tableRow) bool { return r.At >= c.until })
	}
	tally := NewTally(c)
	tally.answer.Followed = t.followed
	for _, r := range rows {
		if c.Touches(r.At, r.At) {
			tally.add(&r.Item, r.value, r.sum)
		}
	}
	return tally.Answer()
}
