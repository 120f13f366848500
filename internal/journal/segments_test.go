package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openSmall gives segments that two entries of fill make full.
func openSmall(t *testing.T, dir string) (*Store, *Log[int, string]) {
	t.Helper()
	s, log := open(t, Options{Dir: dir})
	s.segmentSize = 2000
	return s, log
}

func body(i int) string { return fmt.Sprint(i, strings.Repeat(".", 1000)) }

func filled(from, through int) (all []string) {
	for i := from; i <= through; i++ {
		all = append(all, body(i))
	}
	return all
}

func fill(t *testing.T, log *Log[int, string], from, through int) {
	t.Helper()
	for i := from; i <= through; i++ {
		add(t, log, i, body(i))
	}
	log.recent.entries = nil
}

// crashed returns a directory as a kill would leave this one.
func crashed(t *testing.T, dir string) string {
	t.Helper()
	for {
		left := t.TempDir()
		if err := os.CopyFS(left, os.DirFS(dir)); !errors.Is(err, fs.ErrNotExist) { // JetStream removes old files in the background
			require.NoError(t, err)
			return left
		}
	}
}

func streams(t *testing.T, s *Store) (all []string) {
	t.Helper()
	names := s.js.StreamNames(t.Context())
	for name := range names.Name() {
		if label, ours := strings.CutPrefix(name, streamPrefix); ours {
			all = append(all, label)
		}
	}
	require.NoError(t, names.Err())
	return all
}

func TestALogRollsBetweenEntries(t *testing.T) {
	dir := t.TempDir()
	s, log := openSmall(t, dir)
	fill(t, log, 1, 11)
	large := strings.Repeat("x", 2*partSize)
	add(t, log, 12, large)
	fill(t, log, 13, 13)
	want := append(filled(1, 11), large, body(13))
	assert.ElementsMatch(t, []string{"a", "a-2", "a-4", "a-6", "a-8", "a-10", "a-14"}, streams(t, s))
	assert.True(t, slices.Equal(want, bodies(t, log)))

	_, again := openSmall(t, crashed(t, dir))
	assert.Equal(t, log.Latest(), again.Latest())
	fill(t, again, 14, 16)
	assert.True(t, slices.Equal(append(want, filled(14, 16)...), bodies(t, again)))
}

func TestAStartAfterACrashRebuildsNoSealedSegment(t *testing.T) {
	dir := t.TempDir()
	_, log := openSmall(t, dir)
	fill(t, log, 1, 7)
	var said bytes.Buffer
	s, err := Open(t.Context(), Options{Dir: crashed(t, dir), Log: slog.New(slog.NewTextHandler(&said, nil))})
	require.NoError(t, err)
	defer s.Close()
	for _, sealed := range []string{"RSP_a-2", "RSP_a-4"} {
		assert.FileExists(t, filepath.Join(s.embedded.streams, sealed, "msgs", "index.db"))
	}
	s.Close()
	assert.Empty(t, said.String(), "JetStream warns of an index that is out of date")
}

func TestACrashInARoll(t *testing.T) {
	const next = "RSP_a-4"
	steps := []func(*Store, *Log[int, string]) error{
		func(_ *Store, log *Log[int, string]) error { _, err := log.extend(t.Context(), 4, true); return err },
		func(_ *Store, log *Log[int, string]) error {
			return log.writeTo(log.all()[1], &nib{last: 4}, message{kind: filler})
		},
		func(_ *Store, log *Log[int, string]) error { return log.all()[1].stream.DeleteMsg(t.Context(), 5) },
		func(_ *Store, log *Log[int, string]) error { return log.purge(log.all()[1], 2) },
		func(_ *Store, log *Log[int, string]) error {
			return log.write(&nib{last: 3}, []message{{kind: filler}})
		},
		func(_ *Store, log *Log[int, string]) error {
			return log.write(&nib{last: 4}, []message{{part, make([]byte, 3000)}})
		},
	}
	dir := t.TempDir()
	s, log := openSmall(t, dir)
	fill(t, log, 1, 4)
	streamsIn, err := filepath.Rel(dir, s.embedded.streams)
	require.NoError(t, err)
	check := func(name string, missing ...string) {
		t.Run(name, func(t *testing.T) {
			left := crashed(t, dir)
			for _, file := range missing {
				require.NoError(t, os.Remove(filepath.Join(left, streamsIn, next, file)))
			}
			_, log := openSmall(t, left)
			assert.Equal(t, 4, log.Latest().Head)
			fill(t, log, 5, 7)
			_, log = openSmall(t, crashed(t, left))
			assert.Equal(t, filled(1, 7), bodies(t, log))
		})
	}
	for i, step := range steps {
		require.NoError(t, step(s, log))
		if check(fmt.Sprint("after step ", i)); i == 0 {
			check("before the checksum", server.JetStreamMetaFileSum)
			check("before the settings", server.JetStreamMetaFileSum, server.JetStreamMetaFile)
		}
	}
}

