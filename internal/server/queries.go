package server

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

// parameter parses one into target, if the request has it.
func parameter[T any](r *http.Request, name string, target *T, parse func(string) (T, error)) (err error) {
	if values := r.URL.Query(); values.Has(name) {
		if *target, err = parse(values.Get(name)); err != nil {
			return badParameter(name, err)
		}
	}
	return nil
}

func text(body []byte) string {
	decoded, _ := io.ReadAll(read.Text(bytes.NewReader(body))) // memory does not fail
	return string(decoded)
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) error {
	registration := service.Registration{Name: r.PathValue("name")}
	var from, static string
	if err := cmp.Or(
		parameter(r, "from", &from, setting.OneOf("oldest", "now")),
		parameter(r, "static", &static, setting.OneOf("logged", "current")),
		parameter(r, "budget", &registration.Budget, setting.Size),
	); err != nil {
		return err
	}
	return s.withBody(w, r, programLimit, func(body []byte) error {
		registration.Text, registration.FromNow, registration.CurrentStatic = text(body), from == "now", static == "current"
		created, err := change(s, r, func(ctx context.Context) (bool, error) { return s.service.Register(ctx, registration) })
		if err != nil {
			return err
		}
		return s.sendQuery(w, r, statusAfter(created))
	})
}

func (s *Server) deleteQuery(w http.ResponseWriter, r *http.Request) error {
	return s.remove(w, r, s.service.DeleteQuery)
}

type queryJSON struct {
	Name        string        `json:"name"`
	ID          string        `json:"id"`
	State       service.State `json:"state"`
	Reason      *reason       `json:"reason,omitzero"`
	Generation  int64         `json:"generation"`
	Reads       []string      `json:"reads"`
	Makes       []string      `json:"makes"`
	Results     uint64        `json:"results"`
	Latest      *string       `json:"latest"`
	Lag         uint64        `json:"lag"`
	Skipped     int64         `json:"skipped"`
	Bytes       int64         `json:"state_bytes"`
	Budget      int64         `json:"budget"`
	Subscribers int           `json:"subscribers"`
	Worker      string        `json:"worker,omitempty"`
	Parts       []partJSON    `json:"parts,omitempty"`
}

type partJSON struct {
	Worker string        `json:"worker,omitempty"`
	State  service.State `json:"state"`
	Lag    uint64        `json:"lag"`
	Bytes  int64         `json:"state_bytes"`
}

func describeQuery(q service.QueryStatus) queryJSON {
	return queryJSON{
		q.Name, q.ID, q.State, optional(q.Reason), q.Generation, q.Reads, q.Makes, q.Results, timeOf(q.Latest), q.Lag, q.Skipped, q.Bytes, q.Budget, q.Subscribers,
		q.Worker, convert(q.Parts, func(p service.PartStatus) partJSON { return partJSON(p) }),
	}
}

func optional(e *diag.Error) *reason {
	if e == nil {
		return nil
	}
	return new(reasonOf(e))
}

func (s *Server) listQueries(w http.ResponseWriter, r *http.Request) error {
	if err := s.service.Survey(r.Context()); err != nil {
		return err
	}
	return send(w, http.StatusOK, convert(s.service.Queries(), describeQuery))
}

func (s *Server) showQuery(w http.ResponseWriter, r *http.Request) error {
	return s.sendQuery(w, r, http.StatusOK)
}

// at adds a place in the text to what is said of it.
func at(pos diag.Pos, o object) object {
	o["line"], o["column"] = pos.Line, pos.Column
	return o
}

func (s *Server) sendQuery(w http.ResponseWriter, r *http.Request, status int) error {
	q, err := s.service.Query(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return send(w, status, struct {
		queryJSON
		Text             string   `json:"text"`
		Plan             string   `json:"plan"`
		Division         string   `json:"division,omitempty"`
		Undivided        *reason  `json:"undivided,omitzero"`
		ResumesAfter     *string  `json:"resumes_after,omitzero"`
		WaitsFor         []object `json:"waits_for"`
		Inputs           []object `json:"inputs"`
		Windows          []object `json:"windows"`
		Boxes            []object `json:"boxes"`
		Arrows           []object `json:"arrows"`
		Unmatched        []object `json:"never_matched"`
		ExpressionErrors []object `json:"expression_errors"`
		Warnings         []reason `json:"warnings"`
	}{
		describeQuery(q.QueryStatus), q.Text, q.Plan, q.Division, optional(q.Undivided), timeOf(q.After),
		convert(q.Waits, func(w service.Wait) object {
			return at(w.Pos, object{"stream": w.Stream, "frontier": timeOf(w.Frontier), "until": timeOf(w.Until)})
		}),
		convert(q.Inputs, func(in service.InputStatus) object {
			return object{
				"stream": in.Stream, "exists": in.Exists, "lag": in.Lag, "read": in.Read, "held": in.Held, "frontier": timeOf(in.Frontier),
				"skipped": in.Skipped, "reasons": convert(in.Reasons, func(e diag.Error) reason { return reasonOf(&e) }),
			}
		}),
		convert(q.Windows, describeWindow),
		convert(q.Boxes, func(b network.BoxCounts) object {
			return at(b.Pos, object{"box": b.Keyword, "in": b.In, "out": b.Out, "held": b.Held, "most_held": b.MostHeld, "discarded": b.Discarded, "unmatched": b.Unmatched, "queued": b.Queued})
		}),
		convert(q.Outlets, func(o network.Outlet) object { return at(o.Pos, object{"output": o.Output, "rows": o.Rows}) }),
		convert(q.Unmatched, func(p network.Pattern) object { return at(p.Pos, object{"pattern": p.Text, "in": p.Where}) }),
		convert(q.ExpressionErrors, func(e network.ExpressionError) object {
			return at(e.Pos, object{"expression": e.Text, "count": e.Count})
		}),
		reasonsOf(q.Warnings),
	})
}

func describeWindow(w network.WindowState) object {
	described := at(w.Pos, object{"name": w.Name, "stream": w.Stream, "window": w.Spec, "elements": w.Elements, "waiting": w.Waiting})
	if w.Elements > 0 {
		described["oldest"], described["newest"] = timeOf(w.Oldest), timeOf(w.Newest)
	}
	for name, length := range map[string]time.Duration{"range_seconds": w.Range, "lag_seconds": w.Lag, "step_seconds": w.Step} {
		if length > 0 {
			described[name] = length.Seconds()
		}
	}
	return described
}
