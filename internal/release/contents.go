package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// furnish puts the manual, the examples and the licences beside the binary.
func (p platform) furnish(folder string) error {
	for _, dir := range []string{"docs", "spec", "examples", "conformance/suite", "conformance/testdata"} {
		if err := os.CopyFS(filepath.Join(folder, dir), os.DirFS(dir)); err != nil {
			return err
		}
	}
	for _, file := range []string{"README.md", "LICENSE"} {
		if err := copyFile(folder, file); err != nil {
			return err
		}
	}
	modules, err := p.tool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/rsp")
	if err != nil {
		return err
	}
	goRoot, err := p.tool("env", "GOROOT")
	if err != nil {
		return err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules + "go " + goRoot))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := copyLicences(filepath.Join(folder, "licenses", module), dir); err != nil {
			return err
		}
	}
	return nil
}

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(\.txt|\.md|-.*)?$`)

func copyLicences(to, from string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !licenceFile.MatchString(e.Name()) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no licence", from)
	}
	for _, entry := range entries {
		if err := copyFile(to, filepath.Join(from, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(dir, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o644)
}
