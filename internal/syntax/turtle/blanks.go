package turtle

import (
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
)

// blanks makes the keys of blank nodes, as [syntax.Document] lays them down.
type blanks struct {
	scope      string
	message    int64 // counted from 1, or 0 in a document without messages
	unlabelled int64 // how many the document or message has had
}

func (b *blanks) nextMessage() {
	b.message++
	b.unlabelled = 0
}

func (b *blanks) start(dst []byte) []byte {
	dst = append(append(dst, byte(term.Blank)), b.scope...)
	if b.message > 0 {
		dst = strconv.AppendInt(append(dst, '-'), b.message, 10)
	}
	return dst
}

func (b *blanks) labelled(dst, label []byte) []byte {
	return append(append(b.start(dst), '_'), label...)
}

func (b *blanks) fresh(dst []byte) []byte {
	b.unlabelled++
	return strconv.AppendInt(append(b.start(dst), '-'), b.unlabelled, 10)
}
