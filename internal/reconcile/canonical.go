package reconcile

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/blake2b"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
)

// A Version is a hash of an element's canonical form. Two elements have the same one
// if, and only if, one renaming of blank nodes turns the one's triples into the other's.
type Version [16]byte

// A statement is a triple of an element's graph, or one of its annotations.
type statement struct {
	terms      [3]term.Key
	annotation bool
}

func (s statement) compare(other statement) int {
	if s.annotation != other.annotation {
		if s.annotation {
			return 1
		}
		return -1
	}
	for _, j := range [...]int{1, 0, 2} {
		if order := strings.Compare(string(s.terms[j]), string(other.terms[j])); order != 0 {
			return order
		}
	}
	return 0
}

func (s statement) ground() bool {
	return s.terms[0].Tag() != term.Blank && s.terms[2].Tag() != term.Blank
}

// Labels that stand for blank nodes start with a byte that no term does.
const (
	fixedMark          = "\x7f"
	ownName   term.Key = fixedMark
)

// statements returns an element's, as a sorted set. A timestamp that is a literal is
// left out, since the element's identity has its value, however that is spelled.
func statements(e *framing.Element, room []statement) []statement {
	all := room[:0]
	for part, triples := range [2][]term.Triple{e.Graph, e.About} {
		for i, t := range triples {
			if part == 0 || i > 0 || !t.Object.IsLiteral() {
				all = append(all, statement{[3]term.Key{t.Subject, t.Predicate, t.Object}, part == 1})
			}
		}
	}
	if e.Name.Tag() == term.Blank {
		all = substitute(all, map[term.Key]term.Key{e.Name: ownName})
	}
	slices.SortFunc(all, statement.compare)
	return slices.Compact(all)
}

// maxSearch limits the statements visited in labelling one element's blank nodes. Only a large and very regular graph needs so many.
const maxSearch = 5_000_000

// versionOf returns an element's. If the search passes its limit, exact is false and the version depends on the labels.
func versionOf(e *framing.Element) (v Version, exact bool) {
	var room [16]statement
	all, c := statements(e, room[:]), canon{}
	sum := c.hash(all, 0)
	if c.visited > maxSearch {
		sum = seal(all, nil)
	}
	return Version(sum[:len(v)]), c.visited <= maxSearch
}

// A sealed is a BLAKE2b hash, which is much faster than SHA-256 where the processor has no instructions for that.
type sealed = [blake2b.Size256]byte

// seal hashes sorted statements and the sorted hashes of further parts. Lengths come first, so no two
// inputs run together. No term is empty, so the empty one can stand for that of the statement before.
func seal(all []statement, parts []sealed) sealed {
	var room [2048]byte
	text := binary.AppendUvarint(room[:0], uint64(len(all)))
	var before [3]term.Key
	for _, s := range all {
		if text = append(text, 0); s.annotation {
			text[len(text)-1] = 1
		}
		for j, key := range s.terms {
			if key == before[j] {
				key = ""
			}
			text = append(binary.AppendUvarint(text, uint64(len(key))), key...)
		}
		before = s.terms
	}
	for _, part := range parts {
		text = append(text, part[:]...)
	}
	return blake2b.Sum256(text)
}

func substitute(all []statement, by map[term.Key]term.Key) []statement {
	changed := slices.Clone(all)
	for i := range changed {
		for j, key := range changed[i].terms {
			if other, ok := by[key]; ok {
				changed[i].terms[j] = other
			}
		}
	}
	return changed
}

// A canon hashes statements so that labels do not count. It fixes the nodes that their surroundings tell from all others,
// and hashes apart the parts that the rest fall into. Only where that gets nowhere does it try each of several nodes in turn.
type canon struct{ visited int }

func (c *canon) hash(all []statement, depth int) sealed {
	if !slices.ContainsFunc(all, func(s statement) bool { return !s.ground() }) {
		slices.SortFunc(all, statement.compare)
		return seal(all, nil)
	}
	classes := c.classes(all)
	if c.visited > maxSearch {
		return sealed{}
	}
	label := func(n int) term.Key { return term.Key(fixedMark + strconv.Itoa(depth) + "." + strconv.Itoa(n)) }
	fixed := map[term.Key]term.Key{}
	for _, class := range classes {
		if len(class) == 1 {
			fixed[class[0]] = label(len(fixed))
		}
	}
	ground, parts := divide(substitute(all, fixed))
	var sums []sealed
	if len(fixed) == 0 && len(parts) == 1 {
		for _, node := range c.unlike(parts[0], slices.MinFunc(classes, func(a, b []term.Key) int { return len(a) - len(b) })) {
			sums = append(sums, c.hash(substitute(parts[0], map[term.Key]term.Key{node: label(0)}), depth+1))
		}
		sums = []sealed{slices.MinFunc(sums, compareSums)}
	} else {
		for _, part := range parts {
			sums = append(sums, c.hash(part, depth+1))
		}
	}
	slices.SortFunc(ground, statement.compare)
	slices.SortFunc(sums, compareSums)
	return seal(ground, sums)
}

