package aggregate

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// sum is SUM or AVG.
type sum struct {
	*workspace
	census census
	total  total
	mean   bool
}

func (s *sum) Add(id store.ID, weight int64) { s.add(s.dict.Value(id), weight) }

func (s *sum) add(v xsd.Value, weight int64) {
	if s.census.add(v, weight) {
		s.total.add(s.workspace, v.Kind(), &s.amount, v.Split(&s.amount), weight)
	}
}

func (s *sum) Result() xsd.Value {
	kind := s.census.kind()
	switch {
	case s.census.size == 0:
		return xsd.Integer(0)
	case s.census.durations == s.census.size:
		kind = term.DayTimeDuration
	case !s.census.allNumbers():
		return xsd.Value{}
	case !s.census.allFinite():
		return s.census.nonFiniteSum()
	}
	divisor := int64(1)
	if s.mean {
		divisor = s.census.size
	}
	if kind == term.Double {
		if quotient, ok := s.total.divide(s.workspace, divisor); ok {
			return xsd.Double(quotient)
		}
	}
	numerator, denominator := s.total.fraction(s.workspace)
	if s.mean {
		kind = max(kind, term.Decimal)
		denominator.Mul(denominator, s.factor.SetInt64(s.census.size))
	}
	return xsd.Ratio(kind, numerator, denominator)
}

// variance is the VARIANCE or STDDEV of a sample. Its sums are exact, so
// subtracting them loses nothing, however far from zero the values lie.
type variance struct {
	*workspace
	census         census
	total, squares total
	root           bool
}

func (s *variance) Add(id store.ID, weight int64) { s.add(s.dict.Value(id), weight) }

func (s *variance) add(v xsd.Value, weight int64) {
	if s.census.add(v, weight) {
		exponent := v.Split(&s.amount)
		s.total.add(s.workspace, v.Kind(), &s.amount, exponent, weight)
		s.squares.add(s.workspace, v.Kind(), s.square.Mul(&s.amount, &s.amount), 2*exponent, weight)
	}
}

func (s *variance) Result() xsd.Value {
	kind := max(s.census.kind(), term.Decimal)
	if s.root {
		kind = term.Double
	}
	switch {
	case s.census.size < 2 || !s.census.allNumbers():
		return xsd.Value{}
	case !s.census.allFinite():
		return notANumber(kind)
	}
	if kind == term.Double {
		if result, ok := s.ofDoubles(); ok {
			return xsd.Double(result)
		}
	}
	// (Σx² − (Σx)²/n) / (n − 1)
	x := new(big.Rat).SetFrac(s.total.fraction(s.workspace))
	x.Mul(x, x).Quo(x, big.NewRat(s.census.size, 1))
	x.Sub(new(big.Rat).SetFrac(s.squares.fraction(s.workspace)), x).Quo(x, big.NewRat(s.census.size-1, 1))
	if !s.root {
		return xsd.Ratio(kind, x.Num(), x.Denom())
	}
	const workingBits = 128
	wide := new(big.Float).SetPrec(workingBits).SetRat(x)
	root, _ := wide.Sqrt(wide).Float64()
	return xsd.Double(root)
}

// ofDoubles is Result without allocating. It declines unless the sums are all binary and the result is a normal number.
func (s *variance) ofDoubles() (float64, bool) {
	n, sum, spread := s.census.size, &s.total.binary, &s.spread.binary
	if s.squares.decimal.units.Sign() != 0 || n > math.MaxInt32 {
		return 0, false
	}
	// n·Σx² − (Σx)². The squares have twice the places of the sum.
	spread.units.Mul(&s.squares.binary.units, s.factor.SetInt64(n))
	spread.units.Sub(&spread.units, s.square.Mul(&sum.units, &sum.units))
	switch spread.places = 2 * sum.places; {
	case spread.units.Sign() == 0:
		return 0, true
	case !s.root:
		return s.spread.divide(s.workspace, n*(n-1))
	}
	halved := max(0, spread.units.BitLen()-127) / 2
	var leading [16]byte
	s.scaled.Rsh(&spread.units, uint(2*halved)).FillBytes(leading[:])
	root, sure := rootOfRatio(binary.BigEndian.Uint64(leading[:8]), binary.BigEndian.Uint64(leading[8:]), uint64(n*(n-1)))
	root = math.Ldexp(root, halved-sum.places)
	return root, sure && root > leastNormal
}
