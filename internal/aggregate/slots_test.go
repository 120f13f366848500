package aggregate

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/store"
)

func TestSlotsAgreeWithAMapBeforeAndAfterTheyIndexByID(t *testing.T) {
	const terms = 4 * directMinimum
	s, want, random := slots{hashed: map[store.ID]int32{}}, map[store.ID]int32{}, rand.New(rand.NewPCG(1, 2))
	for step := range int32(5 * terms) {
		id := store.ID(1 + random.IntN(terms))
		slot, ok := s.get(id)
		_, present := want[id]
		require.Equal(t, present, ok)
		if present {
			require.Equal(t, want[id], slot)
			s.remove(id)
			delete(want, id)
		} else {
			s.insert(id, step%7, terms)
			want[id] = step % 7
		}
		require.Len(t, want, s.used)
	}
	require.NotNil(t, s.direct)
}