func compareSums(a, b sealed) int { return strings.Compare(string(a[:]), string(b[:])) }

func mix(a, b uint64) uint64 {
	h := (a ^ a>>29 + b) * 0x9E3779B97F4A7C15
	return (h ^ h>>32) * 0xD6E8FEB86659FD93
}

// classes groups the blank nodes that look alike from however far, in an order that does not depend on their labels.
// Its hashes only guide: a collision makes a class larger, and the search longer.
func (c *canon) classes(all []statement) [][]term.Key {
	type edge struct {
		rest uint64 // the hash of what is no blank node
		ends [2]int // the subject and the object, or 0
	}
	numbers, edges := map[term.Key]int{}, make([]edge, len(all))
	for i, s := range all {
		h := fnv.New64a()
		for j, key := range s.terms {
			if key.Tag() == term.Blank {
				numbers[key] = cmp.Or(numbers[key], len(numbers)+1)
				edges[i].ends[j/2], key = numbers[key], ""
			}
			_, _ = h.Write(append([]byte(key), 0xFE)) // a hash does not fail
		}
		edges[i].rest = mix(h.Sum64(), uint64(s.compare(statement{terms: s.terms})))
	}
	colours := make([]uint64, len(numbers)+1)
	for count, before := 1, 0; count > before && count < len(numbers) && c.visited <= maxSearch; {
		next := make([]uint64, len(colours))
		for _, e := range edges {
			h := mix(mix(e.rest, colours[e.ends[0]]), colours[e.ends[1]])
			next[e.ends[0]] += mix(h, 1)
			next[e.ends[1]] += mix(h, 2)
		}
		for node := 1; node < len(next); node++ {
			colours[node] = mix(colours[node], next[node])
		}
		before, count = count, len(slices.Compact(slices.Sorted(slices.Values(colours[1:]))))
		c.visited += len(all)
	}
	byColour := map[uint64][]term.Key{}
	for key, node := range numbers {
		byColour[colours[node]] = append(byColour[colours[node]], key)
	}
	var classes [][]term.Key
	for _, colour := range slices.Sorted(maps.Keys(byColour)) {
		classes = append(classes, byColour[colour])
	}
	const overhead = 8 // of hashing terms and copying statements, beside a round
	c.visited += overhead * len(all)
	return classes
}

// unlike returns the nodes of a class, less those that can simply change places with an earlier one.
func (c *canon) unlike(all []statement, class []term.Key) (kept []term.Key) {
	has, uses := map[statement]bool{}, map[term.Key][]statement{}
	for _, s := range all {
		has[s], uses[s.terms[0]], uses[s.terms[2]] = true, append(uses[s.terms[0]], s), append(uses[s.terms[2]], s)
	}
	if c.visited += len(class) * len(class); c.visited > maxSearch {
		return class[:1]
	}
	for _, node := range class {
		if !slices.ContainsFunc(kept, func(other term.Key) bool {
			swapped := substitute(slices.Concat(uses[node], uses[other]), map[term.Key]term.Key{node: other, other: node})
			return !slices.ContainsFunc(swapped, func(s statement) bool { return !has[s] })
		}) {
			kept = append(kept, node)
		}
	}
	return kept
}

// divide returns the statements without blank nodes, and the others in parts that share none.
func divide(all []statement) (ground []statement, parts [][]statement) {
	leaders := map[term.Key]term.Key{}
	var leader func(term.Key) term.Key
	leader = func(node term.Key) term.Key {
		if next, ok := leaders[node]; ok {
			leaders[node] = leader(next)
			return leaders[node]
		}
		return node
	}
	for _, s := range all {
		if a, b := leader(s.terms[0]), leader(s.terms[2]); a.Tag() == term.Blank && b.Tag() == term.Blank && a != b {
			leaders[b] = a
		}
	}
	byLeader := map[term.Key][]statement{}
	for _, s := range all {
		node := s.terms[0]
		if node.Tag() != term.Blank {
			node = s.terms[2]
		}
		if s.ground() {
			ground = append(ground, s)
		} else {
			byLeader[leader(node)] = append(byLeader[leader(node)], s)
		}
	}
	return ground, slices.Collect(maps.Values(byLeader))
}
