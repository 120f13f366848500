package server_test

import (
	"fmt"
	"strings"
	"testing"
)

// numbered returns n copies of a text, with each # replaced by the number of the copy.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestAProgramTooLargeToPlanIsRefused(t *testing.T) {
	r := start(t)
	const head = prologue + "ASK FROM NAMED WINDOW :w ON <s> [RANGE 1] "
	within := func(pattern string) string { return head + "{ WINDOW :w { " + pattern + " } }" }
	r.Do("PUT /queries/q", within(numbered(250, "?s :p# 1 . ")))
	r.Do("PUT /queries/q", within("?s :p ?o VALUES ?s { "+numbered(3000, ":s# ")+"} FILTER (?o IN ("+numbered(3000, "#, ")+"0))"))
	for words, programs := range map[string][]string{
		"250 triple patterns in a statement": {
			within(numbered(251, "?s :p# 1 . ")),
			within("?s :p" + numbered(250, "/:p#") + " 1"),
			within("?s :p 1 FILTER EXISTS { " + numbered(250, "?s :p# 1 . ") + "}"),
			head + "FROM NAMED WINDOW :v ON <s> [RANGE 2] { WINDOW ?w { " + numbered(126, "?s :p# 1 . ") + "} }",
			prologue + "FROM <s> MATCH { " + numbered(251, "?s :p# 1 . ") + "}",
			prologue + "FROM <r> |> LOOKUP { " + numbered(251, "?s :p# 1 . ") + "}",
		},
		"500 triple patterns in a program": {prologue + numbered(3, "FROM <s> MATCH { "+strings.Repeat("?s :p 1 . ", 201)+"} ; ")},
		"500 operators, such as FILTER, && and OPTIONAL, in a statement": {
			within("?s :p ?o " + numbered(501, "FILTER (?o != #) ")),
			within("?s :p ?o FILTER (" + numbered(501, "?o != # && ") + "true)"),
			prologue + "SELECT * FROM NAMED WINDOW :w ON <s> [RANGE 1] { WINDOW :w { ?s :p ?o } } ORDER BY " + numbered(501, "(?o + #) "),
		},
		"2000 uses of variables in the expressions of a statement":      {within("?s :p ?o FILTER (" + numbered(2001, "?o = # || ") + "false)")},
		"4000 uses of variables in the expressions of a program":        {prologue + numbered(3, "FROM <s> MATCH { ?s :p ?o FILTER ("+strings.Repeat("?o = 1 || ", 1400)+"false) } ; ")},
		"2000 operators, such as FILTER, && and OPTIONAL, in a program": {numbered(5, "FROM <r> "+strings.Repeat("|> MAP ?v ", 401)+"; ")},
		"500 variables": {"FROM <r> |> MAP " + numbered(501, "?v# ")},
	} {
		for _, program := range programs {
			r.refused(400, "the server's limit of "+words, "PUT /queries/q", program)
		}
	}
	r.refused(400, "limit of 250 triple patterns", "POST /sparql", prologue+"ASK { "+numbered(251, "?s :p# 1 . ")+"}", "Content-Type: application/sparql-query")
}
