package plan

import "slices"

// Sets of variables are slices, which keep their order. Nearly all are small;
// beyond this size on both sides, a map keeps an operation from being quadratic.
const smallSet = 16

// Finder returns a function that gives the first position of a name in vars, or −1. It is to be asked about so many names.
func Finder(vars []string, questions int) func(name string) int {
	if min(len(vars), questions) <= smallSet {
		return func(name string) int { return slices.Index(vars, name) }
	}
	following := make(map[string]int, len(vars))
	for i, name := range slices.Backward(vars) {
		following[name] = i + 1
	}
	return func(name string) int { return following[name] - 1 }
}

// With returns vars followed by those of more that it lacks. It leaves vars as it is.
func With(vars []string, more ...string) []string {
	had, first := Finder(vars, len(more)), Finder(more, len(more))
	vars = slices.Clip(vars)
	for i, name := range more {
		if had(name) < 0 && first(name) == i {
			vars = append(vars, name)
		}
	}
	return vars
}

// Without returns those of vars that others lacks.
func Without(vars, others []string) []string {
	find := Finder(others, len(vars))
	return slices.DeleteFunc(slices.Clone(vars), func(name string) bool { return find(name) >= 0 })
}

// Both returns those of vars that others has too.
func Both(vars, others []string) []string {
	find := Finder(others, len(vars))
	return slices.DeleteFunc(slices.Clone(vars), func(name string) bool { return find(name) < 0 })
}

func within(vars, others []string) bool {
	find := Finder(others, len(vars))
	return !slices.ContainsFunc(vars, func(name string) bool { return find(name) < 0 })
}

func overlap(vars, others []string) bool {
	find := Finder(others, len(vars))
	return slices.ContainsFunc(vars, func(name string) bool { return find(name) >= 0 })
}
