package partialorder_test

import (
	"fmt"

	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

func Example() {
	const second = 1e9
	long := timestamp.Interval{Begin: 0, End: 60 * second}
	short := timestamp.Interval{Begin: 0, End: 10 * second}

	for _, order := range []partialorder.Order{partialorder.Chronological, partialorder.Bounds} {
		checker := partialorder.NewChecker(order)
		checker.Admit(long)
		if earlier, ok := checker.Admit(short); ok {
			fmt.Println(order, "admits the short interval")
		} else {
			fmt.Println(order, "finds it late after", earlier)
		}
	}
	// Output:
	// chronological admits the short interval
	// bounds finds it late after 1970-01-01T00:00:00Z/1970-01-01T00:01:00Z
}
