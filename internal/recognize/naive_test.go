package recognize_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// A regex is a pattern as the naive matcher sees it. kind is a symbol's letter, ' ', '|' or '*'.
type regex struct {
	kind        byte
	a, b        *regex
	least, most int
	reluctant   bool
}

func drawRegex(t *rapid.T, depth int) *regex {
	kinds := "ABC"
	if depth > 0 {
		kinds = "   ***|ABC"
	}
	r := &regex{kind: rapid.SampledFrom([]byte(kinds)).Draw(t, "kind")}
	switch r.kind {
	case ' ', '|':
		r.a, r.b = drawRegex(t, depth-1), drawRegex(t, depth-1)
	case '*':
		bounds := rapid.SampledFrom([][2]int{{0, -1}, {1, -1}, {0, 1}, {2, -1}, {0, 2}, {1, 2}, {2, 2}, {2, 3}}).Draw(t, "bounds")
		r.a, r.least, r.most, r.reluctant = drawRegex(t, depth-1), bounds[0], bounds[1], rapid.Bool().Draw(t, "reluctant")
	}
	return r
}

func (r *regex) String() string {
	switch r.kind {
	case ' ', '|':
		return fmt.Sprintf("(%v%c%v)", r.a, r.kind, r.b)
	case '*':
		text, short := map[[2]int]string{{0, -1}: "*", {1, -1}: "+", {0, 1}: "?", {2, -1}: "{2,}", {0, 2}: "{,2}", {2, 2}: "{2}"}[[2]int{r.least, r.most}]
		if !short {
			text = fmt.Sprintf("{%d,%d}", r.least, r.most)
		}
		if r.reluctant {
			text += "?"
		}
		return fmt.Sprintf("(%v%s)", r.a, text)
	default:
		return string(r.kind)
	}
}

// A view is a partition's rows, and the symbols of those from start on. The row under test is at.
type view struct {
	rows      []event
	start, at int
	labels    string
}

