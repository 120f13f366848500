package server

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// bodyName stands for a request's body where an error names a file.
const bodyName = "body"

func (s *Server) post(w http.ResponseWriter, r *http.Request) error {
	format, err := syntaxOf(r.Header)
	if err != nil {
		return err
	}
	err = s.withBody(w, r, s.dataLimit(), func(body []byte) error {
		post := service.Post{Documents: []intake.Document{{File: bodyName, Data: body, Format: format}}, Key: r.Header.Get("Idempotency-Key")}
		receipt, err := change(s, r, func(ctx context.Context) (*service.Receipt, error) {
			return s.service.Post(ctx, r.PathValue("name"), post)
		})
		if err != nil {
			return err
		}
		listed := receipt.Rejects[:min(len(receipt.Rejects), maxReasons)]
		return send(w, http.StatusOK, struct {
			Accepted int      `json:"accepted"`
			Rejected int      `json:"rejected"`
			Repeated bool     `json:"repeated,omitzero"`
			Frontier *string  `json:"frontier"`
			Rejects  []reason `json:"rejects,omitempty"`
			Warnings []reason `json:"warnings,omitempty"`
		}{
			receipt.Accepted, len(receipt.Rejects), receipt.Repeated, timeIn(receipt.Frontier, receipt.Unit),
			convert(listed, func(r stored.Reject) reason { return reasonOf(&r.Reason) }), reasonsOf(receipt.Warnings),
		})
	})
	if errors.Is(err, errOverload) {
		s.service.TurnedAway(r.PathValue("name"))
	}
	return err
}

// timeIn spells a time as results do. It is nil for one that is not known.
func timeIn(t timestamp.Instant, unit time.Duration) *string {
	if t == timestamp.Min || t == timestamp.Max {
		return nil
	}
	return new(framing.Format(t, unit))
}

func timeOf(t timestamp.Instant) *string { return timeIn(t, 0) }

func (s *Server) heartbeat(w http.ResponseWriter, r *http.Request) error {
	receipt, err := change(s, r, func(ctx context.Context) (*service.Receipt, error) {
		return s.service.Heartbeat(ctx, r.PathValue("name"), r.URL.Query().Get("time"))
	})
	if err != nil {
		return err
	}
	return send(w, http.StatusOK, object{"frontier": timeIn(receipt.Frontier, receipt.Unit)})
}

func (s *Server) configure(w http.ResponseWriter, r *http.Request) error {
	return s.withBody(w, r, settingsLimit, func(body []byte) error {
		created, err := change(s, r, func(ctx context.Context) (bool, error) {
			return s.service.Configure(ctx, r.PathValue("name"), string(body))
		})
		if err != nil {
			return err
		}
		return s.sendStream(w, r, statusAfter(created))
	})
}

func statusAfter(created bool) int {
	if created {
		return http.StatusCreated
	}
	return http.StatusOK
}

func (s *Server) deleteStream(w http.ResponseWriter, r *http.Request) error {
	return s.remove(w, r, s.service.DeleteStream)
}

// done answers with no content, unless there is an error.
func done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

type streamJSON struct {
	Name       string         `json:"name"`
	Kind       string         `json:"kind,omitempty"`
	MadeBy     string         `json:"made_by,omitempty"`
	ReadBy     []string       `json:"read_by"`
	Settings   jsontext.Value `json:"settings"`
	Timestamps []string       `json:"timestamps"`
	Newest     *string        `json:"newest"`
	Frontier   *string        `json:"frontier"`
	Accepted   int64          `json:"accepted"`
	Triples    int64          `json:"triples"`
	Rejected   int64          `json:"rejected"`
	Bytes      int64          `json:"bytes"`
	Partitions []int64        `json:"partitions,omitempty"`
}

func describeStream(s service.StreamStatus) streamJSON {
	state := s.State
	return streamJSON{
		s.Name, map[stored.Kind]string{stored.Elements: "elements", stored.Records: "records"}[state.Kind], s.MadeBy, s.ReadBy, jsontext.Value(state.Settings), s.Timing,
		timeIn(s.Newest, state.Unit), timeIn(s.Frontier, state.Unit), state.Accepted, state.Triples, state.Rejected, s.Bytes, state.Spread,
	}
}

func (s *Server) listStreams(w http.ResponseWriter, r *http.Request) error {
	if err := s.service.Survey(r.Context()); err != nil {
		return err
	}
	return send(w, http.StatusOK, convert(s.service.Streams(r.Context()), describeStream))
}

func (s *Server) showStream(w http.ResponseWriter, r *http.Request) error {
	return s.sendStream(w, r, http.StatusOK)
}

func (s *Server) sendStream(w http.ResponseWriter, r *http.Request, status int) error {
	stream, err := s.service.Stream(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return send(w, status, describeStream(stream))
}

func (s *Server) rejects(w http.ResponseWriter, r *http.Request) error {
	limit := 0
	if err := parameter(r, "limit", &limit, wholeNumberFrom(1)); err != nil {
		return err
	}
	w.Header().Set("Content-Type", linesType)
	out := bufio.NewWriter(patientWriter{w})
	lines := jsontext.NewEncoder(out, jsonOptions)
	err := s.service.Rejects(r.Context(), r.PathValue("name"), limit, func(arrival timestamp.Instant, reject stored.Reject) error {
		return json.MarshalEncode(lines, struct {
			Arrival string `json:"arrival"`
			reason
			Text string `json:"text"`
		}{arrival.String(), reasonOf(&reject.Reason), reject.Text})
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
