package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
)

// These routes look into streams and running queries.

const defaultLimit, maxLimit = 100, 10_000

func wholeNumberFrom(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > maxLimit {
			return 0, &diag.Error{Cause: diag.Quote(text) + " is out of range", Remedy: fmt.Sprintf("give a whole number from %d to the limit of %d", least, maxLimit)}
		}
		return n, nil
	}
}

func readPlace(text string) (pos diag.Pos, err error) {
	if _, err := fmt.Sscanf(text+"\n", "%d:%d\n", &pos.Line, &pos.Column); err != nil {
		return pos, &diag.Error{Cause: diag.Quote(text) + " is no place in the text", Remedy: "write LINE:COLUMN, as GET /queries/{name} gives them"}
	}
	return pos, nil
}

// lookOf returns where a request wants to look, and at how many rows or elements.
func lookOf(r *http.Request) (port network.Port, limit int, err error) {
	if port.Pos, err = readPlace(r.URL.Query().Get("at")); err != nil {
		return port, 0, badParameter("at", err)
	}
	limit = defaultLimit
	err = cmp.Or(parameter(r, "output", &port.Output, wholeNumberFrom(0)), parameter(r, "limit", &limit, wholeNumberFrom(1)))
	return port, limit, err
}

func (s *Server) latest(w http.ResponseWriter, r *http.Request) error {
	limit, content := defaultLimit, "true"
	if err := cmp.Or(parameter(r, "limit", &limit, wholeNumberFrom(1)), parameter(r, "content", &content, setting.OneOf("true", "false"))); err != nil {
		return err
	}
	lines, err := s.service.Latest(r.Context(), r.PathValue("name"), limit, content == "true")
	return sendLines(w, lines, err)
}

func (s *Server) window(w http.ResponseWriter, r *http.Request) error {
	port, limit, err := lookOf(r)
	if err != nil {
		return err
	}
	return s.ask(r, func(ctx context.Context) error {
		lines, err := s.service.Window(ctx, r.PathValue("name"), port.Pos, limit)
		return sendLines(w, lines, err)
	})
}

func (s *Server) rows(w http.ResponseWriter, r *http.Request) error {
	follow := "true"
	port, limit, err := lookOf(r)
	if err := cmp.Or(err, parameter(r, "follow", &follow, setting.OneOf("true", "false"))); err != nil {
		return err
	}
	if follow == "false" || r.Method == http.MethodHead {
		return s.ask(r, func(ctx context.Context) error {
			lines, err := s.service.Recall(ctx, r.PathValue("name"), port, limit)
			return sendLines(w, lines, err)
		})
	}
	return s.subscribe(r, func(ctx context.Context) error {
		w.Header().Set("X-Accel-Buffering", "no")
		to := &httpChannel{w: patientWriter{w}, conn: corkOf(r)}
		return s.service.Watch(ctx, r.PathValue("name"), port, func(lines [][]byte) error { return cmp.Or(sendLines(w, lines, nil), to.flush()) })
	})
}

// sendLines answers with lines of JSON, unless there is an error.
func sendLines(w http.ResponseWriter, lines [][]byte, err error) error {
	if err == nil {
		w.Header().Set("Content-Type", linesType)
		_, err = patientWriter{w}.Write(bytes.Join(lines, nil))
	}
	return err
}
