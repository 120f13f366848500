// Package bridge runs the server's connectors: it takes messages from brokers to streams, and results to brokers.
// They are set by the operator's file, and by nothing that comes over HTTP.
package bridge

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/setting"
)

// Config is the operator's file of connectors.
type Config struct {
	Sources []source `json:"sources"`
	Sinks   []sink   `json:"sinks"`
}

type source struct {
	Name     string         `json:"name"`
	Stream   string         `json:"stream"`
	Format   string         `json:"format"`
	Settings jsontext.Value `json:"settings"`
	connector.Endpoint
}

type sink struct {
	Name   string `json:"name"`
	Query  string `json:"query"`
	Output string `json:"output"`
	Format string `json:"format"`
	connector.Endpoint
}

// Read returns the configuration in a file's text, once it has checked all that it can without connecting.
func Read(file string, text []byte) (*Config, error) {
	c, names := &Config{}, map[string]bool{}
	if err := setting.Decode(file, text, c); err != nil {
		return nil, err
	}
	check := func(kind string, i int, name, key, target string, more ...error) error {
		err := cmp.Or(more...)
		switch {
		case name == "" || names[name]:
			err = &diag.Error{Cause: `it needs a "name" that no other has`, Remedy: "give it one, and keep it: its place is stored under that name"}
		case target == "":
			err = &diag.Error{Cause: fmt.Sprintf("it names no %q", key), Remedy: "add that key"}
		default:
			err = cmp.Or(service.CheckName(target), err)
		}
		if names[name] = true; err == nil {
			return nil
		}
		placed := &diag.Error{File: file, Cause: fmt.Sprintf("%s %d: %v", kind, i+1, err)}
		if own, ok := errors.AsType[*diag.Error](err); ok {
			placed.Cause, placed.Remedy = fmt.Sprintf("%s %d: %s", kind, i+1, own.Cause), own.Remedy
		}
		return placed
	}
	var err error
	settings := map[string]string{} // by stream
	for i, s := range c.Sources {
		rules, unsuitable := intake.ReadRules("", string(s.Settings))
		if unsuitable == nil && len(s.Settings) > 0 {
			if settings[s.Stream] = cmp.Or(settings[s.Stream], rules.Text); settings[s.Stream] != rules.Text {
				unsuitable = &diag.Error{Cause: `an earlier source gives its stream other "settings"`, Remedy: "give them once"}
			}
		}
		err = cmp.Or(err, check("source", i, s.Name, "stream", s.Stream, s.CheckSource(), unsuitable, intake.CheckFormat(cmp.Or(s.Format, "trig"))))
	}
	for i := range c.Sinks {
		s := &c.Sinks[i]
		format, unknown := setting.OneOf("json", "csv", "trig", "nquads", "jsonld")(cmp.Or(s.Format, "json"))
		s.Format, err = format, cmp.Or(err, check("sink", i, s.Name, "query", s.Query, s.CheckSink(), unknown))
	}
	return c, err
}

// Queries names the query of each sink, for [service.Options].
func (c *Config) Queries() map[string]string {
	queries := map[string]string{}
	for _, s := range c.Sinks {
		queries[s.Name] = s.Query
	}
	return queries
}
