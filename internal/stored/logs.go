package stored

import (
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/wire"
)

func head[H any, P interface {
	*H
	Code(*wire.Codec)
}](c *wire.Codec, h *H) {
	P(h).Code(c)
}

// The formats of the logs. That of results is completed by whoever keeps more with them in memory.
var (
	StreamLog     = journal.Format[Stream, []Batch]{Head: head[Stream], Body: codeBatches, Split: split, Join: join}
	KeyLog        = journal.Format[int64, []Key]{Head: wire.Int[int64], Body: codeKeys}
	DigestLog     = journal.Format[Block, Sums]{Head: head[Block], Body: sums}
	StaticLog     = journal.Format[Static, []Change]{Head: head[Static], Body: codeChanges}
	CheckpointLog = journal.Format[Checkpoint, string]{Head: head[Checkpoint], Body: wire.Text[string]}
	CommitHead    = head[Commit]
)