func TestSearchAndTrimAcrossSegments(t *testing.T) {
	dir := t.TempDir()
	s, log := openSmall(t, dir)
	fill(t, log, 1, 9)
	for limit := 1; limit < 9; limit++ {
		place, err := log.Search(t.Context(), func(l Label[int]) bool { return l.Head <= limit })
		require.NoError(t, err)
		require.NoError(t, log.Trim(place))
		assert.Len(t, streams(t, s), 5-limit/2)
		_, err = log.Next(t.Context(), place-1)
		require.ErrorIs(t, err, ErrTrimmed)
		assert.Equal(t, filled(limit+1, 9), bodies(t, log))
		s.Close()
		s, log = openSmall(t, dir)
		assert.Equal(t, place, log.Floor())
		assert.Equal(t, filled(limit+1, 9), bodies(t, log))
	}
}

func TestNextMarkedPassesOverSegments(t *testing.T) {
	_, log := openSmall(t, t.TempDir())
	for i := 1; i <= 12; i++ {
		_, err := log.Pen().Append(i, body(i), i == 2 || i == 9)
		require.NoError(t, err)
	}
	var heads []int
	for after := range log.Last() {
		e, err := log.NextMarked(t.Context(), after)
		require.NoError(t, err)
		if e != nil {
			heads = append(heads, e.Head)
		}
	}
	assert.Equal(t, []int{2, 2, 9, 9, 9, 9, 9, 9, 9}, heads)
}

func TestReadingAndTrimmingWhileALogRolls(t *testing.T) {
	_, log := openSmall(t, t.TempDir())
	written := make(chan uint64, 40)
	var reader sync.WaitGroup
	reader.Go(func() {
		for seq := range written {
			assert.NoError(t, log.Trim(seq-1))
			if end, err := log.get(t.Context(), anyEnd, seq, true); assert.NoError(t, err) {
				assert.Equal(t, seq, end.Sequence)
			}
		}
	})
	for i := range cap(written) {
		add(t, log, i, body(i))
		written <- log.Last()
	}
	close(written)
	reader.Wait()
	assert.Equal(t, filled(39, 39), bodies(t, log))
}

func TestDeletionTakesEverySegment(t *testing.T) {
	dir := t.TempDir()
	s, log := openSmall(t, dir)
	fill(t, log, 1, 7)
	_, err := OpenLog(t.Context(), s, "a_keys", texts)
	require.NoError(t, err)
	require.NoError(t, s.deleteSegment(log.all()[0])) // as far as a trim or a deletion came
	s.Close()

	s, log = openSmall(t, dir)
	assert.Equal(t, filled(3, 7), bodies(t, log))
	fill(t, log, 8, 9)
	log.Close()
	require.NoError(t, s.Delete("a"))
	require.NoError(t, s.Delete("a"))
	assert.Equal(t, []string{"a_keys"}, streams(t, s))
	_, err = log.Next(t.Context(), 4)
	require.ErrorIs(t, err, ErrGone)
}

func TestAMissingSegmentIsDamage(t *testing.T) {
	s, log := openSmall(t, t.TempDir())
	fill(t, log, 1, 5)
	require.NoError(t, s.deleteSegment(log.all()[1]))
	_, err := OpenLog(t.Context(), s, "a", texts)
	require.ErrorContains(t, err, "the log RSP_a is damaged")
}

func TestALogOutsideStaysOneStream(t *testing.T) {
	outside, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()})
	require.NoError(t, err)
	outside.Start()
	t.Cleanup(outside.Shutdown)
	require.True(t, outside.ReadyForConnections(patience))
	s, log := open(t, Options{URL: outside.ClientURL()})
	s.segmentSize = 1
	fill(t, log, 1, 5)
	assert.Equal(t, []string{"a"}, streams(t, s))
	assert.Equal(t, filled(1, 5), bodies(t, log))
}
