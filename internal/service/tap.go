package service

import (
	"maps"
	"time"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
)

// A tap samples what leaves by a port of a running task. Each time that somebody looks, it has room for
// so many rows more. It is removed once nobody has looked for a while.
type tap struct {
	stop func()
	// made tells it from an earlier tap of its port.
	made   int64
	looked time.Time
	room   int
	// kept has the latest of the results taken so far.
	kept  []stored.Result
	taken int
}

const (
	tapRoom = 200
	// tapLife outlasts a round of inquiries to busy workers. A tap that is full costs next to nothing.
	tapLife = 15 * time.Second
	// sampleSize keeps a sample within what one worker can tell another.
	sampleSize = 512 << 10
)

// A watch asks for what a port's tap has taken after so many. The first, which has no tap to go by, gets nothing.
type watch struct {
	Port  network.Port
	Tap   int64
	After int
}

// A sample answers a watch, and has the next. Found is set if the task has the port.
type sample struct {
	Found bool
	Lines [][]byte
	Next  watch
}

func (r *run) sample(w watch) sample {
	t := r.taps[w.Port]
	if t == nil {
		t = &tap{made: time.Now().UnixNano()}
		if t.stop = r.net.Tap(w.Port, func() bool { return t.room > 0 }, t.take); t.stop == nil {
			return sample{Next: w}
		}
		if r.taps == nil {
			r.taps = map[network.Port]*tap{}
		}
		r.taps[w.Port] = t
	}
	t.looked, t.room = time.Now(), tapRoom
	found := sample{Found: true, Next: watch{w.Port, t.made, t.taken}}
	if w.Tap == t.made {
		found.Lines = renderAll(last(t.kept, t.taken-w.After), sampleSize)
	}
	return found
}

func (t *tap) take(result *network.Result) {
	kept, rows := keepSome(result, t.room)
	t.kept, t.taken, t.room = append(last(t.kept, tapRoom), kept), t.taken+1, t.room-rows
}

// keepSome is keep for at most so many of a result's rows or triples, and returns how many it has.
func keepSome(result *network.Result, most int) (kept stored.Result, rows int) {
	short := *result
	if e := result.Element; e != nil {
		short.Element = new(*e)
		short.Element.Graph = e.Graph[:min(len(e.Graph), most)]
		rows = len(short.Element.Graph)
	} else {
		short.Table = new(*result.Table)
		rows = min(short.Table.Rows, most)
		short.Table.Rows, short.Table.Cells = rows, short.Table.Cells[:rows*len(short.Table.Vars)]
	}
	kept, _ = keep(&short)
	return kept, max(rows, 1)
}

// renderAll leaves out what would take it past a size.
func renderAll(results []stored.Result, room int) (lines [][]byte) {
	to := newRenderer()
	for i := range results {
		if line := to.line(&results[i]); len(line) <= room {
			lines, room = append(lines, line), room-len(line)
		}
	}
	return lines
}

func (r *run) dropTaps() {
	maps.DeleteFunc(r.taps, func(_ network.Port, t *tap) bool {
		unwatched := time.Since(t.looked) > tapLife
		if unwatched {
			t.stop()
		}
		return unwatched
	})
}
