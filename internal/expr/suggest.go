package expr

import (
	"maps"
	"slices"
	"strings"
)

// unknownFunction names the known function whose local name is nearest, if one is near.
func unknownFunction(name string, extensions map[string]Function) *mistake {
	known := slices.AppendSeq(slices.Collect(maps.Keys(builtins)), maps.Keys(extensions))
	slices.Sort(known)
	remedy := "use a function of SPARQL 1.1, an xsd: cast, a math: function, or one that the embedding Go program supplies"
	namespace, local := splitName(name)
	// An edit costs 2 and another namespace 1, so the namespace only settles ties.
	best := 2 * (min(len(local)/3, 2) + 1)
	for _, candidate := range known {
		otherNamespace, other := splitName(candidate)
		cost := 2 * editDistance(local, other)
		if otherNamespace != namespace {
			cost++
		}
		if cost < best && candidate != rowFunction {
			best, remedy = cost, "did you mean "+display(candidate)+"?"
		}
	}
	return &mistake{"unknown function " + display(name), remedy}
}

// splitName returns the namespace of a function's name, and the rest in lower case.
func splitName(name string) (namespace, local string) {
	end := strings.LastIndexAny(name, "#/:") + 1
	return name[:end], strings.ToLower(name[end:])
}

// editDistance counts the insertions, deletions, changes and swaps of bytes that turn a into b.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				change = min(change, older[j-1]+1)
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
		}
	}
	return row[len(b)]
}
