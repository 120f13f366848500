package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
	"github.com/rdfstream/rsp/window"
)

var operationFamily = map[string]procedure{
	rspt + "ValidationTest":     operates(1, validates),
	rspt + "UnionTest":          operates(2, combines(rdfstream.Union)),
	rspt + "MergeTest":          operates(2, combines(rdfstream.Merge)),
	rspt + "IsomorphismTest":    operates(2, comparesStreams),
	rspt + "WindowFunctionTest": operates(1, cutsWindow),
}

// An operation checks the result of a test, given its streams and the orders of their predicates.
type operation func(test node, orders *partialorder.Bindings, operands [][]rdfstream.Element) error

func operates(arity int, check operation) procedure {
	return func(_ context.Context, _ Runner, test node) error {
		action := test.get(mf + "action")
		documents, notList := action.get(rspt + "operands").list()
		options, unknown := readOptions(action, "operands", "span", "anchor")
		set, invalid := settle(options, nil)
		switch err := cmp.Or(notList, unknown, invalid); {
		case err != nil:
			return err
		case len(documents) != arity:
			return fmt.Errorf("the test has %d operands, and its type takes %d", len(documents), arity)
		case slices.ContainsFunc(options, func(o option) bool { return o.name != "order" }):
			return errors.New("this type of test takes no option but order")
		}
		operands := make([][]rdfstream.Element, arity)
		for i, document := range documents {
			var err error
			if operands[i], err = document.elements(); err != nil {
				return err
			}
		}
		return check(test, set.policy.Orders, operands)
	}
}

// elements reads a stream. Equal labels in two of them are one blank node.
func (n node) elements() ([]rdfstream.Element, error) {
	s, err := n.content("inline.trig")
	if err != nil {
		return nil, err
	}
	return rdfstream.Collect(rdfstream.Read(bytes.NewReader(s.text), rdfstream.ReadOptions{File: s.file, Base: s.base, ShareLabels: true}))
}

var profileNames = map[rdfstream.Profile]string{
	rdfstream.General: "none", rdfstream.TimeSeries: "time series", rdfstream.Distinct: "distinct", rdfstream.Regular: "regular",
}

func validates(test node, orders *partialorder.Bindings, operands [][]rdfstream.Element) error {
	report, fault := rdfstream.Validate(orders, rdfstream.Of(operands[0]...))
	want := test.get(mf + "result")
	if want.text(rspt+"valid") == "" {
		return errors.New("the test does not say whether its stream is valid")
	}
	for _, fact := range [][2]string{
		{"valid", strconv.FormatBool(fault == nil)},
		{"elements", strconv.Itoa(report.Elements)},
		{"late", strconv.Itoa(report.Late)},
		{"reused", strconv.Itoa(report.Reused)},
		{"profile", profileNames[report.Profile]},
	} {
		if expected := want.text(rspt + fact[0]); expected != "" && expected != fact[1] {
			return fmt.Errorf("%s is %s, and should be %s", fact[0], fact[1], expected)
		}
	}
	if text := want.text(rspt + "spacing"); text != "" {
		if spacing, err := sparql.ParseDuration(text); err != nil || spacing != report.Spacing {
			return cmp.Or(err, fmt.Errorf("the spacing is %s, and should be %s", report.Spacing, spacing))
		}
	}
	return nil
}

func combines(combine func(*partialorder.Bindings, ...rdfstream.Stream) rdfstream.Stream) operation {
	return func(test node, orders *partialorder.Bindings, operands [][]rdfstream.Element) error {
		got, failure := rdfstream.Collect(combine(orders, rdfstream.Of(operands[0]...), rdfstream.Of(operands[1]...)))
		want, err := test.get(mf + "result").elements()
		if err = cmp.Or(err, failure); err != nil {
			return err
		}
		if report, fault := rdfstream.Validate(orders, rdfstream.Of(got...)); report.Late > 0 {
			return fmt.Errorf("the result is not a stream: %w", fault)
		}
		if len(got) != len(want) || !rdfstream.Isomorphic(got, want) {
			return fmt.Errorf("the result, %v, is not isomorphic to the expected %v", elementNames(got), elementNames(want))
		}
		return nil
	}
}

func comparesStreams(test node, _ *partialorder.Bindings, operands [][]rdfstream.Element) error {
	for _, pair := range [][2]int{{0, 1}, {1, 0}} {
		if got := rdfstream.Isomorphic(operands[pair[0]], operands[pair[1]]); strconv.FormatBool(got) != test.text(mf+"result") {
			return fmt.Errorf("isomorphic is %t, and should be %q", got, test.text(mf+"result"))
		}
	}
	return nil
}

func cutsWindow(test node, orders *partialorder.Bindings, operands [][]rdfstream.Element) error {
	action, s := test.get(mf+"action"), rdfstream.Of(operands[0]...)
	var times timeReader
	var spans []window.Span
	for _, n := range action.all(rspt + "span") {
		above, below := times.read(n, "above"), times.read(n, "below")
		spans = append(spans, window.Span{
			Predicate: n.get(rspt + "predicate").term, OpenFrom: above != nil, OpenTo: below != nil,
			From: cmp.Or(above, times.read(n, "least")), To: cmp.Or(below, times.read(n, "greatest")),
		})
	}
	var anchors []window.Anchor
	for _, n := range action.all(rspt + "anchor") {
		after := times.read(n, "least")
		at := cmp.Or(after, times.read(n, "greatest"))
		count, err := strconv.Atoi(n.text(rspt + "count"))
		if at == nil || err != nil {
			return errors.New("an anchor of the test needs a count, and a least or a greatest time")
		}
		anchors = append(anchors, window.Anchor{Predicate: n.get(rspt + "predicate").term, Time: *at, Count: count, After: after != nil})
	}
	if spans != nil {
		s = window.Between(orders, s, spans...)
	}
	if anchors != nil {
		s = window.Nearest(orders, s, anchors...)
	}
	got, failure := rdfstream.Collect(s)
	want, err := test.get(mf + "result").list()
	if err = cmp.Or(times.err, err, failure); err != nil {
		return err
	}
	var names []rdf.Term
	for _, n := range want {
		names = append(names, n.term)
	}
	if !slices.Equal(elementNames(got), names) {
		return fmt.Errorf("the window is %v, and should be %v", elementNames(got), names)
	}
	return nil
}

// A timeReader reads the times of a test, and keeps its first failure.
type timeReader struct{ err error }

// read returns the value of a property: an instant, or a list of a beginning and an end. It returns nil if there is none.
func (r *timeReader) read(n node, property string) *timestamp.Interval {
	value := n.get(rspt + property)
	bounds, _ := value.items()
	if len(bounds) != 2 {
		bounds = []node{value, value}
	}
	begin, badBegin := bounds[0].instant()
	end, badEnd := bounds[1].instant()
	if r.err = cmp.Or(r.err, badBegin, badEnd); begin == nil || end == nil {
		return nil
	}
	return &timestamp.Interval{Begin: *begin, End: *end}
}

func elementNames(elements []rdfstream.Element) (names []rdf.Term) {
	for _, e := range elements {
		names = append(names, e.Name)
	}
	return names
}
