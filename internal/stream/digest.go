package stream

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A digest stands for a value within one process. Its 128 bits are seeded at
// random, so that no input can be made to collide.
type digest [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func digestOf[T comparable](value T) digest {
	return digest{maphash.Comparable(seeds[0], value), maphash.Comparable(seeds[1], value)}
}

// digestSet depends neither on the order of triples nor on their repetition.
func digestSet(triples []term.Triple) (sum digest) {
	each := make([]digest, len(triples))
	for i, t := range triples {
		each[i] = digestOf(t)
	}
	slices.SortFunc(each, func(a, b digest) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	for _, d := range slices.Compact(each) {
		sum = digest{sum[0] + d[0], sum[1] + d[1]}
	}
	return sum
}

// SameSet reports whether a and b have the same triples.
func SameSet(a, b []term.Triple) bool { return digestSet(a) == digestSet(b) }

func digestContent(e *syntax.Element) digest {
	return digestOf([2]digest{digestSet(e.About), digestSet(e.Graph)})
}
