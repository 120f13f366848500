// Package benchmark has no code but its benchmarks, which measure how the cost
// of a whole run grows. docs/performance.md says how to run and read them.
package benchmark
