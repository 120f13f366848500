package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// admit refuses what a web page of another site could make a browser send, and what lacks the token.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) error {
	if !s.isOwn(r.Host) {
		return fail(http.StatusForbidden, "this server is not known as "+diag.Quote(r.Host), "call it by its address, or have the operator add the name with --host")
	}
	if isForeign(r) {
		return fail(http.StatusForbidden, "the request comes from a web page of another origin", "send it from a program, or through a proxy that serves both")
	}
	if s.Token == "" || slices.Contains([]string{"/healthz", "/{$}", consoleFiles}, r.Pattern) { // none of which has any data
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.Token))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 0 || !strings.EqualFold(scheme, "Bearer") {
		w.Header().Set("WWW-Authenticate", `Bearer realm="rsp"`)
		return fail(http.StatusUnauthorized, "the token is missing or wrong", "send the header Authorization: Bearer TOKEN")
	}
	return nil
}

// isOwn reports whether a host is this server. A name could have been pointed at it by anyone, but an address could not.
func (s *Server) isOwn(host string) bool {
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	if slices.ContainsFunc(s.Hosts, func(own string) bool { return strings.EqualFold(own, name) }) || strings.EqualFold(name, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && (!s.Loopback || address.IsLoopback())
}

func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(parsed.Host, r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}
