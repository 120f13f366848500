package journal

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rdfstream/rsp/internal/wire"
)

var (
	texts = Format[int, string]{Head: wire.Int[int], Body: wire.Text[string]}
	quiet = slog.New(slog.DiscardHandler)
)

func open(t *testing.T, o Options) (*Store, *Log[int, string]) {
	t.Helper()
	o.Log = quiet
	s, err := Open(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	log, err := OpenLog(t.Context(), s, "a", texts)
	require.NoError(t, err)
	return s, log
}

func add(t *testing.T, log *Log[int, string], head int, body string) {
	t.Helper()
	_, err := log.Pen().Append(head, body, head%3 == 0)
	require.NoError(t, err)
}

func bodies(t *testing.T, log *Log[int, string]) (all []string) {
	t.Helper()
	for after := log.Floor(); ; {
		e, err := log.Next(t.Context(), after)
		require.NoError(t, err)
		if e == nil {
			return all
		}
		all, after = append(all, e.Body), e.Seq
	}
}

func TestEntriesOfAnySizeOutlastTheProcess(t *testing.T) {
	dir := t.TempDir()
	s, log := open(t, Options{Dir: dir})
	want := []string{"", "small", strings.Repeat("a", partSize-4), strings.Repeat("b", partSize), strings.Repeat("cd", 3*partSize)}
	for i, body := range want {
		add(t, log, i, body)
	}
	require.NoError(t, log.Pen().write([]message{{part, []byte("of an entry that was never ended")}}))
	s.Close()

	_, log = open(t, Options{Dir: dir})
	assert.Equal(t, len(want)-1, log.Latest().Head)
	add(t, log, 9, strings.Repeat("e", partSize+1))
	log.recent.entries = nil
	assert.True(t, assert.ObjectsAreEqual(append(want, strings.Repeat("e", partSize+1)), bodies(t, log)))
}

func TestSearchAndTrim(t *testing.T) {
	dir := t.TempDir()
	s, log := open(t, Options{Dir: dir})
	for i := 1; i <= 20; i++ {
		add(t, log, i, strings.Repeat("x", i%4/3*partSize))
	}
	log.recent.entries = nil
	for limit := range 20 {
		place, err := log.Search(t.Context(), func(l Label[int]) bool { return l.Head <= limit })
		require.NoError(t, err)
		next, err := log.NextLabel(t.Context(), place)
		require.NoError(t, err)
		assert.Equal(t, limit+1, next.Head)
		marked, err := log.NextMarked(t.Context(), place)
		require.NoError(t, err)
		if assert.Equal(t, limit < 18, marked != nil) && marked != nil {
			assert.Equal(t, limit/3*3+3, marked.Head)
		}
		if limit == 6 {
			require.NoError(t, log.Trim(place))
		}
	}
	_, err := log.Next(t.Context(), 0)
	require.ErrorIs(t, err, ErrTrimmed)
	s.Close()
	_, log = open(t, Options{Dir: dir})
	assert.Len(t, bodies(t, log), 14)
}

func TestAStaleWriterIsFencedOff(t *testing.T) {
	s, stale := open(t, Options{Dir: t.TempDir()})
	other, err := OpenLog(t.Context(), s, "a", texts)
	require.NoError(t, err)
	add(t, other, 1, "first")
	_, err = stale.Pen().Append(1, "second", false)
	require.ErrorContains(t, err, "another has written to it")
	assert.False(t, s.Ready())
}

func TestAWriteWhoseAnswerWasLostCountsOnce(t *testing.T) {
	s, log := open(t, Options{Dir: t.TempDir()})
	pen, stream := log.Pen(), log.newest().stream
	_, err := pen.Append(1, "one", false)
	require.NoError(t, err)
	require.NoError(t, s.outcome(t.Context(), stream, pen.nib.writer, 0))
	require.ErrorIs(t, s.outcome(t.Context(), stream, "another", 0), ErrOvertaken)
	require.ErrorIs(t, s.outcome(t.Context(), stream, pen.nib.writer, 1), errBehind)
	add(t, log, 2, "two")
	require.NoError(t, log.Trim(1))
	require.ErrorIs(t, s.outcome(t.Context(), stream, pen.nib.writer, 0), ErrUncertain)
}

func TestAFullDiskKeepsAReserve(t *testing.T) {
	free := uint64(1 << 30)
	s, log := open(t, Options{Dir: t.TempDir(), Space: func() (uint64, uint64, error) { return free, 1 << 40, nil }})
	require.NoError(t, s.Room(1<<20))
	free = 100 << 20
	require.ErrorIs(t, s.Room(1), ErrFull)
	add(t, log, 1, "a result")
	free = 1 << 20
	_, err := log.Pen().Append(2, "another", false)
	require.ErrorIs(t, err, ErrFull)
	assert.Equal(t, []string{"a result"}, bodies(t, log))
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		info, err := entry.Info()
		all[path] = fmt.Sprint(info.ModTime(), string(text))
		return err
	}))
	return all
}

func TestClosingWhileLogsAreMadeLeavesNoneOpen(t *testing.T) {
	before := goleak.IgnoreCurrent()
	for range 5 {
		s, _ := open(t, Options{Dir: t.TempDir()})
		ctx, cancel := context.WithCancel(t.Context())
		made := make(chan struct{}, 1)
		var makers sync.WaitGroup
		for range 4 {
			makers.Go(func() {
				for ctx.Err() == nil {
					_, _ = OpenLog(ctx, s, NewID(), texts) // which fails once the store is closed
					select {
					case made <- struct{}{}:
					default:
					}
				}
			})
		}
		<-made
		cancel()
		s.Close()
		makers.Wait()
	}
	goleak.VerifyNone(t, before)
}

func TestADirectoryIsRefusedUntouched(t *testing.T) {
	for cause, prepare := range map[string]func(dir string){
		`has the format "rsp data 2"`: func(dir string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, formatFile), []byte("rsp data 2\n"), 0o600))
		},
		"has other files":             func(dir string) { require.NoError(t, os.WriteFile(filepath.Join(dir, "thesis.tex"), nil, 0o600)) },
		"another rsp server is using": func(dir string) { open(t, Options{Dir: dir}) },
	} {
		dir := t.TempDir()
		prepare(dir)
		before := contents(t, dir)
		_, err := Open(t.Context(), Options{Dir: dir, Log: quiet})
		require.ErrorContains(t, err, cause)
		assert.Equal(t, before, contents(t, dir), cause)
	}
}

func TestACatalogOfAnotherVersionIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, _ := open(t, Options{Dir: dir})
	_, err := s.Catalog.all(t.Context())
	require.NoError(t, err)
	require.NoError(t, s.Catalog.Put("word.a", []byte("1")))
	require.NoError(t, s.Catalog.Put("word.b", []byte("2")))
	require.NoError(t, s.Catalog.Put("word.a", nil))
	values, err := s.Catalog.all(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string][]byte{"word.b": []byte("2"), formatKey: []byte(formatLine), idKey: []byte(s.ID)}, values)
	require.NoError(t, s.Catalog.Put(formatKey, []byte("rsp data 7")))
	s.Close()
	_, err = Open(t.Context(), Options{Dir: dir, Log: quiet})
	require.ErrorContains(t, err, `has the format "rsp data 7"`)
}
