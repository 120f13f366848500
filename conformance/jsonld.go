package conformance

var jsonldFamily = map[string]procedure{}
