package console_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chips(labels ...string) (targets []string) {
	for _, label := range labels {
		targets = append(targets, ".hints button ~ "+label)
	}
	return targets
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestTheBorderCrossingWithTheMouseAlone(t *testing.T) {
	p := open(t, serve(t), "")
	p.drop("../../examples/patrol.trig")
	p.click("dialog button ~ Post")
	p.shows(".toasts", "patrol has accepted")
	p.click("a ~ New query", "[data-add=stream]")
	p.click(chips("patrol")...)

	// One box is dragged onto the canvas, and gets its arrow by hand. The others follow what is selected.
	p.drag(p.middle("[data-add=match]"), point{1000, 200})
	p.shows(".node.unfinished[data-kind=match]", "Needs an input")
	p.drag(p.middle("[data-kind=stream] [data-output]"), p.middle("[data-kind=match]"))
	p.click("[name=pattern]")
	p.click(chips(":east")...)
	for _, step := range [][]string{
		append([]string{"[data-add=filter]"}, chips("?east", ">=", "3", "0")...),
		append([]string{"[data-add=map]"}, chips("?s")...), // which is not wanted
		append(append(append([]string{"[data-add=aggregate]"}, chips("COUNT DISTINCT", "?s")...), "[name=size]"), chips("PT1M")...),
		append([]string{"[data-add=filter]"}, chips("?distinct", ">=", "3")...),
		append([]string{"[data-add=construct]"}, chips("?distinct")...),
		{"[data-kind=map]", "button ~ Delete"},
	} {
		p.settle()
		p.click(step...)
	}
	assert.Equal(t, "PREFIX : <http://example.org/> FROM :patrol MATCH { ?s :east ?east . } |> FILTER (?east >= 30) "+
		"|> AGGREGATE (COUNT(DISTINCT ?s) AS ?distinct) SIZE PT1M ADVANCE PT1M |> FILTER (?distinct >= 3) |> CONSTRUCT { _:it :distinct ?distinct . }", oneLine(p.program()))

	p.click("button ~ Run")
	p.shows(".heading", "query-1 running")
	p.click("[aria-label^='Arrow from Aggregate']")
	p.shows(".peek table", "time (UTC) distinct 06:03:00 4 06:02:00 3 06:01:00 2 06:00:00 1")
	p.shows(".inspector", "Passed 4")
	p.view("border")
	p.click("a ~ Results")
	p.shows(".rows tbody", ":distinct 3")
	assert.Regexp(t, `^2026-03-02 06:03:00 _:\w+ :distinct 4 2026-03-02 06:02:00 _:\w+ :distinct 3$`, p.text(".rows tbody"))

	// The last minute has not ended, as the stream's page says.
	p.click("a ~ Streams", "a ~ http://example.org/patrol")
	p.shows(".waits", "query-1 waits for the frontier of patrol to move on from 06:04:00")
}

// explain returns a program's plan, less the places in its text.
func explain(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "q.rq")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	plan, err := exec.Command(binary, "explain", path).Output()
	require.NoError(t, err, text)
	return regexp.MustCompile(`(line |q\.rq:)\d+(:\d+)?`).ReplaceAllString(string(plan), "")
}

// words returns those of a text without its comments. Brackets and other marks are words too.
func words(text string) string {
	return oneLine(regexp.MustCompile(`[(){}\[\],;]`).ReplaceAllString(regexp.MustCompile(`(?m)(^|\s)#.*$`).ReplaceAllString(text, ""), " $0 "))
}

func TestTextToCanvasToTextKeepsTheMeaning(t *testing.T) {
	p := open(t, serve(t), "new")
	examples, _ := filepath.Glob("../../examples/*.rq")
	examples = slices.DeleteFunc(examples, func(path string) bool { return filepath.Base(path) == "census.rq" }) // plain SPARQL
	unusual, _ := filepath.Glob("testdata/*.rq")
	require.Greater(t, len(examples), 10)
	for _, path := range append(examples, unusual...) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		p.write(string(data))
		require.Empty(t, p.text(".message .bad"), path)
		drawn := p.text(".node strong")
		p.click("button ~ Tidy") // which writes every box from its fields
		p.settle()
		written := p.program()
		assert.Equal(t, drawn, p.text(".node strong"), path)
		if want, err := os.ReadFile(strings.TrimSuffix(path, "rq") + "tidy"); err == nil {
			assert.Equal(t, string(want), written, path)
			continue
		}
		assert.Equal(t, words(string(data)), words(written), path)
		assert.Equal(t, explain(t, string(data)), explain(t, written), path)
		assert.Equal(t, strings.Count(string(data), "# "), strings.Count(written, "# "), path)
	}
}

func TestAChangeOnTheCanvasLeavesTheRestOfTheTextAlone(t *testing.T) {
	p := open(t, serve(t), "new")
	const text = "# Mine.\nFROM s\n|> filter(?a>1)\n# doubled\n|> map (2*?a as ?b)\n"
	p.write(text)
	p.click("[data-kind=filter]", "[data-add=bsort]")
	assert.Equal(t, "# Mine.\nFROM s\n|> filter(?a>1)\n|> INTO filter1\n# doubled\n|> map (2*?a as ?b) ;\n\nFROM filter1\n|> BSORT\n", p.program())
	p.drag(p.middle("[data-kind=bsort] [data-output]"), p.middle("[data-kind=filter]"))
	p.shows(".toasts", "cycle")
	p.click("[data-kind=bsort]", "button ~ Delete")
	assert.Equal(t, text, p.program())

	p.click("[aria-label='Arrow from Filter to Map']", "button ~ Delete")
	assert.Equal(t, "# Mine.\nFROM s\n|> filter(?a>1)\n", p.program())
	p.shows(".node.unfinished", "Needs an input")
	p.click("[aria-label^=Undo]")
	assert.Equal(t, text, p.program())

	p.write(text + "|> (")
	p.shows(".canvas", "waits until the text can be read")
	p.click("[data-add=filter]")
	assert.Equal(t, text+"|> (", p.program())
}

