package network_test

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A post is an entry of a stream's log: a batch and then, unless that is [timestamp.Min], a heartbeat.
type post struct {
	stream    string
	graphs    [][]framing.Element
	records   []row.Row
	heartbeat timestamp.Instant
	silence   time.Duration // that has brought the heartbeat, or 0
}

func (p post) String() string {
	text := "post to " + p.stream + ":\n"
	for _, g := range p.graphs {
		text += fmt.Sprintf("  %s at %s: %s\n", short(g[0].Name), g[0].Format(g[0].Time), strings.Join(tripleLines(g[0].Graph), " . "))
	}
	for _, r := range p.records {
		text += fmt.Sprintln(" ", r.Decode())
	}
	if p.heartbeat != timestamp.Min {
		text += fmt.Sprintln("  heartbeat", p.heartbeat)
	}
	return text
}

// A portion is what one partition has of a post.
type portion struct {
	post
	outline   partition.Outline
	positions []int32
}

func (p post) portion(scheme partition.Scheme, part int) portion {
	own := portion{post: post{stream: p.stream, heartbeat: p.heartbeat, silence: p.silence}, outline: partition.OutlineOf(p.graphs, p.records)}
	for i, g := range p.graphs {
		if of, reason := scheme.OfGraph(g); reason != nil {
			panic(reason)
		} else if of == part {
			own.graphs, own.positions = append(own.graphs, g), append(own.positions, int32(i))
		}
	}
	for i, r := range p.records {
		if scheme.OfRecord(r) == part {
			own.records, own.positions = append(own.records, r), append(own.positions, int32(i))
		}
	}
	return own
}

func (p post) push(in *network.Input) error {
	for _, g := range p.graphs {
		for track := 0; track < len(in.Tracks) && g[0].Track == 0; track++ {
			e := g[0]
			e.Track = track
			if err := in.Push(&e); err != nil {
				return err
			}
		}
	}
	for _, r := range p.records {
		if err := in.PushRecord(r); err != nil {
			return err
		}
	}
	return nil
}

func (p post) beat(in *network.Input) error {
	switch {
	case p.silence > 0:
		return in.Idle(p.heartbeat, p.silence)
	case p.heartbeat != timestamp.Min:
		return in.Advance(p.heartbeat)
	default:
		return nil
	}
}

func (p portion) give(n *network.Network, in *network.Input) error {
	if err := in.Batch(p.outline, p.positions, func() error { return p.push(in) }); err != nil {
		return err
	}
	return cmp.Or(p.beat(in), n.EndStep())
}

// A teamwork is a program, and what happens to it: in each era a change of the static data, and then posts.
type teamwork struct {
	text    string
	layouts map[string]network.Layout
	policy  order.Policy
	eras    []era
	// interleaved says that the results of different products must come in the same order too.
	interleaved bool
}

type era struct {
	change action
	posts  [][]post // of each stream
}

func (w teamwork) String() string {
	return fmt.Sprintf("%s\n%v, %v\n%v", w.text, w.layouts, w.policy, w.eras)
}

func (e era) String() string { return fmt.Sprint(e.change, e.posts) }

func (w teamwork) division() (network.Division, error) {
	program, err := sparql.Parse("q.rq", prologue+w.text, "")
	if err == nil {
		_, err = network.New(program, network.Options{})
	}
	if err != nil {
		return network.Division{}, err
	}
	return network.Divide(program, w.layouts), nil
}

func (w teamwork) driver(role *network.Role) (*driver, error) {
	stepped := func(string) bool { return false } // with which the driver times records by arrival
	d := &driver{text: w.text, options: network.Options{Role: role, Stepped: stepped}, policy: w.policy, graphs: map[term.Key]bool{}}
	return d, d.start()
}

// A member is a part, with its log of shares.
type member struct {
	*driver
	shares   [][]byte
	gathered int
}

// take plays an era's posts in an order of its own. Now and then it goes back to a checkpoint as after a crash, and
// repeats the posts since, whose shares are already in the log.
func (m *member) take(g *generator, w teamwork, posts []post) error {
	var saved []byte
	since, shared := 0, 0
	for i := 0; i < len(posts); i++ {
		if i == 0 || g.percent(30) {
			saved, since, shared = m.Save(), i, len(m.shares)
		}
		if err := m.step(w, posts[i], func(data []byte) { m.shares = append(m.shares, data) }); err != nil {
			return err
		}
		if !g.percent(15) {
			continue
		}
		if err := m.start(); err != nil {
			return err
		}
		err, repeated := m.Restore(saved), shared
		for _, p := range posts[since : i+1] {
			err = cmp.Or(err, m.step(w, p, func([]byte) { repeated++ }))
		}
		if err != nil || repeated != len(m.shares) {
			return fmt.Errorf("%d shares, and %d when repeated: %w", len(m.shares), repeated, err)
		}
	}
	m.inspect()
	return nil
}

