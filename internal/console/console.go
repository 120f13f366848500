// Package console holds the server's web page: plain ES modules that use only the public routes. docs/console.md describes it.
package console

import (
	"bytes"
	"cmp"
	"embed"
	"net/http"
	"path"
	"time"
)

//go:embed web
var files embed.FS

// policy lets the page load its own files and call its own server. With trusted types required and none allowed, no string can become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// types are given here, since a system's own table may have a wrong one for modules.
var types = map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

// Serve answers with a file, or with the page if the name is empty. It reports whether there is such a file.
func Serve(w http.ResponseWriter, r *http.Request, name string) bool {
	name = cmp.Or(name, "index.html")
	content, err := files.ReadFile("web/" + name)
	if err != nil {
		return false
	}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return true
}
