package turtle

// prefixes maps each declared prefix to the key of its namespace IRI. The zero
// value has none. A small cache in front of the map saves hashing every name.
type prefixes struct {
	all    map[string]binding
	recent [64]binding
}

type binding struct{ prefix, namespace string }

func (t *prefixes) slot(prefix []byte) *binding {
	n := uint(len(prefix))
	if n > 0 {
		n += 5*uint(prefix[0]) + 3*uint(prefix[n-1])
	}
	return &t.recent[n%uint(len(t.recent))]
}

// lookup returns "" for a prefix that is not declared.
func (t *prefixes) lookup(prefix []byte) string {
	slot := t.slot(prefix)
	if slot.prefix != string(prefix) || slot.namespace == "" {
		*slot = t.all[string(prefix)]
	}
	return slot.namespace
}

// declare reports whether it changed anything.
func (t *prefixes) declare(prefix, namespace []byte) bool {
	if t.lookup(prefix) == string(namespace) {
		return false // streams often repeat their declarations in every message
	}
	if t.all == nil {
		t.all = map[string]binding{}
	}
	b := binding{string(prefix), string(namespace)}
	t.all[b.prefix] = b
	*t.slot(prefix) = b
	return true
}
