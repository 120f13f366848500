// Package iri resolves references as RFC 3986 does. It takes and returns plain
// text and neither escapes nor normalises it, since RDF compares IRIs
// character by character.
package iri

import "strings"

// IsAbsolute reports whether s starts with a scheme and a colon.
func IsAbsolute(s string) bool { return schemeEnd(s) > 0 }

// schemeEnd returns the length of s's scheme with its colon, or 0 if it has none.
func schemeEnd(s string) int {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i == 0:
			return 0
		case c == ':':
			return i + 1
		case c != '+' && c != '-' && c != '.' && (c < '0' || c > '9'):
			return 0
		}
	}
	return 0
}

// Resolve returns the IRI that ref names in a document whose base is base.
// An absolute ref is returned as it is, and so is any ref if base is empty.
func Resolve(base, ref string) string {
	if base == "" || IsAbsolute(ref) {
		return ref
	}
	return string(AppendResolved(make([]byte, 0, len(base)+len(ref)+1), base, ref))
}

// AppendResolved appends the result of [Resolve] to dst.
func AppendResolved(dst []byte, base, ref string) []byte {
	if base == "" || IsAbsolute(ref) {
		return append(dst, ref...)
	}
	b, r := split(base), split(ref)
	inherited := r.authority == ""
	if inherited {
		r.authority = b.authority
	}
	dst = append(append(dst, b.scheme...), r.authority...)
	path := len(dst)
	switch {
	case !inherited || strings.HasPrefix(r.path, "/"):
		dst = removeDots(append(dst, r.path...), path)
	case r.path != "":
		dst = removeDots(append(append(dst, b.directory()...), r.path...), path)
	default:
		dst = append(dst, b.path...)
		if r.query == "" {
			r.query = b.query
		}
	}
	return append(append(dst, r.query...), r.fragment...)
}

// parts are the components of a reference. Each keeps its delimiter, which
// tells an empty component from an absent one.
type parts struct {
	scheme, authority, path, query, fragment string
}

func split(s string) parts {
	var p parts
	s, p.fragment = cutBefore(s, 0, '#')
	s, p.query = cutBefore(s, 0, '?')
	end := schemeEnd(s)
	p.scheme, p.path = s[:end], s[end:]
	if strings.HasPrefix(p.path, "//") {
		p.authority, p.path = cutBefore(p.path, len("//"), '/')
	}
	return p
}

// cutBefore splits s before the first delimiter at or after from.
func cutBefore(s string, from int, delimiter byte) (head, tail string) {
	if i := strings.IndexByte(s[from:], delimiter); i >= 0 {
		return s[:from+i], s[from+i:]
	}
	return s, ""
}

// directory returns the part of the path that a relative path is joined to.
func (p parts) directory() string {
	if p.authority != "" && p.path == "" {
		return "/"
	}
	return p.path[:strings.LastIndexByte(p.path, '/')+1]
}

// removeDots takes the segments "." and ".." out of the path buf[start:], in place.
func removeDots(buf []byte, start int) []byte {
	out := buf[:start]
	for rest := buf[start:]; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end] != '/' {
			end++
		}
		segment := rest[:end]
		rest = rest[end:]
		switch string(segment) {
		case ".", "..":
			rest = rest[min(1, len(rest)):]
		case "/..":
			out = dropSegment(out, start)
			fallthrough
		case "/.":
			if len(rest) == 0 {
				out = append(out, '/')
			}
		default:
			out = append(out, segment...)
		}
	}
	return out
}

// dropSegment removes the last segment of the path buf[start:], and the slash before it.
func dropSegment(buf []byte, start int) []byte {
	for end := len(buf) - 1; end > start; end-- {
		if buf[end] == '/' {
			return buf[:end]
		}
	}
	return buf[:start]
}
