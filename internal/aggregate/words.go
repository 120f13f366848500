package aggregate

import (
	"math"
	"math/bits"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// summing says which of SUM, AVG, VARIANCE and STDDEV an aggregate is.
type summing struct {
	workspace
	mean, squared, root bool
}

// words is a [sum] or a [variance] in machine words. The first value that does
// not fit them moves everything to the general form, which gives the same results.
type words struct {
	*summing
	size, decimals int64
	// total counts units of 10^-places, and squares their squares.
	total, squares int64
	places         int32
	// binary is set while a SUM or AVG has only doubles. The two words are then one number, in units of 2^-places.
	binary  bool
	general general
}

type general interface {
	add(v xsd.Value, weight int64)
	Result() xsd.Value
}

func (w *words) Append(v xsd.Value) int {
	w.add(v, 1)
	return 0
}

func (w *words) Drop(v xsd.Value) { w.add(v, -1) }

func (w *words) add(v xsd.Value, weight int64) {
	if w.general == nil {
		if w.size == 0 {
			w.places, w.binary = 0, v.Kind() == term.Double && !w.squared
		}
		if w.binary && v.Kind() == term.Double && w.addDouble(v.Float64(), weight) || !w.binary && w.addWord(v, weight) {
			return
		}
		w.general = w.generalized()
	}
	w.general.add(v, weight)
}

// addWord reports false, and changes nothing, if a word would overflow.
func (w *words) addWord(v xsd.Value, weight int64) bool {
	const most, mostSquared = 1 << 61, 1 << 30
	units, places, ok := v.Word()
	total, squares := w.total, w.squares
	switch by := places - int(w.places); {
	case !ok:
	case by < 0:
		units, ok = xsd.Rescale(units, -by)
	case by > 0:
		total, ok = xsd.Rescale(total, by)
		for i := 0; i < 2 && ok; i++ {
			squares, ok = xsd.Rescale(squares, by)
		}
	}
	if size := max(units, -units); !ok || max(size, total, -total, squares) > most || w.squared && size > mostSquared {
		return false
	}
	w.size, w.total, w.places = w.size+weight, total+weight*units, max(int32(places), w.places)
	if w.squared {
		w.squares = squares + weight*units*units
	}
	if v.Kind() == term.Decimal {
		w.decimals += weight
	}
	return true
}

func (w *words) generalized() general {
	c, places := census{size: w.size, decimals: w.decimals}, int(w.places)
	if !w.squared {
		s := &sum{workspace: &w.workspace, census: c, mean: w.mean}
		s.total.binary.units.SetBits(s.total.room[:0])
		if w.binary {
			s.census.doubles, s.total.binary.places = w.size, places
			w.doubles().into(&s.total.binary.units)
		} else {
			s.total.decimal.set(w.total, places)
		}
		return s
	}
	s := &variance{workspace: &w.workspace, census: c, root: w.root}
	s.total.binary.units.SetBits(s.total.room[:0])
	s.squares.binary.units.SetBits(s.squares.room[:0])
	s.total.decimal.set(w.total, places)
	s.squares.decimal.set(w.squares, 2*places)
	return s
}

func (w *words) Result() xsd.Value {
	switch {
	case w.general != nil:
		return w.general.Result()
	case w.squared:
		return w.spread()
	case w.size == 0:
		return xsd.Integer(0)
	case w.binary:
		return w.ofDoubles()
	}
	switch total := xsd.FromWord(term.Decimal, w.total, int(w.places)); {
	case w.mean:
		return xsd.Divide(total, xsd.Integer(w.size))
	case w.decimals > 0:
		return total
	default:
		return xsd.Cast(total, term.Integer)
	}
}

// spread is (n·Σx² − (Σx)²) / (n·(n − 1)), or its root.
func (w *words) spread() xsd.Value {
	if w.size < 2 {
		return xsd.Value{}
	}
	total := uint64(max(w.total, -w.total))
	high, low := bits.Mul64(uint64(w.size), uint64(w.squares))
	lessHigh, lessLow := bits.Mul64(total, total)
	low, borrow := bits.Sub64(low, lessLow, 0)
	high -= lessHigh + borrow

	pairs, ok := w.size*(w.size-1), w.size < math.MaxInt32
	for i := 0; i < 2 && ok; i++ {
		pairs, ok = xsd.Rescale(pairs, int(w.places))
	}
	if ok && w.root {
		if root, sure := rootOfRatio(high, low, uint64(pairs)); sure {
			return xsd.Double(root)
		}
	} else if ok && high == 0 && low <= math.MaxInt64 {
		return xsd.Divide(xsd.Integer(int64(low)), xsd.Integer(pairs))
	}
	return w.generalized().Result()
}

// rootOfRatio returns the double nearest to the root of a 128-bit number over a
// word. It works with pairs of doubles, and is not sure if the root is all but halfway between two.
func rootOfRatio(high, low, divisor uint64) (root float64, sure bool) {
	if high|low == 0 {
		return 0, true
	}
	x, xRest := twoDoubles(high, low)
	y, yRest := twoDoubles(0, divisor)
	ratio := x / y
	ratioRest := (math.FMA(-ratio, y, x) + xRest - ratio*yRest) / y
	root = math.Sqrt(ratio)
	rest, doubt := (math.FMA(-root, root, ratio)+ratioRest)/(2*root), root*0x1p-90
	return root + rest, root+(rest-doubt) == root+(rest+doubt)
}

// twoDoubles returns the leading 53 bits of a number that is not 0, and the rest.
func twoDoubles(high, low uint64) (leading, rest float64) {
	scale := 0x1p64
	if high == 0 {
		high, low, scale = low, 0, 1
	}
	zeros := bits.LeadingZeros64(high)
	high, low, scale = high<<zeros|low>>(64-zeros), low<<zeros, scale/float64(uint64(1)<<zeros)
	const cut = 1<<11 - 1
	return float64(high&^cut) * scale, (float64(high&cut) + float64(low)*0x1p-64) * scale
}
