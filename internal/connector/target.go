package connector

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A target is an endpoint that has been checked. What its URL said of credentials is in the Endpoint's fields.
type target struct {
	Endpoint
	name    string
	scheme  scheme
	hosts   []string // each with its port
	topic   string
	address string // on the web: the URL to ask for
	options map[string]string

	// These are set when it is opened.
	tls     *tls.Config // nil for none
	secrets []string
	log     *slog.Logger
	trouble func(error)
	placed  func(cursor []byte) // may be nil
}

func (e Endpoint) parse(r role) (*target, error) {
	t := &target{Endpoint: e, name: e.String(), options: map[string]string{}}
	if err := t.parse(r); err != nil {
		return nil, t.explain(err)
	}
	return t, nil
}

const encodeRemedy = "write SCHEME://[USER[:PASSWORD]@]HOST[:PORT]/TOPIC, and percent-encode each other @ and %, and each / ? # in a password"

func (t *target) parse(r role) (err error) {
	p, ok := split(t.URL)
	var known bool
	switch t.scheme, known = schemeNamed(p.scheme); {
	case !known:
		return refusal("no connector has this scheme", "use "+schemeNames)
	case !ok || p.web && len(p.hosts) > 1:
		return refusal("this URL is malformed", encodeRemedy)
	case r == writing && t.scheme.sink == nil:
		return refusal("a WebSocket can only be read", "write to mqtt, kafka, nats or http")
	}
	if err := cmp.Or(t.takeUser(p.user), t.takeParameters(p.parameters, r)); err != nil {
		return err
	}
	if err := t.checkCredentials(); err != nil {
		return err
	}
	if t.topic, err = url.PathUnescape(strings.TrimPrefix(p.path, "/")); err != nil {
		return refusal("this URL is malformed", encodeRemedy)
	}
	if p.web {
		t.address = strings.TrimSuffix(t.name+"?"+p.query, "?")
		t.hideQuery(p.query)
		return nil
	}
	for _, host := range p.hosts {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host += ":" + t.scheme.port
		}
		t.hosts = append(t.hosts, host)
	}
	if t.topic == "" || p.path[0] != '/' {
		return refusal("this URL names no topic", "write "+p.scheme+"://HOST/TOPIC")
	}
	return t.scheme.check(t, r)
}

func (t *target) takeUser(info string) error {
	name, password, _ := strings.Cut(info, ":")
	name, badName := url.PathUnescape(name)
	password, badPassword := url.PathUnescape(password)
	if errors.Join(badName, badPassword) != nil {
		return refusal("this URL is malformed", encodeRemedy)
	}
	return cmp.Or(assign(&t.Username, "username", name), assign(&t.Password, "password", password))
}

func assign(field *string, name, value string) error {
	if *field != "" && value != "" {
		return refusal(name+" is given twice", "give it once")
	}
	*field = cmp.Or(*field, value)
	return nil
}

func (t *target) takeParameters(text string, r role) error {
	fields := map[string]*string{
		"username": &t.Username, "password_file": &t.PasswordFile, "password_env": &t.PasswordEnv, "token_file": &t.TokenFile, "token_env": &t.TokenEnv,
		"creds_file": &t.CredsFile, "ca_file": &t.CAFile, "cert_file": &t.CertFile, "key_file": &t.KeyFile,
	}
	choices := map[string]string{}
	for entry := range strings.FieldsSeq(t.scheme.parameters[r]) {
		name, values, _ := strings.Cut(entry, "=")
		fields[name], choices[name] = new(string), values
	}
	for pair := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '&' }) {
		name, value, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(value)
		switch words := strings.Split(choices[name], "|"); {
		case fields[name] == nil:
			return refusal("here this URL has no parameter "+diag.Quote(name), "use one of: "+strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		case err != nil || value == "":
			return refusal("the parameter "+name+" has no proper value", "write "+name+"=VALUE, percent-encoded")
		case choices[name] != "" && !slices.Contains(words, value):
			return refusal(name+" cannot be "+diag.Quote(value), "use one of: "+strings.Join(words, ", "))
		}
		if err := assign(fields[name], name, value); err != nil {
			return err
		}
		t.options[name] = value
	}
	return nil
}

// idleTime returns how long a partition may hold the others back.
func (t *target) idleTime(otherwise time.Duration) (time.Duration, error) {
	if t.options["idle"] == "" {
		return cmp.Or(otherwise, time.Second), nil
	}
	idle, err := sparql.ParseDuration(t.options["idle"])
	if err != nil {
		return 0, refusal("idle is no duration", "write one such as 500ms or 10s")
	}
	return idle, nil
}
