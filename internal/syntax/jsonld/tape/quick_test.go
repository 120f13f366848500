package tape

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scanLines returns the tokens of the complete values, the final error, and how many bytes went past the decoder.
func scanLines(r io.Reader) (tokens []string, failure string, bypassed int64) {
	s := NewScanner(r, Options{RawKey: "@context", Lines: true})
	for {
		if err := s.Next(); err != nil {
			return tokens, err.Error(), s.source.bypassed
		}
		if s.Depth() > 0 {
			continue
		}
		for i := range s.Len() {
			tokens = append(tokens, fmt.Sprintln(s.Kind(i), s.Pos(i), s.End(i), s.Text(i)))
		}
		s.Truncate(0)
	}
}

// Read a byte at a time, no line is ever at hand, so the decoder gets them all.
func TestQuickLinesAgreeWithTheDecoder(t *testing.T) {
	lines := []string{
		`{"@context":{"a":"x:a"},"a":[1,-2.5e3,true,null,{},[]],"b":{"c":"d e"}}`, `{ "@context" : "u" , "a" : [ 0 ] } `,
		`{"@context":12,"a":"é\n"}`, `{"a":{"@context":{"a":"x:a"}}}`, `{}`, ``, ` {"a":false}`, `[1]`,
	}
	noise := []string{"", "", ",", ":", `"`, "{", "}", "[", "]", " ", "\t", "\r", "\n", "0", "e", "\\", "é", "\xff"}
	var bypassed int64
	for seed := range uint64(5000) {
		r, text := rand.New(rand.NewPCG(seed, 0)), ""
		for range 8 {
			line := lines[r.IntN(1+r.IntN(len(lines)))] + "\r\n"[r.IntN(2):]
			if at := r.IntN(len(line)); r.IntN(5) == 0 {
				line = line[:at] + noise[r.IntN(len(noise))] + line[at+r.IntN(2):]
			}
			text += line
		}
		want, wantFailure, none := scanLines(iotest.OneByteReader(strings.NewReader(text)))
		got, failure, n := scanLines(strings.NewReader(text))
		require.Zero(t, none)
		require.Equal(t, want, got, text)
		place := func(message string) string { return strings.SplitN(message, " ", 2)[0] }
		require.Equal(t, place(wantFailure), place(failure), "%q\n%s\n%s", text, wantFailure, failure)
		bypassed += n
	}
	assert.Greater(t, bypassed, int64(100_000))
}
