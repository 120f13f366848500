package bgp

import "github.com/rdfstream/rsp/rdf"

// A Node is one position of a triple pattern: a variable if Var is set, else a term.
type Node struct {
	Var  string
	Term rdf.Term
}

// Var returns the variable with the given name, which is written without "?".
func Var(name string) Node { return Node{Var: name} }

// Const returns the node that matches t alone.
func Const(t rdf.Term) Node { return Node{Term: t} }

// IsVar reports whether n is a variable.
func (n Node) IsVar() bool { return n.Var != "" }

// String returns the node as SPARQL writes it.
func (n Node) String() string {
	if n.IsVar() {
		return "?" + n.Var
	}
	return n.Term.String()
}

// A Triple is a triple pattern.
type Triple struct {
	Subject, Predicate, Object Node
}

// Nodes returns the subject, the predicate and the object.
func (t Triple) Nodes() [3]Node { return [3]Node{t.Subject, t.Predicate, t.Object} }
