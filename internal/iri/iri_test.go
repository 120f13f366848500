package iri_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/iri"
)

func TestResolve(t *testing.T) {
	const base = "http://host/one/two/doc;v?q#f"
	for _, c := range []struct{ base, ref, want string }{
		{base, "", "http://host/one/two/doc;v?q"},
		{base, "#", "http://host/one/two/doc;v?q#"},
		{base, "?", "http://host/one/two/doc;v?"},
		{base, "x?a/../b#c/./d", "http://host/one/two/x?a/../b#c/./d"},
		{base, ".", "http://host/one/two/"},
		{base, "..", "http://host/one/"},
		{base, "../../../../x", "http://host/x"},
		{base, "x/./y/../z/.", "http://host/one/two/x/z/"},
		{base, "..x/y..", "http://host/one/two/..x/y.."},
		{base, "x//../y", "http://host/one/two/x/y"},
		{base, "/./x", "http://host/x"},
		{base, "//other", "http://other"},
		{base, "//other/a/../b", "http://other/b"},
		{base, "Straße/%7e", "http://host/one/two/Straße/%7e"},
		{base, "HTTP://Other/a/../b", "HTTP://Other/a/../b"},
		{base, "./a:b", "http://host/one/two/a:b"},
		{"http://host", "x", "http://host/x"},
		{"file:///tmp/a", "../../b", "file:///b"},
		{"urn:a:b", "#c", "urn:a:b#c"},
		{"urn:a", "../b", "urn:b"},
		{"tag:a/b", "../c", "tag:/c"},
		{"", "../x", "../x"},
	} {
		assert.Equal(t, c.want, iri.Resolve(c.base, c.ref), "%q against %q", c.ref, c.base)
	}
}

func TestIsAbsolute(t *testing.T) {
	for _, s := range []string{"a:", "http://x", "A1+.-:x"} {
		assert.True(t, iri.IsAbsolute(s), s)
	}
	for _, s := range []string{"", ":x", "1a:x", "a/b:c", "a", "#a:b", "é:x", "a_b:c"} {
		assert.False(t, iri.IsAbsolute(s), s)
	}
}
