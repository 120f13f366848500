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
		fmt.Println(order, partialorder.Less(order, short, long))
	}
	// Output:
	// chronological false
	// bounds true
}
