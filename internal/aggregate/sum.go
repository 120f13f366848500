package aggregate

import (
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
