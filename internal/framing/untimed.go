package framing

import (
	"fmt"
	"slices"
)

func (f *Framer) lenient() bool { return f.options.SkipUntimed || f.options.Static != nil }

// setAside counts statements that belong to no element, and passes them on if they are to be static data.
func (f *Framer) setAside(statements []statement) error {
	if f.Untimed += len(statements); f.options.Static == nil || len(statements) == 0 {
		return nil
	}
	return f.options.Static(triples(statements))
}

const untimedRemedy = "keep it as static data with --untimed static, or leave it out with --untimed skip"

func (f *Framer) stray(statements []statement) error {
	if len(statements) == 0 || f.lenient() {
		return f.setAside(statements)
	}
	s := statements[0]
	mistake := f.errorAt(s.pos,
		fmt.Sprintf("the statement %s %s … belongs to no element", Show(s.subject), Show(s.predicate.key)),
		untimedRemedy+"; if the file is a dump, in which the statements of an element stand apart, make it a stream with rsp sort")
	return f.reject(mistake, "", nil, statements)
}

// untimed deals with a graph that no track times.
func (f *Framer) untimed(about []statement) error {
	u := &f.unit
	if others := f.timesOfName(about); len(others) > 0 {
		f.Elsewhere, f.Other = f.Elsewhere+1, others[0]
		return nil
	}
	if f.lenient() {
		return f.setAside(slices.Concat(about, u.graph))
	}
	return f.reject(f.noStamp(), u.name, about, u.graph)
}

func (f *Framer) noStamp() error {
	u := &f.unit
	if u.anonymous {
		return f.errorAt(u.pos, fmt.Sprintf("this message or document has no %s", f.tracks[0]),
			"name the predicate that gives its time with --timestamp, "+untimedRemedy)
	}
	return f.errorAt(u.pos, fmt.Sprintf("graph %s has no timestamp", Show(u.name)), fmt.Sprintf(
		"put a %s statement about it just before or after it, %s; if the file is a dump, with its timestamps elsewhere, make it a stream with rsp sort",
		f.tracks[0], untimedRemedy))
}
