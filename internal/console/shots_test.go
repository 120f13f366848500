package console_test

import (
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var shots = flag.String("shots", "", "save pictures of every view, and of each test that fails, in this folder")

func (p *page) shoot(name string) {
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(filepath.Join(*shots, name+".png"), picture, 0o600))
}

// view checks that the page fits the screen, and differs between the themes.
func (p *page) view(name string) {
	p.t.Helper()
	backgrounds := map[string]bool{}
	for _, theme := range []string{"light", "dark"} {
		call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
		backgrounds[eval[string](p, `getComputedStyle(document.documentElement).backgroundColor`)] = true
		if *shots != "" {
			time.Sleep(1500 * time.Millisecond) // for the rates
			p.shoot(name + "-" + theme)
		}
	}
	assert.Len(p.t, backgrounds, 2, name)
	assert.Equal(p.t, []int{1366, 680}, eval[[]int](p, `[document.documentElement.scrollWidth, document.documentElement.scrollHeight]`), name)
}

func TestEveryViewOfTheDemo(t *testing.T) {
	p := open(t, serve(t, "--demo"), "")
	defer func() { assert.Zero(t, p.server.Stop(syscall.SIGTERM)) }()
	p.shows("[aria-label=Queries]", "air-quality running air")
	if *shots != "" {
		time.Sleep(12 * time.Second) // for the sparklines
	}
	p.view("overview")

	p.click("a ~ traffic-watch", "[aria-label^='Arrow from Model']")
	p.shows(".peek", "live")
	p.shows(".peek", "time (UTC) time road kmh score")
	p.shows(".node[data-kind=window]", "holds")
	p.view("pipeline")
	p.click(".node[data-kind=split]", ".inspector textarea")
	p.shows(".hints", "?kmh")
	p.view("form")
	p.click("a ~ Results")
	p.shows(".legend", "Ring Road")
	p.view("pipeline-results")

	p.visit("queries/air-quality")
	p.shows(".peek", ":Harbour")
	p.view("query")
	p.click(".node[data-kind=query_window]")
	p.shows(".peek", "sosa:madeBySensor :station")
	p.view("window")
	p.click("a ~ Results")
	p.shows(".legend", ":OldTown")
	assert.Equal(t, 5, p.count(".plot polyline"))
	p.view("results")

	p.click("a ~ Streams")
	p.shows("table", "traffic-watch")
	p.view("streams")
	p.click("a ~ http://example.org/city/air")
	p.shows(".waits", "air-quality waits for the frontier of air to")
	p.shows(".rejects", "is late")
	p.shows(".timeline", "next at")
	p.view("stream")
}

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	p := open(t, serve(t), "")
	p.shows("main", "rsp serve --demo")
	p.view("empty")
	p.click("a ~ Streams")
	p.shows("main", "Drop a TriG")
	p.view("empty-streams")
	p.click("a ~ New query")
	p.shows(".canvas", "Start with a stream")
	p.view("empty-query")
	p.write("PREFIX : <http://example.org/>\nFROM :quotes\n|> MAP ?price ('😀' AS ?face) |> FILTER (?prise > 0)")
	p.shows(".editor .message", "3:41 ")
	assert.Equal(t, "?prise", p.text(".editor .error"))
	assert.Equal(t, "FROM MAP AS FILTER", p.text(".editor .keyword")[len("PREFIX "):])
	p.shows(".node.wrong", "Filter")
	p.view("mistake")
	p.drop("../../examples/patrol.trig")
	p.shows("dialog", "patrol.trig, 893 B")
	p.view("post")
	p.visit("queries/none")
	p.shows("main", "There is no query none")
}
