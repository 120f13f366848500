package framing

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
)

// Without named graphs, an element is a subject's statements. One pass cannot take back
// such an element, so where a later part of the document puts it in doubt there is a warning.

// The terms of a Linked Data Event Stream that decide what its elements are.
var (
	TreeMember    = term.Make(term.IRI, "https://w3id.org/tree#member")
	TimestampPath = term.Make(term.IRI, "https://w3id.org/ldes#timestampPath")
)

const sortRemedy = "if so, make the file a stream with rsp sort"

func (f *Framer) noteMember(member term.Key, pos diag.Pos) {
	if f.members == nil {
		f.members, f.listedAt = map[term.Key]bool{}, pos
	}
	f.members[member] = true
}

// takeMember reports whether the unit may be an element: once a document has
// listed members, other subjects are not, even if they have a time.
func (f *Framer) takeMember() bool {
	u := &f.unit
	listed := f.members[u.name]
	if delete(f.members, u.name); listed || u.hasGraph() {
		return true
	}
	if !u.afterMembers {
		f.unlisted++
	}
	return !u.afterMembers
}

// checkMembers warns if more subjects became elements before the list of members than it can account for.
func (f *Framer) checkMembers() {
	if f.members != nil && f.unlisted > len(f.members) && !f.messages {
		f.Scattered = true
		f.warn("members", f.errorAt(f.listedAt, "the members are listed only here, and some subjects before were taken as elements although they seem to be none", sortRemedy))
	}
}

// noteSubject counts an element that is a subject's statements, and warns if they leave a labelled blank node undescribed.
func (f *Framer) noteSubject(statements []statement) {
	f.subjects++
	if f.Scattered || !slices.ContainsFunc(statements, func(s statement) bool { return s.object.Tag() == term.Blank }) {
		return
	}
	described := map[term.Key]bool{}
	for _, s := range statements {
		described[s.subject] = true
	}
	for _, s := range statements {
		if s.object.Tag() == term.Blank && !described[s.object] && Show(s.object) != unlabelled {
			f.Scattered = true
			f.warn("undescribed", f.errorAt(s.objectPos,
				fmt.Sprintf("the element %s has no statement about %s, which may be described beside another", Show(f.unit.name), Show(s.object)), sortRemedy))
			return
		}
	}
}

// noteFirstGraph warns if elements came before it whose annotations were taken for their graphs.
func (f *Framer) noteFirstGraph(pos diag.Pos) {
	if f.sawGraph = true; f.subjects > 0 {
		f.warn("subjects", f.errorAt(pos, "this is the first named graph, so each element before it has the statements about its name as its graph",
			"if those are annotations of an empty graph, write that graph as NAME { }"))
	}
}
