package intake

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

func (r Reader) elements(p *Post, doc Document, format read.Format) error {
	if len(p.Timing) == 0 {
		if err := r.infer(p, doc, format); err != nil || len(p.Timing) == 0 {
			return err
		}
	}
	grouper := stream.Grouper{Yield: func(g stream.Graph) error {
		if p.size += Size(g[0].Graph...) + Size(g[0].About...); p.size > r.Limit {
			return TooLarge(doc.File, r.Limit)
		}
		if g[0].Track < 0 {
			p.warn(&diag.Error{
				File: doc.File, Pos: g[0].Pos, Cause: fmt.Sprintf("a graph is timed by %s and not by %s, so only a window with BY takes it", framing.Show(g[0].Predicate), p.Timing[0]),
				Remedy: `check the predicate, or add it to the setting "timestamp"`,
			})
		}
		if doubt := g.Restamped(); doubt != nil {
			doubt.File, doubt.Pos = doc.File, g[0].Pos
			p.warn(doubt)
		}
		p.Graphs, p.files = append(p.Graphs, g), append(p.files, doc.File)
		return nil
	}}
	if err := r.frame(p, doc, format, grouper.Add); err != nil {
		return err
	}
	return grouper.Flush()
}

// infer sets the post's timing to what its first element shows.
func (r Reader) infer(p *Post, doc Document, format read.Format) error {
	found, trial := errors.New("found"), *p
	err := r.frame(&trial, doc, format, func(e *framing.Element) error {
		p.Timing = []string{trackName(framing.Track{e.Predicate})}
		return found
	})
	if errors.Is(err, found) {
		return nil
	}
	p.Warnings, p.Rejects = trial.Warnings, trial.Rejects
	return err
}

func (r Reader) frame(p *Post, doc Document, format read.Format, yield func(*framing.Element) error) error {
	d := r.syntax(p, doc)
	options := framing.Options{
		File: doc.File, Scope: d.Scope, Whole: r.Rules.whole, Zone: r.Rules.Zone, Unit: r.Rules.Unit, SkipUntimed: r.Rules.skipUntimed,
		AllPredicates: len(p.Timing) > 0, Now: func() timestamp.Instant { return r.Arrival }, Warn: p.warn, Tracks: []framing.Track{nil},
	}
	for i, name := range p.Timing {
		track, err := setting.Track(name, nil)
		if err != nil {
			return err
		}
		options.Tracks = append(options.Tracks[:i], track)
	}
	if d.Skip != nil {
		options.Skip = func(reason *diag.Error, spoilt *syntax.Element) error {
			p.reject(reason, nquads(spoilt))
			return nil
		}
	}
	framer := framing.New(options, yield)
	if doc.Message {
		framer.BeginMessages()
	}
	err := format.Read(bytes.NewReader(doc.Data), d, framer)
	if err == nil {
		err = framer.EndMessage()
	}
	switch {
	case err != nil:
	case framer.Elsewhere > 0:
		err = &diag.Error{
			File: doc.File, Cause: fmt.Sprintf("something is timed only by %s, and the stream by %s", framing.Show(framer.Other), strings.Join(p.Timing, ", ")),
			Remedy: `give it the stream's timestamp, or add its predicate to the setting "timestamp"`,
		}
	case framer.Untimed > 0:
		p.warn(&diag.Error{File: doc.File, Cause: fmt.Sprintf("statements that belong to no element were skipped: %d", framer.Untimed), Remedy: "put static data in /graphs"})
	}
	return err
}

func nquads(e *syntax.Element) string {
	var text strings.Builder
	if err := write.NewNQuads(&text).WriteElement(e); err != nil {
		return "# " + err.Error()
	}
	return text.String()
}

// Retime returns a stored graph's element by a predicate, which may lie inside it or have an integer. It returns nil if there is none.
func (r *Rules) Retime(g stream.Graph, by term.Key) (timed *framing.Element, err error) {
	for i := range g {
		if g[i].Predicate == by {
			return &g[i], nil
		}
	}
	framer := framing.New(framing.Options{Tracks: []framing.Track{{by}}, Zone: r.Zone, Unit: r.Unit, SkipUntimed: true}, func(e *framing.Element) error {
		if timed == nil && e.Name == g[0].Name {
			timed = new(*e)
		}
		return nil
	})
	content := g.Content()
	pass := func(triples []term.Triple, graph term.Key) {
		for _, t := range triples {
			if err == nil {
				err = framer.Quad(&syntax.Quad{Subject: term.Bytes(t.Subject), Predicate: term.Bytes(t.Predicate), Object: term.Bytes(t.Object), Graph: term.Bytes(graph)})
			}
		}
	}
	err = framer.OpenGraph(term.Bytes(content.Name), diag.Pos{})
	pass(content.Graph, content.Name)
	if pass(content.About, ""); err == nil {
		err = framer.EndMessage()
	}
	return timed, err
}
