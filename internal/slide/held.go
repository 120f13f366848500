package slide

// Held returns the elements in the window, numbered from the start of the
// stream: from up to to, less the first cut triples of the first one's graph.
func (w *Window) Held() (from, to, cut int) { return w.held.from, w.held.to, w.held.cut }
