package term

import (
	"maps"
	"slices"
)

// Namespaces.
const (
	RDF     = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	XSD     = "http://www.w3.org/2001/XMLSchema#"
	PROV    = "http://www.w3.org/ns/prov#"
	OWLTime = "http://www.w3.org/2006/time#"
)

const iriTag = Key(rune(IRI))

// Terms that the engine itself gives a meaning.
const (
	Type            = iriTag + RDF + "type"
	First           = iriTag + RDF + "first"
	Rest            = iriTag + RDF + "rest"
	Nil             = iriTag + RDF + "nil"
	GeneratedAtTime = iriTag + PROV + "generatedAtTime"
)

// WithWellKnown returns declared prefixes together with the well-known ones for other namespaces.
func WithWellKnown(declared map[string]string) map[string]string {
	prefixes, namespaces := WellKnown(), slices.Collect(maps.Values(declared))
	maps.DeleteFunc(prefixes, func(_, namespace string) bool { return slices.Contains(namespaces, namespace) })
	maps.Copy(prefixes, declared)
	return prefixes
}

// WellKnown returns the prefixes that flags may use without declaring them,
// and that a message about an undeclared prefix suggests.
func WellKnown() map[string]string {
	return map[string]string{
		"rdf":     RDF,
		"rdfs":    "http://www.w3.org/2000/01/rdf-schema#",
		"xsd":     XSD,
		"owl":     "http://www.w3.org/2002/07/owl#",
		"prov":    PROV,
		"sosa":    "http://www.w3.org/ns/sosa/",
		"ssn":     "http://www.w3.org/ns/ssn/",
		"saref":   "https://saref.etsi.org/core/",
		"time":    OWLTime,
		"dcterms": "http://purl.org/dc/terms/",
		"schema":  "https://schema.org/",
	}
}
