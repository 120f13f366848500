package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// target returns the graph that a request of the Graph Store Protocol is about.
func target(r *http.Request) (service.Edit, error) {
	values := r.URL.Query()
	switch name := values.Get("graph"); {
	case values.Has("graph") && values.Has("default"):
		return service.Edit{}, fail(http.StatusBadRequest, "both a named graph and the default graph are given", "give one")
	case values.Has("graph") && (!iri.IsAbsolute(name) || service.CheckName(name) != nil):
		return service.Edit{}, fail(http.StatusBadRequest, diag.Quote(name)+" is not an absolute IRI", "write ?graph= with a percent-encoded IRI, or ?default")
	case values.Has("graph"):
		return service.Edit{Graph: term.Make(term.IRI, name)}, nil
	default:
		return service.Edit{All: !values.Has("default")}, nil
	}
}

func noGraph(name term.Key) error {
	return fail(http.StatusNotFound, "there is no graph "+name.String(), "see GET /graphs for all the static data")
}

func (s *Server) editGraph(w http.ResponseWriter, r *http.Request) error {
	edit, err := target(r)
	if err != nil {
		return err
	}
	if edit.Replace = r.Method != http.MethodPost; r.Method == http.MethodDelete {
		existed, _, err := s.edit(r, edit)
		if err == nil && !existed {
			err = noGraph(edit.Graph)
		}
		return done(w, err)
	}
	return s.withBody(w, r, s.dataLimit(), func(body []byte) (err error) {
		if len(body) == 0 && !edit.Replace { // which makes no graph
			return done(w, nil)
		}
		if edit.Documents, err = graphDocuments(r.Header, body); err != nil {
			return err
		}
		existed, warnings, err := s.edit(r, edit)
		if err != nil || existed && len(warnings) == 0 {
			return done(w, err)
		}
		return send(w, statusAfter(!existed), object{"warnings": reasonsOf(warnings[:min(len(warnings), maxReasons)])})
	})
}

// graphDocuments returns a body, or each file of a form.
func graphDocuments(header http.Header, body []byte) (documents []intake.Document, _ error) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // a bad one counts as none
	if kind != "multipart/form-data" {
		doc, err := graphDocument(header, bodyName, body)
		return []intake.Document{doc}, err
	}
	for form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := form.NextPart()
		if err == io.EOF && documents != nil { //nolint:errorlint // a wrapped EOF is a form that is cut short
			return documents, nil
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if err != nil {
			return nil, fail(http.StatusBadRequest, "the form cannot be read: "+err.Error(), "send one or more files, as curl -F does")
		}
		doc, err := graphDocument(http.Header(part.Header), cmp.Or(part.FileName(), bodyName), data)
		if err != nil {
			return nil, err
		}
		documents = append(documents, doc)
	}
}

// graphDocument goes by the content type, or else by a file's extension, or else by the look of the text.
func graphDocument(header http.Header, file string, data []byte) (intake.Document, error) {
	name, err := syntaxOf(header)
	if byName, known := read.Named(file); name == "" && known {
		name = byName.String()
	} else if name == "" && read.LooksLikeJSON(data) {
		name = "jsonld"
	}
	if format, _ := read.Named(name); err != nil || !format.HasRDF() || strings.Contains(name, ".") { // a compressed file would escape the limit on bodies
		return intake.Document{}, fail(http.StatusUnsupportedMediaType, "the server does not read static data from "+diag.Quote(cmp.Or(name, mediaType(header))), "send one of "+strings.Join(typesOf(graphOffers), ", "))
	}
	return intake.Document{File: file, Data: data, Format: name}, nil
}

func (s *Server) edit(r *http.Request, e service.Edit) (existed bool, _ []*diag.Error, _ error) {
	type outcome struct {
		existed  bool
		warnings []*diag.Error
	}
	o, err := change(s, r, func(ctx context.Context) (o outcome, err error) {
		o.existed, o.warnings, err = s.service.Edit(ctx, e)
		return o, err
	})
	return o.existed, o.warnings, err
}

func (s *Server) getGraph(w http.ResponseWriter, r *http.Request) error {
	about, err := target(r)
	if err != nil {
		return err
	}
	data, err := s.service.Static(r.Context())
	if err != nil {
		return err
	}
	triples, exists := data[about.Graph]
	graphs, offers := []syntax.Element{{Graph: triples}}, graphOffers
	if !exists && about.Graph != "" {
		return noGraph(about.Graph)
	}
	for _, name := range data.Names() {
		if about.All && name != "" {
			graphs, offers = append(graphs, syntax.Element{Name: name, Graph: data[name]}), datasetOffers
		}
	}
	name, err := negotiate(w, r, offers)
	if err != nil || r.Method == http.MethodHead {
		return err
	}
	return writeGraphs(patientWriter{w}, name, graphs, nil)
}

// writeGraphs writes one document. The graph with no name is the default graph.
func writeGraphs(w io.Writer, syntaxName string, graphs []syntax.Element, prefixes map[string]string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	writer, punctuation := write.NewTriG(out, term.WithWellKnown(prefixes)), [...]string{"", "", ""}
	switch syntaxName {
	case "nquads", "ntriples":
		writer = write.NewNQuads(out)
	case "jsonld":
		writer, punctuation = jsonld.NewItemWriter(out), [...]string{"[", ",", "]\n"}
	}
	_, _ = out.WriteString(punctuation[0]) // Flush reports a failure
	for i, graph := range slices.DeleteFunc(graphs, func(g syntax.Element) bool { return g.Name == "" && len(g.Graph) == 0 }) {
		if i > 0 {
			_, _ = out.WriteString(punctuation[1])
		}
		if err := writer.WriteElement(&graph); err != nil {
			return err
		}
	}
	_, _ = out.WriteString(punctuation[2])
	return out.Flush()
}
