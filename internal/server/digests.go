package server

import (
	"net/http"

	"github.com/rdfstream/rsp/internal/reconcile"
)

var digestParameters = map[string]string{
	"by":    "the attribute: time (the default), name, or the IRI of a predicate",
	"func":  "how to put its values in buckets, as in Month, Prefix(3) or Divisor(2); All for one, or Elements for a list",
	"lo":    "the least value",
	"hi":    "the first value that is too great",
	"type":  "integer, if the bounds are integers and the function does not say so",
	"has":   "true or false: only the elements that have the attribute, or that lack it",
	"from":  "the earliest time",
	"until": "the first time that is too late",
	"at":    "times, with commas between: gives the elements at them, with their content",
}

func (s *Server) digests(w http.ResponseWriter, r *http.Request) error {
	constraint, err := reconcile.ParseConstraint(r.URL.Query())
	if err != nil {
		return fail(http.StatusBadRequest, err.Error(), "")
	}
	answer, err := s.service.Digests(r.Context(), r.PathValue("name"), constraint)
	if err != nil {
		return err
	}
	text, err := answer.MarshalJSON()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	_, err = patientWriter{w}.Write(append(text, '\n'))
	return err
}
