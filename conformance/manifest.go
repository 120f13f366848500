package conformance

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

const (
	mf      = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
	rdfType = term.RDF + "type"
)

// A manifest is the graph in one file.
type manifest struct {
	file    string
	base    string // the IRI of that file
	quads   []rdf.Quad
	objects map[property][]rdf.Term
}

type property struct {
	subject   rdf.Term
	predicate string
}

// readManifest reads a file whose real path is location.
func readManifest(file, location string) (*manifest, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	m := &manifest{file: file, base: defaultBase(location), objects: map[property][]rdf.Term{}}
	if m.quads, err = m.parse(text); err != nil {
		return nil, err
	}
	if assumed := slices.Concat(m.values(mf+"assumedTestBase"), m.values(jld+"baseIri")); len(assumed) > 0 {
		m.base = iri.Resolve(assumed[0].term.Value(), "./"+url.PathEscape(filepath.Base(file)))
		if m.quads, err = m.parse(text); err != nil {
			return nil, err
		}
	}
	for _, q := range m.quads {
		key := property{q.Subject, q.Predicate.Value()}
		m.objects[key] = append(m.objects[key], q.Object)
	}
	return m, nil
}

func (m *manifest) parse(text []byte) ([]rdf.Quad, error) {
	s := source{m.file, m.base, text}
	if filepath.Ext(m.file) == ".jsonld" {
		return m.parseJSONLD(s)
	}
	return parse(s, turtle.Turtle)
}

func defaultBase(location string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(location), "/")}
	if i := strings.LastIndex(address.Path, "/rdf-tests/"); i >= 0 {
		address = url.URL{Scheme: "https", Host: "w3c.github.io", Path: address.Path[i:]}
	}
	return address.String()
}

// values returns the objects of a predicate, whatever its subject.
func (m *manifest) values(predicate string) (nodes []node) {
	for _, q := range m.quads {
		if q.Predicate.Value() == predicate {
			nodes = append(nodes, node{m, q.Object})
		}
	}
	return nodes
}

// members returns the items of all the lists that are values of a predicate.
func (m *manifest) members(predicate string) (nodes []node, err error) {
	for _, list := range m.values(predicate) {
		items, ok := list.items()
		if !ok {
			return nil, &diag.Error{File: m.file, Cause: fmt.Sprintf("the value of <%s> is not a list", predicate), Remedy: "write its items between ( and )"}
		}
		nodes = append(nodes, items...)
	}
	return nodes, nil
}

func (m *manifest) includes() (files []string, err error) {
	included, err := m.members(mf + "include")
	if err != nil {
		return nil, err
	}
	for _, n := range included {
		file, err := m.path(n.term.Value())
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// read returns the file that an IRI stands for.
func (m *manifest) read(address string) (source, error) {
	file, err := m.path(address)
	if err != nil {
		return source{}, err
	}
	text, err := os.ReadFile(file)
	return source{file, address, text}, err
}

// path returns the file that lies to the manifest's file as address lies to its base.
func (m *manifest) path(address string) (string, error) {
	base, err := url.Parse(m.base)
	if err != nil {
		return "", err
	}
	target, err := url.Parse(address)
	if err != nil || target.Scheme != base.Scheme || target.Host != base.Host {
		return "", fmt.Errorf("%s: %s is not a local file; name it relative to the manifest", m.file, rdf.IRI(address))
	}
	relative, err := filepath.Rel(filepath.Dir(base.Path), target.Path)
	return filepath.Join(filepath.Dir(m.file), relative), err
}
