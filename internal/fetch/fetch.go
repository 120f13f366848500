// Package fetch gets remote JSON-LD contexts over HTTP, within limits of time
// and size, and keeps them on disk for as long as their servers allow.
package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/piprate/json-gold/ld"
	"github.com/pquerna/cachecontrol"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

// Limits on one context.
const (
	Timeout  = 10 * time.Second
	MaxBytes = 4 << 20
)

// defaultLifetime applies where a server does not say how long its answer holds.
const defaultLifetime = 24 * time.Hour

// Contexts fetches contexts.
type Contexts struct {
	Client *http.Client
	// Cache is a folder, or empty for none. Each file's modification time is when it expires.
	Cache string
}

// Get returns the text of the context at a URL.
func (c Contexts) Get(url string) ([]byte, error) {
	path := filepath.Join(c.Cache, fmt.Sprintf("%x.jsonld", sha256.Sum256([]byte(url))))
	if info, err := os.Stat(path); c.Cache != "" && err == nil && info.ModTime().After(time.Now()) {
		return os.ReadFile(path)
	}
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	text, expires, err := c.download(ctx, url, true)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it took longer than the limit of %s", Timeout)
	}
	if err != nil {
		return nil, &diag.Error{
			Cause:  fmt.Sprintf("the remote context %s cannot be fetched: %v", diag.Quote(url), err),
			Remedy: "save a copy, and supply that with --context URL=FILE",
		}
	}
	if c.Cache != "" && expires.After(time.Now()) && bytes.Contains(text, []byte(`"@context"`)) { // and not a server's excuse
		_ = store(path, text, expires) // without a cache, the next run fetches it again
	}
	return text, nil
}

// download gets a JSON document. An answer of another type may link to one, as JSON-LD allows, if mayLink is set.
func (c Contexts) download(ctx context.Context, url string, mayLink bool) (text []byte, expires time.Time, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, expires, errors.New("it is no http or https URL")
	}
	request.Header.Set("Accept", "application/ld+json, application/json;q=0.9, */*;q=0.1")
	response, err := c.Client.Do(request)
	if err != nil {
		return nil, expires, errors.Unwrap(err) // less the URL
	}
	defer func() { _ = response.Body.Close() }() // nothing was written
	if response.StatusCode != http.StatusOK {
		return nil, expires, fmt.Errorf("the server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if link := alternate(response); link != "" && mayLink {
		return c.download(ctx, link, false)
	}
	switch text, err = io.ReadAll(io.LimitReader(read.Text(response.Body), MaxBytes+1)); {
	case err != nil:
		return nil, expires, err
	case len(text) > MaxBytes:
		return nil, expires, fmt.Errorf("it passes the limit of %d MiB", MaxBytes>>20)
	case !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)):
		return nil, expires, fmt.Errorf("the answer, of type %s, is not JSON", diag.Quote(response.Header.Get("Content-Type")))
	}
	return text, expiry(response), nil
}

// alternate returns the URL of the JSON-LD that an answer of another type points to, if it does.
func alternate(response *http.Response) string {
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind == "application/json" || strings.HasSuffix(kind, "+json") {
		return ""
	}
	for _, link := range ld.ParseLinkHeader(strings.Join(response.Header.Values("Link"), ","))["alternate"] {
		if target, err := response.Request.URL.Parse(link["target"]); err == nil && link["type"] == "application/ld+json" {
			return target.String()
		}
	}
	return ""
}

// expiry returns until when an answer may be kept, or the zero Time if it may not.
func expiry(response *http.Response) time.Time {
	// cachecontrol reads only the first line of directives, and takes an Expires such as 0, which means "already", for none.
	directives := strings.Join(response.Header.Values("Cache-Control"), ",")
	response.Header.Set("Cache-Control", directives)
	if date := response.Header.Get("Expires"); date != "" && !strings.Contains(directives, "max-age") {
		if _, err := http.ParseTime(date); err != nil {
			return time.Time{}
		}
	}
	against, expires, err := cachecontrol.CachableResponse(response.Request, response, cachecontrol.Options{PrivateCache: true})
	switch {
	case err != nil || len(against) > 0 || strings.Contains(directives, "no-cache"):
		return time.Time{}
	case expires.IsZero():
		return time.Now().Add(defaultLifetime)
	default:
		return expires
	}
}

func store(path string, text []byte, expires time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close(), os.Chtimes(file.Name(), expires, expires)); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