// of returns the numbers of a symbol's rows, or of all for 0.
func (v view) of(symbol byte) (numbers []int) {
	for i := range len(v.labels) {
		if number := v.start + i; symbol == 0 || v.labels[i] == symbol {
			if i == len(v.labels)-1 {
				number = v.at
			}
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// x reads the symbol's row at an index, which counts from the end if it is negative, or a row before that. It returns −1 for unbound.
func (v view) x(symbol byte, index, back int) int {
	numbers := v.of(symbol)
	if index < 0 {
		index += len(numbers)
	}
	if index < 0 || index >= len(numbers) || numbers[index] < back {
		return -1
	}
	return v.rows[numbers[index]-back].x
}

func (v view) values(symbol byte) (xs []int, sum int) {
	for _, i := range v.of(symbol) {
		if x := v.rows[i].x; x >= 0 {
			xs, sum = append(xs, x), sum+x
		}
	}
	slices.Sort(xs)
	return xs, sum
}

func atMost(a, b int) bool { return 0 <= a && a <= b }

// conditions has each as text, where S stands for a symbol, and as Go.
var conditions = []struct {
	text  string
	holds func(v view, s byte, x int) bool
}{
	{"true", func(view, byte, int) bool { return true }},
	{"?x != 0", func(_ view, _ byte, x int) bool { return x > 0 }},
	{"?x < 2", func(_ view, _ byte, x int) bool { return atMost(x, 1) }},
	{"?x = 3", func(_ view, _ byte, x int) bool { return x == 3 }},
	{"?x <= PREV(?x)", func(v view, _ byte, x int) bool { return atMost(x, v.x(0, -1, 1)) }},
	{"PREV(?x, 3) <= ?x", func(v view, _ byte, x int) bool { return atMost(v.x(0, -1, 3), x) }},
	{"!BOUND(S.?x) || S.?x <= ?x", func(v view, s byte, x int) bool { return v.x(s, -1, 0) < 0 || atMost(v.x(s, -1, 0), x) }},
	{"?x <= PREV(S.?x, 2)", func(v view, s byte, x int) bool { return atMost(x, v.x(s, -1, 2)) }},
	{"?x <= PREV(LAST(?x, 1))", func(v view, _ byte, x int) bool { return atMost(x, v.x(0, -2, 1)) }},
	{"?x <= PREV(LAST(S.?x, 1))", func(v view, s byte, x int) bool { return atMost(x, v.x(s, -2, 1)) }},
	{"?x <= PREV(FIRST(S.?x), 2)", func(v view, s byte, x int) bool { return atMost(x, v.x(s, 0, 2)) }},
	{"?x <= FIRST(?x)", func(v view, _ byte, x int) bool { return atMost(x, v.x(0, 0, 0)) }},
	{"COALESCE(PREV(FIRST(S.?x, 1)), 0) <= ?x", func(v view, s byte, x int) bool { return atMost(max(0, v.x(s, 1, 1)), x) }},
	{"COALESCE(LAST(S.?x, 2), 0) <= ?x", func(v view, s byte, x int) bool { return atMost(max(0, v.x(s, -3, 0)), x) }},
	{"COUNT(S.*) < 3", func(v view, s byte, _ int) bool { return len(v.of(s)) < 3 }},
	{"COUNT(*) != 3", func(v view, _ byte, _ int) bool { return len(v.of(0)) != 3 }},
	{"SUM(S.?x) NOT IN (2, 5)", func(v view, s byte, _ int) bool {
		xs, sum := v.values(s)
		return len(xs) > 0 && sum != 2 && sum != 5
	}},
	{"SUM(S.?x * 1e0) < 4", func(v view, s byte, _ int) bool { xs, sum := v.values(s); return len(xs) > 0 && sum < 4 }},
	{"AVG(S.?x) <= 1", func(v view, s byte, _ int) bool { xs, sum := v.values(s); return len(xs) > 0 && sum <= len(xs) }},
	{"?x <= MIN(S.?x)", func(v view, s byte, x int) bool { xs, _ := v.values(s); return len(xs) > 0 && atMost(x, xs[0]) }},
	{"COUNT(DISTINCT S.?x) < 3", func(v view, s byte, _ int) bool { xs, _ := v.values(s); return len(slices.Compact(xs)) < 3 }},
	{"MEDIAN(S.?x) <= 1", func(v view, s byte, _ int) bool {
		xs, _ := v.values(s)
		return len(xs) > 0 && xs[(len(xs)-1)/2]+xs[len(xs)/2] <= 2
	}},
	{"TIMESTAMP() - FIRST(TIMESTAMP()) < 4", func(v view, _ byte, _ int) bool { return v.rows[v.at].t-v.rows[v.of(0)[0]].t < 4 }},
}

// A query is a random MATCH_RECOGNIZE.
type query struct {
	pattern           *regex
	symbols, measured []byte
	condition         map[byte]int
	reads             map[byte]byte
	overlap           bool
	within, quiet     int
	absent            byte
	// Measures read back rows before the match's last, and the row before each symbol's last, or its first.
	back      int
	fromFirst bool
}

func drawQuery(t *rapid.T) *query {
	q := &query{
		pattern: drawRegex(t, 3), condition: map[byte]int{}, reads: map[byte]byte{}, overlap: rapid.Bool().Draw(t, "overlap"),
		within: rapid.SampledFrom([]int{0, 0, 2, 4, 7}).Draw(t, "within"), quiet: rapid.SampledFrom([]int{0, 0, 0, 1, 3}).Draw(t, "quiet"),
	}
	q.back, q.fromFirst = rapid.IntRange(0, 2).Draw(t, "back"), rapid.Bool().Draw(t, "fromFirst")
	if q.quiet > 0 {
		q.absent = rapid.SampledFrom([]byte("DA")).Draw(t, "absent")
	}
	q.symbols = slices.DeleteFunc([]byte("ABCD"), func(s byte) bool { return s != q.absent && !strings.Contains(q.pattern.String(), string(s)) })
	q.measured = slices.DeleteFunc(slices.Clone(q.symbols), func(s byte) bool { return !strings.Contains(q.pattern.String(), string(s)) })
	choices := rapid.SampledFrom([]int{4, len(conditions)}).Draw(t, "choices")
	for _, s := range q.symbols {
		q.condition[s], q.reads[s] = rapid.IntRange(0, 999).Draw(t, "condition")%choices, rapid.SampledFrom(q.symbols).Draw(t, "reads")
	}
	return q
}

func (q *query) String() string {
	text, previous := fmt.Sprintf("PARTITION BY ?k MEASURES (COUNT(*) AS ?n) (PREV(?x, %d) AS ?p)", q.back), "@.?x"
	if q.fromFirst {
		previous = "FIRST(@.?x)"
	}
	var definitions []string
	for _, s := range q.symbols {
		if slices.Contains(q.measured, s) {
			text += strings.ReplaceAll(" (COUNT(@.*) AS ?n@) (SUM(@.TIMESTAMP()) AS ?t@) (LAST(@.?x, 1) AS ?l@) (PREV("+previous+") AS ?p@)", "@", string(s))
		}
		if c := q.condition[s]; c > 0 {
			definitions = append(definitions, string(s)+" AS "+strings.ReplaceAll(conditions[c].text, "S.", string(q.reads[s])+"."))
		}
	}
	if q.overlap {
		text += " AFTER MATCH SKIP TO NEXT ROW"
	}
	text += fmt.Sprintf(" PATTERN (%v)", q.pattern)
	if q.within > 0 {
		text += fmt.Sprintf(" WITHIN %d", q.within)
	}
	if q.quiet > 0 {
		text += fmt.Sprintf(" NOT FOLLOWED BY %c WITHIN %d", q.absent, q.quiet)
	}
	if len(definitions) > 0 {
		text += " DEFINE " + strings.Join(definitions, ", ")
	}
	return text
}

func (q *query) measures(v view) string {
	words := []string{strconv.Itoa(v.rows[0].k), strconv.Itoa(len(v.labels)), strconv.Itoa(v.x(0, -1, q.back))}
	index := -1
	if q.fromFirst {
		index = 0
	}
	for _, s := range q.measured {
		times := 0
		for _, i := range v.of(s) {
			times += v.rows[i].t
		}
		if len(v.of(s)) == 0 {
			times = -1
		}
		words = append(words, fmt.Sprint(len(v.of(s)), times, v.x(s, -2, 0), v.x(s, index, 1)))
	}
	return strings.ReplaceAll(strings.Join(words, " "), "-1", "-")
}

func (q *query) holds(v view, symbol byte, at int) bool {
	v.labels, v.at = v.labels+string(symbol), at
	return conditions[q.condition[symbol]].holds(v, q.reads[symbol], v.rows[at].x)
}

// A search backtracks from one start. It stops at the first way that is a match, or that needs a row which may still come.
type search struct {
	*query
	view
	open, unsure bool
}

func (s *search) walk(r *regex, labels string, then func(string) bool) (stop bool) {
	switch r.kind {
	case ' ':
		return s.walk(r.a, labels, func(labels string) bool { return s.walk(r.b, labels, then) })
	case '|':
		return s.walk(r.a, labels, then) || s.walk(r.b, labels, then)
	case '*':
		return s.repeat(r, 0, labels, then)
	}
	at := s.start + len(labels)
	if at == len(s.rows) {
		s.unsure = s.open
		return s.open
	}
	inTime := s.within == 0 || s.rows[at].t-s.rows[s.start].t < s.within
	return inTime && s.holds(view{s.rows, s.start, at, labels}, r.kind, at) && then(labels+string(r.kind))
}

func (s *search) repeat(r *regex, done int, labels string, then func(string) bool) bool {
	again := func() bool {
		return s.walk(r.a, labels, func(more string) bool {
			if more == labels && done+1 >= r.least {
				return then(more)
			}
			return s.repeat(r, done+1, more, then)
		})
	}
	switch {
	case done < r.least:
		return again()
	case done == r.most:
		return then(labels)
	case r.reluctant:
		return then(labels) || again()
	default:
		return again() || then(labels)
	}
}

// A found is a result, with what orders it.
type found struct {
	text                string
	start, first, ready int
}

// certain returns the results of one partition that nothing can change, given its rows up to now.
func (q *query) certain(rows []event, now int, ended bool) (results []found) {
	for start := 0; start < len(rows); start++ {
		s := &search{query: q, view: view{rows: rows, start: start}, open: !ended && (q.within == 0 || now < rows[start].t+q.within)}
		stopped := s.walk(q.pattern, "", func(labels string) bool {
			s.labels, s.at = labels, start+max(len(labels)-1, 0)
			return true
		})
		if s.unsure && !q.overlap {
			break
		}
		if !stopped || s.unsure {
			continue
		}
		if f, ok := s.result(now, ended); ok {
			results = append(results, f)
		}
		if !q.overlap {
			start = s.at
		}
	}
	return results
}

func (s *search) result(now int, ended bool) (found, bool) {
	t := s.rows[s.at].t + s.quiet
	f := found{text: fmt.Sprintf("%d: %s", t, s.measures(s.view)), start: s.start, first: s.rows[s.start].t}
	if s.quiet == 0 {
		return f, true
	}
	for at := s.start + len(s.labels); at < len(s.rows); at++ {
		if s.rows[at].t < t && s.holds(s.view, s.absent, at) {
			return f, false
		}
	}
	if f.ready, f.first = t, t; t > now {
		f.text += " partial"
	}
	return f, t <= now || ended
}