func (m *member) step(w teamwork, p post, share func([]byte)) error {
	m.Share = func(data []byte) error {
		share(data)
		return nil
	}
	if in := m.input(p.stream); in != nil {
		return p.portion(w.layouts[in.Stream].Scheme, m.options.Role.Part).give(m.Network, in)
	}
	return nil
}

// inspect makes the calls that must work in any role, and leaves nothing in the log.
func (d *driver) inspect() {
	length := len(d.log)
	d.observe()
	d.logf("%s %v %v %v %d", d.Explain(), d.Warnings(), d.ExpressionErrors(), d.Diagram(), d.Bytes())
	d.log = d.log[:length]
}

// gather gives the last stage all the shares, in any order.
func gather(g *generator, last *driver, members []*member) error {
	for {
		behind := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.gathered == len(m.shares) })
		if len(behind) == 0 {
			last.inspect()
			return nil
		}
		m := oneOf(g, behind...)
		part, results := m.options.Role.Part, last.results
		waiting := last.Waiting(part)
		if err := last.Gather(part, m.shares[m.gathered]); err != nil {
			return err
		}
		if m.gathered++; !waiting && last.results > results {
			return fmt.Errorf("the last stage was not waiting for part %d, whose share has brought a result", part)
		}
		if g.percent(6) {
			if err := last.restart(g); err != nil {
				return err
			}
		}
	}
}

func shuffled[T any](g *generator, lists [][]T) (merged []T) {
	for lists = slices.Clone(lists); len(lists) > 0; {
		if i := g.IntN(len(lists)); len(lists[i]) == 0 {
			lists = slices.Delete(lists, i, i+1)
		} else {
			merged, lists[i] = append(merged, lists[i][0]), lists[i][1:]
		}
	}
	return merged
}

// play compares the divided program with the undivided one after each era, and returns the number of results.
func (w teamwork) play(g *generator, count int) (results int, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, w)
		}
	}()
	drivers, members := make([]*driver, count+2), make([]*member, count)
	for i := range drivers {
		role := &network.Role{Layouts: w.layouts, Part: i - 2}
		if i == 0 {
			role = nil
		}
		if drivers[i], err = w.driver(role); err != nil {
			return 0, err
		}
		if i >= 2 {
			members[i-2] = &member{driver: drivers[i]}
		}
	}
	for _, e := range w.eras {
		if err := w.playEra(g, e, drivers, members); err != nil {
			return 0, err
		}
	}
	return drivers[0].results, nil
}

func (w teamwork) playEra(g *generator, e era, drivers []*driver, members []*member) (err error) {
	whole, last := drivers[0], drivers[1]
	for _, d := range drivers {
		err = cmp.Or(err, e.change.do(d))
	}
	for _, p := range shuffled(g, e.posts) {
		if in := whole.input(p.stream); in != nil {
			err = cmp.Or(err, p.push(in), p.beat(in))
		}
	}
	for _, m := range members {
		err = cmp.Or(err, m.take(g, w, shuffled(g, e.posts)))
	}
	if err = cmp.Or(err, gather(g, last, members)); err != nil {
		return err
	}
	want, got := w.said(whole), w.said(last)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return fmt.Errorf("\nwant %s\n got %s", want[i], got[i])
		}
	}
	return nil
}

// said returns a network's results and frontiers.
func (w teamwork) said(d *driver) []string {
	lines := slices.DeleteFunc(slices.Clone(d.log), func(line string) bool { return !strings.HasPrefix(line, "product") })
	if !w.interleaved {
		product := func(line string) string { return strings.Fields(line)[1] }
		slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(product(a), product(b)) })
	}
	for _, p := range d.Products {
		lines = append(lines, fmt.Sprintf("%s, read %v, stepped %v, at %s", p.Name, p.Read(), p.Stepped(), p.Frontier()))
	}
	return append(lines, "nothing more")
}
