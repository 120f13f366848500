package stored

import (
	"maps"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A Place is how far an input has been read. Log is empty while its stream does not exist.
type Place struct {
	Log string
	Seq uint64
	// Stepped is set if the stream is another query's stepped results.
	Stepped bool
	// Since is the place in the static data when the stream appeared. All of the stream comes after that.
	Since uint64
}

// Progress is how far a query has read its inputs, by their names, and the static data.
type Progress struct {
	Inputs map[string]Place
	Static uint64
}

// Clone returns a copy that shares nothing.
func (p Progress) Clone() Progress { return Progress{maps.Clone(p.Inputs), p.Static} }

func (p *Progress) code(c *wire.Codec) {
	places(c, &p.Inputs)
	wire.Int(c, &p.Static)
}

func places(c *wire.Codec, m *map[string]Place) {
	wire.Map(c, m, func(c *wire.Codec, place *Place) {
		wire.Text(c, &place.Log)
		wire.Int(c, &place.Seq)
		c.Bool(&place.Stepped)
		wire.Int(c, &place.Since)
	})
}

// A Mark is how far one output has come: the latest time that it has emitted, and its frontier.
type Mark struct{ Latest, Frontier timestamp.Instant }

func marks(c *wire.Codec, m *map[string]Mark) {
	wire.Map(c, m, func(c *wire.Codec, mark *Mark) { ints(c, &mark.Latest, &mark.Frontier) })
}

// A Commit is the head of an entry of results. It and the entries before it have all the results that
// reading as far as Progress gives, and the first Begun that the next entry of the input Next gives.
type Commit struct {
	Generation int64
	Progress   Progress
	Next       string
	Begun      int64
	// Static is the furthest that any generation has come in the static data. To other queries the entry comes after that change.
	Static uint64
	// Count is the latest ID given, and Latest the latest time of any result.
	Count  uint64
	Latest timestamp.Instant
	// Marks are by the name of each output or, if it has none, by "." and its number.
	Marks map[string]Mark
	// Rebuilt is set in the commit of a part if an earlier generation had taken its steps.
	Rebuilt bool
	// Taken, in that of a last stage, is how far every part had read the streams for it.
	Taken map[string]Place
}

// Code describes the head.
func (m *Commit) Code(c *wire.Codec) {
	wire.Int(c, &m.Generation)
	m.Progress.code(c)
	wire.Text(c, &m.Next)
	wire.Int(c, &m.Begun)
	ints(c, &m.Static, &m.Count)
	wire.Int(c, &m.Latest)
	marks(c, &m.Marks)
	c.Bool(&m.Rebuilt)
	places(c, &m.Taken)
}

// A Result is what one evaluation emitted, or one row or element of a pipeline.
type Result struct {
	// ID is 0 if a statement of the program reads the output, so that subscribers do not get it.
	ID     uint64
	Stream string
	Time   timestamp.Instant
	Unit   time.Duration
	// One of these is set. The table has no Stream and no Time. A share is what a part has for the last stage.
	Table   *results.Table
	Element *syntax.Element
	Share   string
}

// Results describes the body of an entry of results.
func Results(c *wire.Codec, list *[]Result) {
	wire.List(c, list, func(c *wire.Codec, r *Result) {
		if wire.Text(c, &r.Share); r.Share != "" {
			return
		}
		wire.Int(c, &r.ID)
		wire.Text(c, &r.Stream)
		wire.Int(c, &r.Time)
		wire.Int(c, &r.Unit)
		if graph := r.Element != nil; c.Bool(&graph) {
			element(c, &r.Element)
		} else {
			table(c, &r.Table)
		}
	})
}

func element(c *wire.Codec, at **syntax.Element) {
	if c.Reading() {
		*at = &syntax.Element{}
	}
	e := *at
	wire.Key(c, &e.Name)
	wire.Triples(c, &e.About)
	wire.Triples(c, &e.Graph)
}

func table(c *wire.Codec, at **results.Table) {
	if c.Reading() {
		*at = &results.Table{}
	}
	t := *at
	if c.Bool(&t.Ask) {
		c.Bool(&t.Boolean)
		return
	}
	wire.List(c, &t.Vars, wire.Text)
	wire.Int(c, &t.Rows)
	wire.List(c, &t.Cells, wire.Key)
	c.Require(len(t.Cells) == t.Rows*len(t.Vars))
}

// A Checkpoint is the head of an entry whose body is a network's state, once it has read as far as Progress.
type Checkpoint struct {
	Generation int64
	Progress   Progress
	Inputs     map[string]Reading
}

// A Reading is what a query knows of one input, beside its place.
type Reading struct {
	// Settings are the stream's, as they stood there.
	Settings string
	// Keep is the place after which the windows have their elements. Trail samples the places that follow it.
	Keep  uint64
	Trail []Step
	// Skipped counts what the query could not use, and Reasons has why for the latest.
	Skipped int64
	Reasons []diag.Error
	// Taken, if the input is a part's shares, is how far that had read the streams there.
	Taken map[string]Place
}

// A Step is a place in an input, and the latest time of anything that the query has taken up to there.
type Step struct {
	Seq    uint64
	Latest timestamp.Instant
}

// Code describes the head.
func (k *Checkpoint) Code(c *wire.Codec) {
	wire.Int(c, &k.Generation)
	k.Progress.code(c)
	wire.Map(c, &k.Inputs, func(c *wire.Codec, r *Reading) {
		wire.Text(c, &r.Settings)
		wire.Int(c, &r.Keep)
		wire.List(c, &r.Trail, func(c *wire.Codec, step *Step) {
			wire.Int(c, &step.Seq)
			wire.Int(c, &step.Latest)
		})
		wire.Int(c, &r.Skipped)
		wire.List(c, &r.Reasons, reason)
		places(c, &r.Taken)
	})
}
