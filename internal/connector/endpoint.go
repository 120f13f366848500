package connector

import (
	"log/slog"
	"regexp"
	"slices"
	"strings"
)

// An Endpoint is a URL with what it takes to be let in. All fields but
// Password and Token may also be parameters of the URL, under their JSON names.
type Endpoint struct {
	URL          string `json:"url"`
	Username     string `json:"username,omitempty"`
	Password     string `json:"password,omitempty"`
	PasswordFile string `json:"password_file,omitempty"`
	PasswordEnv  string `json:"password_env,omitempty"`
	Token        string `json:"token,omitempty"`
	TokenFile    string `json:"token_file,omitempty"`
	TokenEnv     string `json:"token_env,omitempty"`
	// CredsFile holds a NATS user's JWT and seed.
	CredsFile string `json:"creds_file,omitempty"`
	CAFile    string `json:"ca_file,omitempty"`
	CertFile  string `json:"cert_file,omitempty"`
	KeyFile   string `json:"key_file,omitempty"`
}

var urlStart = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`)

// IsURL reports whether s is meant as a URL and not as a path. Its scheme may be unknown.
func IsURL(s string) bool { return urlStart.MatchString(s) }

// String returns the URL without its credentials and parameters.
func (e Endpoint) String() string {
	p, ok := split(e.URL)
	if !ok {
		return urlStart.FindString(e.URL) + "…"
	}
	return p.scheme + "://" + strings.Join(p.hosts, ",") + p.path
}

// LogValue keeps the secrets out of a structured log.
func (e Endpoint) LogValue() slog.Value { return slog.StringValue(e.String()) }

// CheckSource says, without connecting, what keeps the endpoint from being read.
func (e Endpoint) CheckSource() error {
	_, err := e.parse(reading)
	return err
}

// CheckSink says, without connecting, what keeps the endpoint from being written to.
func (e Endpoint) CheckSink() error {
	_, err := e.parse(writing)
	return err
}

// IsWeb reports whether the endpoint is an HTTP or WebSocket server, and not a broker.
func (e Endpoint) IsWeb() bool {
	p, _ := split(e.URL)
	return p.web
}

// urlParts are the pieces of a URL, still percent-encoded.
type urlParts struct {
	scheme, user, path string
	hosts              []string
	// On the web the query is the server's, and the parameters are the fragment. A broker's URL has no fragment, since # is a wildcard of MQTT.
	web               bool
	query, parameters string
}

var hostPattern = regexp.MustCompile(`^(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?$`)

// split fails for a URL in which a password with a stray / ? or # could pass for something else.
func split(url string) (p urlParts, ok bool) {
	scheme, rest, _ := strings.Cut(url, "://")
	p.scheme = strings.ToLower(scheme)
	p.web = slices.Contains([]string{"http", "https", "ws", "wss"}, p.scheme)
	end := strings.IndexAny(rest+"/", "/?#")
	authority, rest := rest[:end], rest[end:]
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		p.user, authority = authority[:at], authority[at+1:]
	}
	if p.hosts = strings.Split(authority, ","); p.web {
		rest, p.parameters, _ = strings.Cut(rest, "#")
		p.path, p.query, _ = strings.Cut(rest, "?")
	} else {
		p.path, p.parameters, _ = strings.Cut(rest, "?")
	}
	stray := strings.Contains(p.parameters, "@") || strings.Contains(strings.ReplaceAll(p.path, "/@", ""), "@") || !p.web && strings.Contains(p.path, "@")
	return p, IsURL(url) && !stray && !slices.ContainsFunc(p.hosts, func(host string) bool { return !hostPattern.MatchString(host) })
}
