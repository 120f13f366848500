package partialorder

import (
	"fmt"
	"reflect"

	"github.com/rdfstream/rsp/internal/diag"
)

// Bindings gives each timestamp predicate its one order. The zero Bindings is ready to use.
type Bindings struct {
	orders map[string]Order
}

// Bind declares the order of the predicate with the given IRI. It is an error
// if the predicate already has another, as [reflect.DeepEqual] judges.
func (b *Bindings) Bind(predicate string, o Order) error {
	if o == nil {
		return &diag.Error{Cause: "the order for <" + predicate + "> is nil", Remedy: "pass an order"}
	}
	if bound, ok := b.orders[predicate]; ok && !reflect.DeepEqual(bound, o) {
		return &diag.Error{
			Cause:  fmt.Sprintf("<%s> is given two orders, %s and %s", predicate, nameOf(bound), nameOf(o)),
			Remedy: "keep one, since a timestamp predicate has exactly one order",
		}
	}
	if b.orders == nil {
		b.orders = map[string]Order{}
	}
	b.orders[predicate] = o
	return nil
}

// Of returns the order of a predicate, which is [Chronological] unless another is bound. b may be nil.
func (b *Bindings) Of(predicate string) Order {
	if b == nil || b.orders[predicate] == nil {
		return Chronological
	}
	return b.orders[predicate]
}

func nameOf(o Order) string {
	if named, ok := o.(fmt.Stringer); ok {
		return named.String()
	}
	return fmt.Sprintf("%T", o)
}
