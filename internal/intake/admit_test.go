package intake

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/timestamp"
)

func init() { testenv.Seed() }

// A query reads the log through a sequence, which must find nothing late that the stream has let in, nor the reverse.
func TestAdmissionAgreesWithASequence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, err := ReadRules("", fmt.Sprintf(`{"order": {"prov:generatedAtTime": %q}, "lateness": %d, "max_jump": %d}`,
			rapid.SampledFrom([]string{"chronological", "bounds", "unordered"}).Draw(t, "order"), rapid.IntRange(0, 2).Draw(t, "lateness"), 5*rapid.IntRange(0, 1).Draw(t, "jump")))
		require.NoError(t, err)
		policy := rules.Policy
		policy.MaxJump = rules.MaxJump
		state, sequence := Fresh, order.New(policy, func(*framing.Element) {})
		for i := range 40 {
			begin := timestamp.Instant(i/2+rapid.IntRange(0, 7).Draw(t, "begin")) * 1e6
			if rapid.IntRange(0, 9).Draw(t, "heartbeat") == 9 {
				state = Promise(state, begin)
				sequence.Advance(begin)
				continue
			}
			e := framing.Element{Predicate: term.GeneratedAtTime, Time: timestamp.Interval{Begin: begin, End: begin + 1e6*timestamp.Instant(rapid.IntRange(0, 3).Draw(t, "length"))}}
			post := &Post{Timing: []string{"p"}, files: []string{""}}
			post.Graphs = [][]framing.Element{{e}}
			next, _, reasons := rules.Admit(state, post)
			require.Equal(t, sequence.Push(&e) != nil, len(reasons) > 0, "%v", reasons)
			state = next
			_, frontier := Reach(&state)
			require.Equal(t, sequence.Frontier(), frontier)
		}
	})
}
