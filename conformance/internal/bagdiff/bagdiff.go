// Package bagdiff words the difference between an answer and the expected one.
package bagdiff

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Report lists, each on a new line, the first few texts that got counts less
// often than want, and then those that it counts more often. It is empty for equal bags.
func Report(got, want map[string]int) string {
	return surplus("missing", want, got) + surplus("unexpected", got, want)
}

func surplus(label string, a, b map[string]int) string {
	const most = 5
	texts := slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(text string) bool { return a[text] <= b[text] })
	if len(texts) > most {
		texts = append(texts[:most], fmt.Sprintf("%d more", len(texts)-most))
	}
	return strings.Join(append([]string{""}, texts...), "\n  "+label+": ")
}
