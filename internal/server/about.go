package server

import (
	"net/http"

	"github.com/rdfstream/rsp/internal/console"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/service"
)

type object = map[string]any

func (*Server) console(w http.ResponseWriter, r *http.Request) error {
	if !console.Serve(w, r, r.PathValue("file")) {
		return fail(http.StatusNotFound, "the console has no file "+diag.Quote(r.PathValue("file")), "open /")
	}
	return nil
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	if !s.service.Ready() || s.stopping.Err() != nil {
		return errUnavailable
	}
	if this, all := s.service.Workers(); this != "" {
		return send(w, http.StatusOK, object{"status": "ok", "worker": this, "workers": all})
	}
	return send(w, http.StatusOK, object{"status": "ok"})
}

func (s *Server) listConnectors(w http.ResponseWriter, r *http.Request) error {
	if err := s.service.Survey(r.Context()); err != nil {
		return err
	}
	return send(w, http.StatusOK, convert(s.service.Links(), func(l service.LinkStatus) object {
		described := object{"name": l.Name, "up": l.Trouble == "", "since": l.Since.UTC(), "messages": l.Messages}
		if l.Trouble != "" {
			described["trouble"] = l.Trouble
		}
		if l.Worker != "" {
			described["worker"] = l.Worker
		}
		if l.Stream != "" {
			return with(described, "stream", any(l.Stream))
		}
		described["query"], described["lag"] = l.Query, l.Lag
		return described
	}))
}
