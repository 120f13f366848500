package connector

import (
	"regexp"

	"github.com/rdfstream/rsp/internal/diag"
)

// An Endpoint is a URL with what it takes to be let in. The fields that name a
// file or a variable may also be parameters of the URL, under their JSON names.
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
func (e Endpoint) String() string { return urlStart.FindString(e.URL) }

// CheckSource says, without connecting, what keeps the endpoint from being read.
func (e Endpoint) CheckSource() error {
	return &diag.Error{File: e.String(), Cause: "no connector has this scheme"}
}

// CheckSink says, without connecting, what keeps the endpoint from being written to.
func (e Endpoint) CheckSink() error { return e.CheckSource() }
