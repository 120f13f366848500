package spill

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSortingIsStableWhateverTheMemory(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := Sorter{Memory: rapid.SampledFrom([]int{1, 300, 1 << 20}).Draw(t, "memory"), Dir: dir}
		defer s.Close()
		var want [][2]string
		for i, key := range rapid.SliceOf(rapid.StringMatching(`[ab]{0,2}`)).Draw(t, "keys") {
			value := fmt.Sprint(i, strings.Repeat("x", rapid.SampledFrom([]int{0, 0, 0, 2 * blockSize}).Draw(t, "size")))
			want = append(want, [2]string{key, value})
			require.NoError(t, s.Add([]byte(key), []byte(value)))
			require.Less(t, s.used, s.Memory)
		}
		slices.SortStableFunc(want, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		for range 2 {
			var got [][2]string
			require.NoError(t, s.Each(func(key, value []byte) error {
				got = append(got, [2]string{string(key), string(value)})
				return nil
			}))
			require.Equal(t, want, got)
		}
	})
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestATableFindsEachKeyAndNoOther(t *testing.T) {
	table := Table{Dir: t.TempDir()}
	defer table.Close()
	key := func(n int) []byte { return fmt.Appendf(nil, "%04d", n) }
	value := func(n int) []byte { return slices.Repeat(key(n), 1+n*n%97*(n%60)) }
	for n := 1; n < 400; n += 2 {
		require.NoError(t, table.Add(key(n), value(n)))
	}
	for i := range 401 {
		n := i * 37 % 401
		got, number, err := table.Find(key(n))
		require.NoError(t, err)
		if n%2 == 0 {
			require.Equal(t, -1, number)
		} else {
			require.Equal(t, n/2, number)
			require.Equal(t, value(n), got)
		}
	}
}
