package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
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
		cost := 2 * diag.EditDistance(local, other)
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
