package framing

import "github.com/rdfstream/rsp/internal/term"

// Show writes a term as the framer's own messages do.
func Show(key term.Key) string { return show(key) }
