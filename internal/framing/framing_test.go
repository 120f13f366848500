package framing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

const prologue = `PREFIX : <x:> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX time: <http://www.w3.org/2006/time#> ` +
	`PREFIX tree: <https://w3id.org/tree#> PREFIX ldes: <https://w3id.org/ldes#> `

var times = strings.NewReplacer("T1", `"1970-01-01T00:00:01Z"`, "T2", `"1970-01-01T00:00:02Z"`, "T3", `"1970-01-01T00:00:03Z"`, "AT", "prov:generatedAtTime")

func by(tracks ...string) Options {
	var o Options
	for _, path := range tracks {
		var track Track
		for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
			track = append(track, term.Make(term.IRI, "x:"+step))
		}
		o.Tracks = append(o.Tracks, track)
	}
	return o
}

func with(o Options, change func(*Options)) Options {
	change(&o)
	return o
}

// brief writes the last part of each predicate.
func brief(triples []term.Triple) string {
	return strings.Join(convert(triples, func(t term.Triple) string {
		return t.Predicate.Value()[strings.LastIndexAny(t.Predicate.Value(), ":#")+1:]
	}), " ")
}

// frame returns each element as name@second (about) {graph}.
func frame(text string, o Options) (*Framer, string, error) {
	var found []string
	if o.Static != nil {
		o.Static = func(triples []term.Triple) error {
			found = append(found, "static "+brief(triples))
			return nil
		}
	}
	o.File, o.Scope = "in", "s"
	f := New(o, func(e *Element) error {
		about := strings.ReplaceAll(brief(e.About), "generatedAtTime", "AT")
		found = append(found, fmt.Sprintf("%s@%d (%s) {%s}", strings.TrimPrefix(e.Name.Value(), "x:"), e.Time.End/1e9, about, brief(e.Graph)))
		return nil
	})
	err := turtle.Read(strings.NewReader(prologue+"\n"+times.Replace(text)), turtle.TriG, syntax.Document{File: "in", Scope: "s"}, f)
	if err == nil {
		err = f.EndMessage()
	}
	return f, strings.Join(found, "; "), err
}

