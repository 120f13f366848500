package records

import (
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// setHeader makes the current line the header. An empty heading is named by its position.
func (r *csvReader) setHeader() error {
	keys, names := make([]string, r.line.width()), map[string]bool{}
	for i := range keys {
		if keys[i] = strings.Clone(trim(r.line.cells[i])); keys[i] == "" {
			keys[i] = "column " + strconv.Itoa(i+1)
		}
		if r.cell = i; len(keys[i]) > maxKey {
			return r.place(longKey(keys[i]), r.cellPos())
		}
		names[variableName(keys[i])] = true
	}
	before, changed := r.headings, len(keys) != len(r.headings)
	r.columns, r.headings, r.remarks = r.columns[:0], map[string]bool{}, len(r.line.cells) > 1
	taken := map[string]string{}
	for i, key := range keys {
		r.cell = i
		name := r.respell(key, names)
		if other, ok := taken[name]; ok {
			return r.place(clash(other, key, name), r.cellPos())
		}
		v, f := r.declare(name, name) // a later header may spell it otherwise
		if f != nil {
			return r.place(f, r.cellPos())
		}
		r.columns, r.headings[key], taken[name] = append(r.columns, v), true, key
		changed = changed || !before[key]
	}
	if before != nil && (changed || len(keys) == 1) {
		r.warn(faultf("if it is a record, change the headings that it repeats", "this row is taken as a new header"), r.in.at)
	}
	return nil
}

// respell returns a heading's variable. That is the program's, if it differs only in
// letter case, the program has no other like it, and no other heading is spelled so.
func (r *csvReader) respell(key string, names map[string]bool) string {
	name := variableName(key)
	like := r.spellings(name)
	if len(like) != 1 || names[like[0]] {
		return name
	}
	if r.variables[like[0]] == nil {
		r.warn(faultf("spell them alike", "the heading %s is read as ?%s, from which it differs in letter case", diag.Quote(key), like[0]), r.cellPos())
	}
	return like[0]
}

// spellings returns the program's variables that are the given one but for letter case.
func (r *csvReader) spellings(name string) (like []string) {
	for named := range r.named {
		if strings.EqualFold(name, named) {
			like = append(like, named)
		}
	}
	return like
}

// repeatsHeader reports whether the current line is the header of a file that has been appended:
// it has all the headings, or most of it is headings, and nothing in it is a number or a date.
func (r *csvReader) repeatsHeader(width int) bool {
	cells := r.line.cells[:width]
	if !r.headings[trim(cells[0])] && !r.headings[trim(cells[width-1])] {
		return false
	}
	known := map[string]bool{}
	for _, cell := range cells {
		if cell = trim(cell); r.headings[cell] {
			known[cell] = true
		} else if isTyped(cell) {
			return false
		}
	}
	return len(known) == len(r.headings) || len(known) > 1 && 2*len(known) > width
}