// tabTo presses Tab until a target has the focus.
func (p *page) tabTo(target string) {
	p.t.Helper()
	for tabs := 0; !eval[bool](p, `%s.includes(document.activeElement)`, find(target)); tabs++ {
		require.Less(p.t, tabs, 80, "Tab never reaches %s", target)
		p.press(kb.Tab)
	}
}

func TestAQueryByKeyboardAlone(t *testing.T) {
	server := serve(t)
	server.Do("POST /streams/a", `{"v": 1}`+"\n"+`{"v": 5}`)
	p := open(t, server, "")
	p.shows("main", "No query is running")
	p.tabTo("main a ~ New query")
	p.press(kb.Enter)
	p.settle()
	p.tabTo("[data-add=stream]")
	p.press(kb.Enter + "a")
	p.tabTo("[data-add=stream]")
	p.press(strings.Repeat(kb.ArrowRight, 5) + kb.Enter + "?v > 2" + kb.Escape + kb.ArrowLeft + kb.Delete)
	p.shows(".node[data-kind=filter]", "Needs an input")
	p.tabTo(".node[data-kind=filter]")
	p.press(kb.Enter)
	p.tabTo("[name=input0]")
	p.press(kb.ArrowDown)
	p.settle()
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.shows(".heading", "running")
	assert.Equal(t, "PREFIX : <http://example.org/> FROM a |> FILTER (?v > 2)", oneLine(server.Object("/queries/query-1")["text"].(string)))
	p.tabTo("a ~ Results")
	p.press(kb.Enter)
	p.shows(".results .rows td.number", "5")
}

// retype replaces a field of the selected box, key by key, and leaves it.
func (p *page) retype(field, text string) {
	p.t.Helper()
	p.click("[name=" + field + "]")
	eval[bool](p, `(document.activeElement.select(), true)`)
	p.press(kb.Backspace)
	for _, key := range text {
		p.press(string(key))
		p.settle()
	}
	p.press(kb.Tab)
	p.settle()
}

func TestChangesOnTheCanvasLoseNothing(t *testing.T) {
	p := open(t, serve(t), "new")
	for _, c := range []struct{ text, box, field, typed, want string }{
		{"FROM s |> INTO hot ; FROM t |> MAP ?b", "[data-kind=stream]:nth-child(2)", "stream", "hotels", "FROM s\n|> INTO hot ;\n\nFROM hotels\n|> MAP ?b\n"},
		{"FROM s |> FILTER (?a) |> MAP ?b", "[data-kind=filter]", "condition", "", "FROM s\n|> FILTER ()\n|> MAP ?b\n"},
		{"FROM s |> FILTER (?a)", "[data-kind=filter]", "condition", "'#'=1#c", "FROM s\n|> FILTER ('#'=1#c\n)\n"},
		{"FROM s\n|> FILTER (?a) # why\n|> MAP ?b # gone\n|> INTO out", "[data-kind=map]", "", "", "FROM s\n|> FILTER (?a) # why\n|> INTO out\n"},
		{
			"SELECT * # all\nFROM NAMED WINDOW w ON s [NOW] {}", "[data-kind=stream]", "stream", "t",
			"# all\nSELECT *\nFROM NAMED WINDOW w ON t [NOW]\n{}\n",
		},
		{
			"PREFIX : <x:1>\nFROM a |> MAP (:z AS ?z) ; PREFIX : <x:2> FROM b |> BSORT ; FROM c |> MAP (:z AS ?z)", "[data-kind=bsort]", "", "",
			"PREFIX : <x:1>\nFROM a\n|> MAP (:z AS ?z) ;\n\nPREFIX : <x:2>\nFROM c\n|> MAP (:z AS ?z)\n",
		},
		{
			"PREFIX : <x:1>\nFROM a |> MAP (:z AS ?z) ; PREFIX : <x:2> FROM b |> BSORT ; FROM c |> MAP (:z AS ?z)", "[aria-label='Arrow from Stream to BSort']", "", "",
			"PREFIX : <x:1>\nFROM a\n|> MAP (:z AS ?z) ;\n\nPREFIX : <x:2>\nFROM c\n|> MAP (:z AS ?z)\n",
		},
	} {
		eval[bool](p, `(sessionStorage.clear(), true)`)
		p.do(chromedp.Reload())
		p.write(c.text)
		if p.click(c.box); c.field != "" {
			p.retype(c.field, c.typed)
		} else {
			p.click("button ~ Delete")
		}
		assert.Equal(t, c.want, p.program(), c.text)
	}
	p.do(chromedp.Reload())
	p.shows(".node.unfinished[data-kind=bsort]", "Needs an input")
	p.click("button ~ Run")
	p.shows("dialog", "Run without the dashed boxes?")
}

func TestABoxThatIsNotRunningShowsNoFigures(t *testing.T) {
	server := serve(t)
	server.Do("POST /streams/r", `{"v": 5}`+"\n"+`{"v": 9}`)
	server.Do("PUT /queries/q", "FROM r\n|> FILTER (?v > 1)\n|> FILTER (?v > 7)\n")
	p := open(t, server, "queries/q")
	p.shows("[data-kind=filter]", "gave 2")
	p.click("[data-kind=filter]", "button ~ Delete", "button ~ Run changes")
	p.shows(".toasts", "is running")
	p.click("[aria-label^=Undo]", "[data-kind=filter]")
	p.shows(".peek", "Run the changes")
	assert.NotContains(t, p.text("[data-kind=filter]"), "gave")
}
