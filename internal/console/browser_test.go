package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "rsp-console-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "rsp")
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", binary, "../../cmd/rsp").CombinedOutput()
})

// A page is the console of a real server, in Chromium, on a laptop's screen.
type page struct {
	t      testing.TB
	ctx    context.Context
	server *servertest.Process
}

func serve(t testing.TB, flags ...string) *servertest.Process {
	testenv.Program(t, "chromium")
	output, err := build()
	require.NoError(t, err, "%s", output)
	if len(flags) == 0 {
		flags = []string{"--dir", t.TempDir()}
	}
	return servertest.Start(t, binary, flags...)
}

// open fails the test at its end if the page has thrown, or has tried anything that its policy forbids.
func open(t testing.TB, server *servertest.Process, route string) *page {
	profile, err := os.MkdirTemp("", "rsp-chromium-")
	require.NoError(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.UserDataDir(profile), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			assert.False(t, m.IsException() || m.Type == "error" && m.Source != "network", "%s:%d: %s", m.URL, m.Line+1, m.Text)
		}
	})
	p := &page{t, ctx, server}
	t.Cleanup(func() {
		if t.Failed() && *shots != "" {
			p.shoot(t.Name())
		}
		cancel()
		release()
		listening.Wait()
		_ = os.RemoveAll(profile) // a helper process may still be writing there
	})
	p.do(chromedp.EmulateViewport(1366, 680), chromedp.Navigate(server.URL+"/#/"+route))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, steps...))
}

func call[P, R any](p *page, command cdp.Command[P, R], parameters P) R {
	p.t.Helper()
	result, err := chromedp.Call(p.ctx, command, parameters)
	require.NoError(p.t, err)
	return result
}

func eval[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return value
}

// until waits for a condition, which also says what it has seen.
func (p *page) until(condition func() (seen any, met bool)) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		seen, met := condition()
		if met {
			return
		}
		require.True(p.t, time.Now().Before(deadline), "it never happened: %v", seen)
	}
}

// find is JavaScript for the visible elements of a target: a selector, and perhaps after ~ their whole text.
func find(target string) string {
	selector, text, _ := strings.Cut(target, " ~ ")
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility() && (!%q || e.textContent.trim() === %[2]q))`, selector, text)
}

// text returns what a target shows, with single spaces.
func (p *page) text(target string) string {
	return strings.Join(strings.Fields(eval[string](p, `%s.map(e => e.innerText ?? e.textContent).join(' ')`, find(target))), " ")
}

func (p *page) shows(target, words string) {
	p.t.Helper()
	p.until(func() (any, bool) {
		text := p.text(target)
		return fmt.Sprintf("%s shows %q, and not %q", target, text, words), strings.Contains(text, words)
	})
}

func (p *page) count(target string) int { return eval[int](p, `%s.length`, find(target)) }

type point struct{ X, Y float64 }

// middle returns that of a target's first element, once that is still and nothing covers it.
func (p *page) middle(target string) (at point) {
	p.t.Helper()
	p.until(func() (any, bool) {
		before := at
		at = eval[point](p, `(e => {
			e?.scrollIntoView({block: 'nearest'});
			const r = e?.getBoundingClientRect(), at = r && {X: r.x + r.width / 2, Y: r.y + r.height / 2};
			return at && e.contains(document.elementFromPoint(at.X, at.Y)) ? at : {};
		})(%s[0])`, find(target))
		return "there is no " + target + " to point at", at == before && at != point{}
	})
	return at
}

func (p *page) click(targets ...string) {
	p.t.Helper()
	for _, target := range targets {
		at := p.middle(target)
		p.do(chromedp.MouseClickXY(at.X, at.Y))
	}
}

func (p *page) drag(from, to point) {
	p.t.Helper()
	p.do(chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, (from.X+to.X)/2, (from.Y+to.Y)/2, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (p *page) press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (p *page) drop(path string) {
	p.t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(p.t, err)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	p.middle(".brand")
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		call(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 600, Y: 300, Data: data})
	}
}

const editor = ".editor textarea"

// program returns the editor's text.
func (p *page) program() string { return eval[string](p, `%s[0].value`, find(editor)) }

// write replaces that, as pasting does.
func (p *page) write(text string) {
	p.t.Helper()
	p.until(func() (any, bool) { return "there is no editor", p.count(editor) == 1 })
	eval[bool](p, `(e => (e.focus(), e.select(), true))(%s[0])`, find(editor))
	call(p, input.InsertText, input.InsertTextParams{Text: text})
	p.settle()
}

// settle waits until the server has seen the text.
func (p *page) settle() {
	p.t.Helper()
	p.until(func() (any, bool) { return "the text is not checked", p.count(".editor[aria-busy=false]") == 1 })
}

func (p *page) visit(route string) { eval[string](p, `location.hash = %q`, "#/"+route) }
