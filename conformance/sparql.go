package conformance

var sparqlFamily = map[string]procedure{}
