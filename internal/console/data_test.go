package console_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScriptInTheDataStaysText(t *testing.T) {
	const attack = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`
	server := serve(t)
	element := func(second int) string {
		return fmt.Sprintf(`<urn:g%d> <http://www.w3.org/ns/prov#generatedAtTime> "2026-01-01T00:00:%02[1]dZ"^^<http://www.w3.org/2001/XMLSchema#dateTime> . <urn:g%[1]d> { <urn:s> <urn:says> '%s' }`, second, attack)
	}
	server.Do("PUT /streams/s", `{"on_late": "drop"}`)
	server.Do("POST /streams/s", element(5)+element(11))
	server.Do("POST /streams/s", element(1))
	server.Do("PUT /queries/q", "SELECT ?o (1 AS ?n) FROM NAMED WINDOW <w> ON <s> [RANGE 10s STEP 10s] { WINDOW <w> { ?s <urn:says> ?o FILTER (?o = '"+attack+"') } }")

	p := open(t, server, "queries/q")
	unharmed := func(target string) {
		t.Helper()
		p.shows(target, "<script>window.ran=1</script>")
		assert.Zero(t, eval[int](p, `document.querySelectorAll('main img, main script').length + (window.ran ?? 0)`), target)
	}
	unharmed(".peek")
	unharmed(".editor pre")
	p.click("[data-kind=query_window]")
	p.shows(".peek", "Elements in the window")
	unharmed(".peek")
	p.click("a ~ Results")
	p.shows(".legend", "n") // so the lists have their choices
	unharmed(".rows")
	eval[bool](p, `(by => (by.value = 'o', by.dispatchEvent(new Event('change'))))(document.querySelectorAll('[aria-label=Chart] select')[1])`)
	unharmed(".legend")
	p.visit("streams/s")
	unharmed(".rows")
	p.click(".rejects summary")
	unharmed(".rejects pre")
	p.visit("queries/" + url.PathEscape(attack))
	unharmed("h1")

	// The policy would stop a mistake of the page's own.
	answer, err := server.Try("GET /", "")
	require.NoError(t, err)
	assert.Regexp(t, `^default-src 'none'; script-src 'self';.*require-trusted-types-for 'script'`, answer.Header.Get("Content-Security-Policy"))
	assert.NotContains(t, answer.Header.Get("Content-Security-Policy"), "unsafe")
}

func TestResultsPauseAndDownload(t *testing.T) {
	server := serve(t)
	server.Do("PUT /streams/s", `{"timestamp": "?t"}`)
	server.Do("PUT /queries/q", "FROM <s> |> MAP ?k ?v")
	server.Do("POST /streams/s", `{"t": 1, "k": "=1;1", "v": -2}`)
	p, dir := open(t, server, "queries/q/results"), t.TempDir()
	p.shows(".rows", "1 =1;1 -2")
	p.click("button ~ Pause")
	server.Do("POST /streams/s", `{"t": 2, "k": "a, \"b\"", "v": 3.5}`)
	p.until(func() (any, bool) { return "it still subscribes", server.Object("/queries/q")["subscribers"] == 0.0 })
	p.shows(".tally", "1 row · paused")
	p.click("button ~ Resume")
	p.shows(".rows tbody", `2 a, "b" 3.5 1 =1;1 -2.0`)

	call(p, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	for button, want := range map[string][2]string{
		"Table as CSV":      {"q.csv", "time,k,v\r\n1,\"'=1;1\",-2\r\n2,\"a, \"\"b\"\"\",3.5\r\n"},
		"All as JSON lines": {"q.jsonl", strings.Join(server.Results("q"), "\n") + "\n"},
	} {
		p.click("button ~ " + button)
		p.until(func() (any, bool) {
			saved, _ := os.ReadFile(filepath.Join(dir, want[0]))
			return string(saved), string(saved) == want[1]
		})
	}

	p.click("button ~ Pause")
	server.Do("DELETE /queries/q", "")
	server.Do("PUT /queries/q", "FROM <s> |> MAP (?v * 100 AS ?other)")
	p.click("button ~ Resume")
	p.shows(".rows", "time (UTC) other 2 350 1 -200")
}

func TestADroppedTableIsTimedByAColumn(t *testing.T) {
	p := open(t, serve(t), "")
	p.drop("../../examples/platoons.csv")
	p.click("[name=time]")
	p.press("time" + kb.Enter)
	p.shows(".toasts", "platoons has accepted")
	assert.Equal(t, []any{"?time"}, p.server.Object("/streams/http:%2F%2Fexample.org%2Fplatoons/status")["timestamps"])
}

func TestAHeartbeatFromTheTimelineEndsTheWait(t *testing.T) {
	server := serve(t)
	p := open(t, server, "")
	p.drop("../../examples/rooms.ttl")
	p.click("dialog button ~ Post")
	p.shows(".toasts", "static data")
	p.drop("../../examples/averages.rq")
	p.shows(".node[data-kind=query]", "SELECT ?room")
	p.click("button ~ Run")
	p.shows(".inspector", "to which nothing has been posted")
	for _, outcome := range []struct{ target, words string }{{".toasts", "readings has accepted 15"}, {"dialog", "readings.trig:7:26: the element at"}} {
		p.drop("../../examples/readings.trig")
		p.click("dialog button ~ Post")
		p.shows(outcome.target, outcome.words)
	}
	p.click("dialog button ~ Cancel", ".inspector a ~ readings")
	p.shows(".waits", "to reach 09:03:00. That is at 09:02:42, 18 s short.")
	p.shows(".timeline", "next at 09:03:00")
	p.view("waiting")
	p.click("button ~ Send a heartbeat", "dialog button ~ Send")
	p.shows(".tiles", "09:03:00")
	assert.Len(t, server.Results("query-1"), 3)
}

func TestATokenAndARestart(t *testing.T) {
	dir, token := t.TempDir(), filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(token, []byte("sesame"), 0o600))
	const bearer = "Authorization: Bearer sesame"
	server := serve(t, "--dir", dir, "--token-file", token)
	server.Do("PUT /queries/q", "FROM <s> |> MAP ?v", bearer)
	server.Do("POST /streams/s", `{"v": "first"}`, bearer)
	server.Expect(401, "POST /parse", "")
	p := open(t, server, "queries/q/results")
	p.click("dialog input")
	p.press("sesam" + kb.Enter)
	p.shows("dialog", "not this server’s token")
	p.view("token")
	p.press("e" + kb.Enter)
	p.shows(".rows", "first")

	server.Stop(os.Kill)
	p.shows(".connection", "Connection lost")
	server = serve(t, "--dir", dir, "--token-file", token, "--listen", strings.TrimPrefix(server.URL, "http://"))
	server.Do("POST /streams/s", `{"v": "second"}`, bearer)
	p.shows(".rows", "second")
	assert.Equal(t, "second first", p.text(".rows .literal"))
	p.shows(".connection", "Live")
}