func TestFindsElements(t *testing.T) {
	static := func(o *Options) { o.Static = func([]term.Triple) error { return nil } }
	for _, c := range []struct {
		name, text string
		options    Options
		want       string
	}{
		{"timestamp before or after", `:g AT T1. :g {:s :a 1} :h {:s :b 1} :h AT T2.`, by(""), "g@1 (AT) {a}; h@2 (AT) {b}"},
		{"annotations on both sides", `:g :x 1; AT T1. :g {:s :a 1} :g :y [:z 1]. :h :x 1; AT T2. :h {}`, by(""), "g@1 (AT x y z) {a}; h@2 (AT x) {}"},
		{"a graph in two parts", `:g {:s :a 1} :g AT T1. :g {:s :b 1}`, by(""), "g@1 (AT) {a b}"},
		{"one name twice, timestamps first", `:g AT T1. :g {:s :a 1} :g :x 1; AT T2. :g {:s :b 1}`, by(""), "g@1 (AT) {a}; g@2 (AT x) {b}"},
		{"one name twice, timestamps last", `:g {:s :a 1} :g AT T1. :g {:s :b 1} :g AT T2.`, by(""), "g@1 (AT) {a}; g@2 (AT) {b}"},
		{"one name twice, in parts", `:g AT T1. :g {:s :a 1} :g :x 1. :g {:s :b 1} :g AT T2. :g {:s :c 1}`, by(""), "g@1 (AT x) {a b}; g@2 (AT) {c}"},
		{"one name, two predicates first", `:g :p T1. :g {:s :a 1} :g :q T2. :g {:s :b 1} :g :p T3. :g {:s :c 1}`, by("p", "q"), "g@1 (p) {a}; g@2 (q) {b}; g@3 (p) {c}"},
		{"one name, two predicates last", `:g {:s :a 1} :g :p T1. :g {:s :b 1} :g :q T2. :g {:s :c 1} :g :p T3.`, by("p", "q"), "g@1 (p) {a}; g@2 (q) {b}; g@3 (p) {c}"},
		{"one name, one predicate not followed", `:g :q T1. :g {:s :a 1} :g :p T2. :g {:s :b 1} :g :q T3. :g {:s :c 1}`, by("p"), "g@2 (p) {b}"},
		{"one name, times inside", `:g {:o :a 1; :at T1} :g {:o :b 1; :at T2} :g {:o :at T3; :c 1}`, by("at"), "g@1 (at) {a at}; g@2 (at) {b at}; g@3 (at) {at c}"},
		{"one time inside two parts", `:g {:o :a 1; :at T1} :g {:o :b 1; :at T1}`, by("at"), "g@1 (at) {a at b at}"},
		{"integers under a predicate not followed", `:g :p 1000. :g {} :h :q 2000. :h {}`, with(by("p"), func(o *Options) { o.Named = by("q").Tracks[0] }), "g@1 (p) {}"},
		{"a repeated timestamp", `:g AT T1, T1. :g {:s :a 1} :g AT T1.`, by(""), "g@1 (AT) {a}"},
		{"the only predicate", `:g :at T1. :g {:s :a 1} :h :at T2.`, by(""), "g@1 (at) {a}; h@2 (at) {}"},
		{"prov among others", `:g :at T3; AT T1. :g {}`, by(""), "g@1 (AT at) {}"},
		{"two tracks", `:g :p T1; :q T2. :g {:s :a 1} :h :q T3. :h {}`, by("p", "q"), "g@1 (p q) {a}; g@2 (q p) {a}; h@3 (q) {}"},
		{"all predicates", `:g :p T1; :q T2. :g {} :h :r T3. :h {}`, with(by(""), func(o *Options) { o.AllPredicates = true }), "g@1 (p q) {}; g@2 (q p) {}; h@3 (r) {}"},
		{"a time described first", `_:t time:inXSDDateTime T2. :g :at _:t. :g {}`, by("at"), "g@2 (at inXSDDateTime) {}"},
		{"integers", `:g :at 3000. :g {}`, by("at"), "g@3 (at) {}"},
		{"time inside", `:g {:o :at T1. :p :at T1} :h {:o :a 1; :at T2}`, by("at"), "g@1 (at) {at at}; h@2 (at) {a at}"},
		{"a path inside", `:g {:o :r [:at T1]. :other :at T3}`, by("r/at"), "g@1 (at) {r at at}"},
		{"subjects", `:o :a 1; :at T1; :r [:v 1]. :p :a 2; :at T2.`, by("at"), "o@1 (at) {a at r v}; p@2 (at) {a at}"},
		{"subjects by a path", `:o :r [:at T1]. :p :a 1; :r [:at T2].`, by("r/at"), "o@1 (at) {r at}; p@2 (at) {a r at}"},
		{"one subject twice", `:o :a 1; :at T1. :o :b 2; :at T2.`, by("at"), "o@1 (at) {a at}; o@2 (at) {b at}"},
		{"messages", `VERSION "1.2-messages" :o :at T1. :p :a 1. MESSAGE :o :at T2.`, by(""), "sm1@1 (at) {at a}; sm2@2 (at) {at}"},
		{"messages with graphs", `VERSION "1.2-messages" :g AT T1. :g {:s :a 1} MESSAGE :h AT T2.`, by(""), "g@1 (AT) {a}; h@2 (AT) {}"},
		{"a whole document", `:g {:s :a 1} :h {:s :at T1} :s :b 1.`, with(by("at"), func(o *Options) { o.Whole = true }), "sm1@1 (at) {a at b}"},
		{"members only", `:feed ldes:timestampPath :at; tree:member :m. :m :at T1; :a 1. :other :at T2; :b 1.`, with(by(""), static), "static timestampPath member; m@1 (at) {at a}; static at b"},
		{"static data first", `:s :x 1. :meta {:s :y 1} :g {:s :a 1} :g :at T1. :h {} :h :at T2.`, with(by(""), static), "static x; static y; g@1 (at) {a}; h@2 (at) {}"},
		{"dropped predicates", `:g {:s :a 1; :b 1} :g AT T1. :h AT T2. :h {:s :a 1; :b 1}`, with(by(""), func(o *Options) {
			o.Keep = func(p term.Key) bool { return p.Value() == "x:b" }
		}), "g@1 () {b}; h@2 () {b}"},
		{"arrival", `:g {:s :a 1} :h {:s :b 1} :h {:s :c 1}`, Options{Tracks: []Track{{Arrival}}, Now: func() timestamp.Instant { return 7e9 }}, "g@7 (AT) {a}; h@7 (AT) {b}; h@7 (AT) {c}"},
	} {
		_, got, err := frame(c.text, c.options)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, got, c.name)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{`:g AT T1. :g {} :h {}`, by(""), `^in:2:\d+: graph <x:h> has no timestamp.*rsp sort`},
		{`:g AT T1. :h AT T2. :g {} :h {}`, by(""), `graph <x:g> has no timestamp.*rsp sort`},
		{`:g AT T1. :g {} :s :p 1.`, by(""), `<x:s> <x:p> … belongs to no element.*--untimed`},
		{`:g :p T1; :q T2. :g {}`, by(""), `several timestamp predicates: <x:p>, <x:q>; choose one with --timestamp`},
		{`:g {:o :at T1}`, by(""), `--timestamp \(times are given by <x:at>\)`},
		{`:g AT "2026-13-01T00:00:00Z". :g {}`, by(""), `^in:2:25: .*2026-13-01`},
		{`:g AT 5. :g {}`, by(""), `--timestamp`},
		{`:g AT T1, T2. :g {}`, by(""), `has a second prov:generatedAtTime`},
		{`:g AT T1. :g {} :g AT T2.`, by(""), `has a second prov:generatedAtTime`},
		{`:o :a 1. :o :at T1. :o :a 2. :o :at T2.`, by("at"), `has a second <x:at>`},
		{`:g {:o :at T1. :p :at T2}`, by("at"), `one element has two times`},
		{`:g {:o :at T1} :h {:o :at T3} :h :at T2.`, by("at"), `differs from the one inside graph <x:h>`},
		{`:o :r [:v 1].`, by("r/at"), `leads from <x:o> to no time`},
		{`VERSION "1.2-messages" :o :at T1. MESSAGE :o :a 1.`, by("at"), `this message or document has no <x:at>`},
	} {
		_, _, err := frame(c.text, c.options)
		require.ErrorAs(t, err, new(*diag.Error), c.text)
		assert.Regexp(t, c.want, err.Error())
	}
}

