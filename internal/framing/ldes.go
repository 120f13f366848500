package framing

import "github.com/rdfstream/rsp/internal/term"

// The terms of a Linked Data Event Stream that decide what its elements are.
var (
	treeMember    = term.Make(term.IRI, "https://w3id.org/tree#member")
	timestampPath = term.Make(term.IRI, "https://w3id.org/ldes#timestampPath")
)

func (f *Framer) noteMember(member term.Key) {
	if f.members == nil {
		f.members = map[term.Key]bool{}
	}
	f.members[member] = true
}

// takeMember reports whether the unit may be an element: once a document has
// listed members, other subjects are not, even if they have a time.
func (f *Framer) takeMember() bool {
	u := &f.unit
	listed := f.members[u.name]
	delete(f.members, u.name)
	return listed || u.hasGraph || !u.afterMembers
}
