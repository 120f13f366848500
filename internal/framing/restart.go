package framing

// Restart readies the framer for a message that is a document of its own, and forgets what is left of the one
// before. Only the predicates that it has chosen to follow, its counts and its warnings carry over.
func (f *Framer) Restart() {
	f.unit.reset(nil)
	f.sawGraph, f.inside, f.members, f.subjects, f.unlisted = false, false, nil, 0, 0
	f.BeginMessages()
}
