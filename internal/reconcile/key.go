package reconcile

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// The attributes that are no predicate's IRI.
const (
	ByTime = "time"
	ByName = "name"
)

// A key is a value of an attribute: its type, and bytes that compare as the values do. The empty key is none.
type key string

// A valueType is the first byte of a key.
type valueType byte

const (
	integers valueType = 'i'
	texts    valueType = 's'
	times    valueType = 't'
)

var typeNames = map[valueType]string{integers: "integer", texts: "string", times: "time"}

func (k key) valueType() valueType {
	if k == "" {
		return 0
	}
	return valueType(k[0])
}

func textKey(text string) key { return key(string(texts) + text) }

func timeKey(t timestamp.Instant) key {
	return key(binary.BigEndian.AppendUint64([]byte{byte(times)}, uint64(t)^1<<63))
}

func (k key) time() timestamp.Instant {
	return timestamp.Instant(binary.BigEndian.Uint64([]byte(k[1:])) ^ 1<<63)
}

// maxDigits is a little above what an integer may have.
const maxDigits = 1024

// integerKey has the sign, the length and the magnitude. For a negative number, those two are inverted.
func integerKey(n *big.Int) key {
	magnitude := n.Bytes()
	k := append(binary.BigEndian.AppendUint16([]byte{byte(integers), 1}, uint16(len(magnitude))), magnitude...)
	if n.Sign() < 0 {
		invert(k[2:])
		k[1] = 0
	}
	return key(k)
}

func invert(bytes []byte) {
	for i := range bytes {
		bytes[i] = ^bytes[i]
	}
}

func (k key) integer() *big.Int {
	magnitude := []byte(k[4:])
	if k[1] == 1 {
		return new(big.Int).SetBytes(magnitude)
	}
	invert(magnitude)
	return new(big.Int).Neg(new(big.Int).SetBytes(magnitude))
}

func (k key) String() string {
	switch k.valueType() {
	case integers:
		return k.integer().String()
	case texts:
		return string(k[1:])
	case times:
		return k.time().String()
	default:
		return ""
	}
}

// parse is the inverse of [key.String].
func (t valueType) parse(text string) (key, error) {
	switch t {
	case texts:
		return textKey(text), nil
	case times:
		at, err := parseTime(text)
		return timeKey(at), err
	}
	if n, ok := new(big.Int).SetString(text[:min(len(text), maxDigits+1)], 10); ok && len(text) <= maxDigits {
		return integerKey(n), nil
	}
	return "", &diag.Error{Cause: diag.Quote(text) + " is not an integer", Remedy: "write its digits"}
}

func parseTime(text string) (timestamp.Instant, error) {
	for _, infinity := range []timestamp.Instant{timestamp.Min, timestamp.Max} {
		if text == infinity.String() {
			return infinity, nil
		}
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return 0, &diag.Error{Cause: diag.Quote(text) + " is not a time", Remedy: "write one such as 2026-01-01T00:00:00Z"}
	}
	return instant(t), nil
}

// instant returns an infinity for a time that is out of range.
func instant(t time.Time) timestamp.Instant {
	switch {
	case t.Before(timestamp.Min.Time()):
		return timestamp.Min
	case t.After(timestamp.Max.Time()):
		return timestamp.Max
	default:
		return timestamp.Instant(t.UnixNano())
	}
}

// keyOf returns the value of an attribute other than the time. Of several it is the least. A blank node counts as none.
func keyOf(e *framing.Element, by string) (least key, err error) {
	if by == ByName && e.Name.Tag() == term.IRI {
		return textKey(e.Name.Value()), nil
	}
	for _, t := range slices.Concat(e.Graph, e.About) {
		if t.Predicate.Value() != by || t.Object.Tag() == term.Blank {
			continue
		}
		k := textKey(t.Object.Value())
		if tag := t.Object.Tag(); tag != term.IRI && tag != term.String && tag != term.LangString {
			if v := xsd.Parse(t.Object); v.Kind() == term.Integer {
				k = integerKey(v.Rat().Num())
			} else {
				return "", &diag.Error{
					Pos: e.Pos, Cause: fmt.Sprintf("%s has the value %s, which is no string, IRI or integer of up to 1,000 digits", framing.Show(t.Predicate), framing.Show(t.Object)),
					Remedy: "descend by another predicate, by name or by time",
				}
			}
		}
		if least != "" && least.valueType() != k.valueType() {
			return "", mixed(by)
		}
		if least == "" || k < least {
			least = k
		}
	}
	return least, nil
}

func mixed(by string) error {
	return &diag.Error{Cause: "<" + by + "> has both integers and strings or IRIs as values", Remedy: "descend by another predicate, by name or by time"}
}
