package box_test

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
)

func (s step) passed() emission { return emission{call: s.call, time: s.time, vars: s.vars} }

func TestFilterSendsEachRowAlongTheFirstRouteThatTakesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tests := []func(map[string]string) bool{
			func(vars map[string]string) bool { return vars["g"] == "a" },
			func(vars map[string]string) bool { return vars["k"] != "b" },
			nil,
		}[:between(t, 1, 3)]
		watched := between(t, 0, len(tests)-1)
		build := func(b *box.Box) []box.Sink {
			filter := make(box.Filter, len(tests))
			for i, test := range tests {
				if filter[i].To = new(box.Arrow); test != nil {
					filter[i].Holds = func(r row.Row) bool { return test(bindings(r)) }
				}
			}
			filter[watched].To = &b.Out
			return []box.Sink{filter}
		}
		trial{inputs: []input{scale{}.input(t, "L")}, build: build, freed: true, define: func(calls []step) (out []emission, _ int) {
			for _, s := range calls {
				if s.datum != nil && slices.IndexFunc(tests, func(test func(map[string]string) bool) bool { return test == nil || test(s.vars) }) == watched {
					out = append(out, s.passed())
				}
			}
			return out, 0
		}}.check(t)
	})
}

func TestMapChangesEachRowAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := row.NewKey([]string{"k", "L"})
		project := func(r row.Row) row.Row { return row.Row{Shape: key.Shape(), Cells: key.Values(&r), Stamp: r.Stamp} }
		trial{
			inputs: []input{scale{}.input(t, "L")}, freed: true,
			build: func(b *box.Box) []box.Sink { return []box.Sink{box.Map{Apply: project, Arrow: &b.Out}} },
			define: func(calls []step) (out []emission, _ int) {
				for _, s := range calls {
					if s.datum == nil {
						continue
					}
					e := emission{call: s.call, time: s.time, vars: map[string]string{"L": s.id()}}
					if k, bound := s.vars["k"]; bound {
						e.vars["k"] = k
					}
					out = append(out, e)
				}
				return out, 0
			},
		}.check(t)
	})
}

func TestUnionSortsByTimeAndThenByInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := make([]input, between(t, 1, 3))
		for i := range inputs {
			inputs[i] = scale{times: i == 1}.input(t, "LRX"[i:i+1])
			inputs[i].order = order{timed: true}
		}
		trial{
			inputs: inputs, freed: true,
			build: func(b *box.Box) []box.Sink { return box.NewUnion(b, len(inputs)) },
			define: func(calls []step) (out []emission, _ int) {
				rows := slices.DeleteFunc(slices.Clone(calls), func(s step) bool { return s.datum == nil })
				slices.SortStableFunc(rows, func(a, b step) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.input, b.input)) })
				for _, s := range rows {
					for i := range inputs { // the row waits until no input can bring one that goes before it
						s.call = max(s.call, slices.IndexFunc(calls, func(c step) bool {
							return c.input == i && (c.frontier > s.time || c.frontier == s.time && i >= s.input)
						}))
					}
					out = append(out, s.passed())
				}
				return out, 0
			},
		}.check(t)
	})
}

func TestBSortEmitsTheLeastOfAFullBuffer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := scale{times: oneOf(t, false, true)}.input(t, "L")
		o := in.order
		trial{
			inputs: []input{in}, freed: o.slack == 0,
			build: func(b *box.Box) []box.Sink { return []box.Sink{box.NewBSort(b, o.compile("L"))} },
			define: func(calls []step) (out []emission, _ int) {
				buffers := make([][]*datum, len(in.rows)) // by the rank of the group
				for _, s := range stepsOf(calls, 0, o) {
					if s.datum == nil {
						continue
					}
					buffer := &buffers[o.rank(in.rows, o.groupOf(s.datum))]
					*buffer = append(*buffer, s.datum)
					slices.SortStableFunc(*buffer, func(a, b *datum) int { return cmp.Compare(o.of(a), o.of(b)) })
					if len(*buffer) > o.slack {
						s.datum, *buffer = (*buffer)[0], (*buffer)[1:]
						out = append(out, s.passed())
					}
				}
				for _, d := range slices.Concat(buffers...) {
					out = append(out, step{call: len(calls) - 1, datum: d}.passed())
				}
				return out, 0
			},
		}.check(t)
	})
}
