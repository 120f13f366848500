package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/drawing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/service"
)

// A mark is a reason with the token that it is about.
type mark struct {
	reason
	Start int `json:"start"`
	End   int `json:"end"`
}

type parseJSON struct {
	Tokens   [][3]any         `json:"tokens"`
	Error    *mark            `json:"error"`
	Warnings []mark           `json:"warnings"`
	Network  *drawing.Network `json:"network"`
}

// parse succeeds whatever is wrong with the program, since an editor wants the rest too.
func (s *Server) parse(w http.ResponseWriter, r *http.Request) error {
	return s.withBody(w, r, programLimit, func(body []byte) error {
		return s.ask(r, func(context.Context) error {
			return sendWith(w, http.StatusOK, describeText(text(body)), jsontext.Multiline(false))
		})
	})
}

func describeText(program string) (found parseJSON) {
	t := drawing.New(program)
	marked := func(e *diag.Error) mark {
		start, end := t.Mark(e.Pos)
		return mark{reasonOf(e), start, end}
	}
	var err error
	if found.Network, err = t.Network(bodyName); err == nil {
		var n *network.Network
		if n, err = service.Compile(bodyName, program); err == nil {
			found.Network.AddVariables(n.Outlets())
			found.Warnings = convert(n.Doubts(), marked)
		}
	}
	if mistake, ok := errors.AsType[*diag.Error](err); ok {
		found.Error = new(marked(mistake))
	}
	found.Tokens = t.Tokens()
	return found
}
