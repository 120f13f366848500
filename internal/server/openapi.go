package server

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

func (s *Server) openAPI(w http.ResponseWriter, _ *http.Request) error {
	content := func(types ...string) object {
		all := object{}
		for _, name := range types {
			all[name] = object{}
		}
		return all
	}
	text, paths := object{"type": "string"}, map[string]object{}
	for _, r := range routes() {
		parameters := []object{}
		if strings.Contains(r.path, "{name}") {
			parameters = append(parameters, object{"name": "name", "in": "path", "required": true, "schema": text, "description": "a plain word, or a percent-encoded IRI"})
		}
		if r.path == consoleFiles { // which are no part of the interface
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(r.parameters)) {
			parameters = append(parameters, object{"name": name, "in": "query", "schema": text, "description": r.parameters[name]})
		}
		if r.header != "" {
			parameters = append(parameters, object{"name": r.header, "in": "header", "schema": text})
		}
		operation := object{"summary": r.summary, "parameters": parameters, "responses": object{
			"2XX":     object{"description": "done", "content": content(r.gives...)},
			"default": object{"description": "refused, with the cause and a remedy", "content": content(problemType)},
		}}
		if r.takes != nil {
			operation["requestBody"] = object{"content": content(r.takes...)}
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	return send(w, http.StatusOK, object{
		"openapi": "3.1.0", "info": object{"title": "rsp", "version": s.Version}, "paths": paths,
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
		"security":   []object{{}, {"token": []string{}}},
	})
}