func TestCountsWhatItSkips(t *testing.T) {
	f, got, err := frame(`:g :p T1. :g {} :h :q T2. :h {} :i {:s :a 1, 2} :s :b 1.`, with(by("p"), func(o *Options) { o.SkipUntimed = true }))
	require.NoError(t, err)
	assert.Equal(t, "g@1 (p) {}", got)
	assert.Equal(t, Counts{Untimed: 3, Elsewhere: 1, Other: term.Make(term.IRI, "x:q")}, f.Counts)
}

func TestWarnsOnceOfEachSlip(t *testing.T) {
	var warnings []string
	o := with(by("at"), func(o *Options) { o.Warn = func(w *diag.Error) { warnings = append(warnings, w.Error()) } })
	_, _, err := frame(`:g :at "2026-01-01 00:00:00Z". :h :at "2026-01-01 00:00:01Z". :i :at 1767225600. :j :at 1767225601.`, o)
	require.NoError(t, err)
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[1], "--time-unit s")
}

func TestWarnsOfElementsThatTheRestPutsInDoubt(t *testing.T) {
	for text, want := range map[string]string{
		`:o :at T1; :r _:u. _:u :v 1. :p :at T2; :r _:u.`: "<x:p> has no statement about _:u",
		`:m :at T1. :x :at T2. :feed tree:member :m.`:     "the members are listed only here",
		`:g :at T1; :x 1. :h :at T2. :h {}`:               "this is the first named graph",
		`:o :at T1; :r [], _:u. _:u :v 1.`:                "",
		`:m :at T1. :n :at T2. :feed tree:member :m, :n.`: "",
		`:g :at T1. :h :at T2. :h {}`:                     "",
	} {
		var got string
		_, _, err := frame(text, with(by("at"), func(o *Options) { o.SkipUntimed, o.Warn = true, func(w *diag.Error) { got += w.Cause } }))
		require.NoError(t, err, text)
		assert.Equal(t, want == "", got == "", text)
		assert.Contains(t, got, want, text)
	}
}

func TestAPauseAfterTheFirstTimestampEndsNothing(t *testing.T) {
	var graphs []int
	f := New(by("at"), func(e *Element) error {
		graphs = append(graphs, len(e.Graph))
		return nil
	})
	for _, text := range []string{`:g :at T1.`, `:g {:s :a 1}`} {
		require.NoError(t, turtle.Read(strings.NewReader(prologue+times.Replace(text)), turtle.TriG, syntax.Document{}, f))
		require.NoError(t, f.Pause())
	}
	assert.Equal(t, []int{1}, graphs)
}

func TestTimeIsKnownBeforeTheElementEnds(t *testing.T) {
	for text, o := range map[string]Options{
		`:g AT T1. :g {} :h AT T2. :h { :s :a 1 .`: by(""),
		`:g {:o :at T1} :h { :o :at T2 ; :a 1 .`:   by("at"),
	} {
		f, _, err := frame(text, o)
		require.ErrorContains(t, err, "ends")
		var expected []timestamp.Instant
		f.Expected(func(e *Element) { expected = append(expected, e.Time.Begin) })
		assert.Equal(t, []timestamp.Instant{2e9}, expected, text)
	}
}
