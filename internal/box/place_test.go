package box

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/xsd"
)

func TestArithmeticOnWordsIsExactAtTheirEdges(t *testing.T) {
	edges := []int64{math.MinInt64, -1<<62 - 1, -1 << 62, -1<<62 + 1, -7, -6, 0, 1, 3, 6, 1<<62 - 1, 1 << 62, 1<<62 + 1, math.MaxInt64}
	for _, x := range edges {
		for _, y := range edges {
			a, b := xsd.Integer(x), xsd.Integer(y)
			assert.Equal(t, xsd.OrderByValue(a, b), compare(a, b))
			assert.Equal(t, xsd.Add(a, b).Text(), plus(a, b).Text())
			assert.Equal(t, xsd.Subtract(a, b).Text(), minus(a, b).Text())
			if y > 0 {
				assert.Equal(t, xsd.Add(xsd.Multiply(xsd.FloorDivide(a, b), b), b).Text(), nextMultiple(a, b).Text())
			}
		}
	}
}
