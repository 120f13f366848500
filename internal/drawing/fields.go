package drawing

import (
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/sparql"
)

// fields returns those of a piece, and apart from them the names of its streams.
func (t *Text) fields(kind string, piece *sparql.Piece) (fields map[string]string, names []sparql.Span) {
	fields = map[string]string{}
	side, conditions := "", 0
	for _, c := range piece.Clauses {
		name, text := side+c.Name, t.of(c.Span)
		switch c.Name {
		case "stream":
			names = append(names, c.Span)
			continue
		case "side":
			side = strings.ToLower(text) + "_"
			continue
		case "condition", "having", "pattern", "template", "extent":
			text = t.inside(c.Span)
		case "graphs":
			text = strings.TrimSpace(fields[name] + "\n" + text)
		}
		if kind == "split" && c.Name == "condition" {
			conditions++
			name += strconv.Itoa(conditions)
		}
		fields[name] = text
	}
	return fields, names
}

// inside returns a clause without the brackets around it. Several conditions in a row come back as one.
func (t *Text) inside(span sparql.Span) string {
	var parts []string
	depth, start := 0, span.Start
	tokens := t.tokensIn(span)
	for _, token := range tokens {
		switch text := t.of(token.Span); {
		case token.Kind != "mark":
		case strings.ContainsAny(text, "([{"):
			depth++
		case strings.ContainsAny(text, ")]}"):
			if depth--; depth == 0 {
				parts, start = append(parts, strings.TrimSpace(t.text[start:token.End])), token.End
			}
		}
	}
	if len(parts) != 1 || tokens[0].Kind != "mark" {
		return strings.Join(parts, " && ")
	}
	return strings.TrimSpace(t.text[tokens[0].End:tokens[len(tokens)-1].Start])
}
