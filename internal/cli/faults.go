package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/rejects"
	"github.com/rdfstream/rsp/internal/sparql"
)

// faultFlags say what to do about input that is malformed or falls silent, and where to keep what is refused.
type faultFlags struct {
	onError, rejects, idle []string
}

func (f *faultFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&f.onError, "on-error", nil, "`ACTION` for a malformed line, message or timestamp: error or skip (default error)")
	flags.StringArrayVar(&f.rejects, "rejects", nil, "keep what --on-late drop and --on-error skip leave out in `FILE`")
	flags.StringArrayVar(&f.idle, "idle", nil, "let time go on in a live input that has been silent for `DURATION`")
}

func (f *faultFlags) tolerate(s selector, b *binding) error {
	var action string
	err := cmp.Or(
		set(s, "on-error", f.onError, &action, oneOf("error", "skip")),
		set(s, "rejects", f.rejects, &b.rejects, parseRejects),
		set(s, "idle", f.idle, &b.Idle, sparql.ParseDuration),
	)
	b.SkipMalformed = action == "skip"
	return err
}

var rejectsSyntax = map[string]rejects.Syntax{
	"": rejects.TriG, ".trig": rejects.TriG, ".txt": rejects.TriG, ".log": rejects.TriG, ".nq": rejects.NQuads,
	".ndjsonld": rejects.JSONLines, ".jsonld": rejects.JSONLines, ".jsonl": rejects.JSONLines, ".ndjson": rejects.JSONLines, ".json": rejects.JSONLines,
}

func parseRejects(path string) (string, error) {
	if _, ok := rejectsSyntax[strings.ToLower(filepath.Ext(path))]; !ok || path == standardInput || path == "" {
		return "", callError("rejects are kept in a file of TriG, N-Quads or JSON-LD lines", "name one that ends in .trig, .nq or .ndjsonld")
	}
	return filepath.Clean(path), nil
}

// rejectFiles are the files of --rejects, by path. Several inputs may share one.
type rejectFiles map[string]*rejects.File

func openRejects(bindings []binding, p *program, warn warner) (rejectFiles, error) {
	files := rejectFiles{}
	named := slices.ContainsFunc(bindings, func(b binding) bool { return b.rejects != "" })
	if named && !slices.ContainsFunc(bindings, func(b binding) bool { return b.rejects != "" && (b.DropLate || b.SkipMalformed) }) {
		warn(&diag.Error{Cause: "nothing will be written to the file of --rejects", Remedy: "add --on-late drop or --on-error skip"})
	}
	for _, b := range bindings {
		if b.rejects == "" {
			continue
		}
		if files[b.rejects] == nil {
			file, err := createFile(b.rejects, p.paths)
			if err != nil {
				return nil, cmp.Or(err, files.close(warn))
			}
			p.paths = append(p.paths, b.rejects)
			files[b.rejects] = rejects.New(file, rejectsSyntax[strings.ToLower(filepath.Ext(b.rejects))])
		}
		if b.DropLate || b.SkipMalformed {
			b.Rejects = files[b.rejects]
		}
	}
	return files, nil
}

func (files rejectFiles) flush() (err error) {
	for _, file := range files {
		err = cmp.Or(err, file.Flush())
	}
	return err
}

func (files rejectFiles) close(warn warner) (err error) {
	for path, file := range files {
		if err = cmp.Or(err, file.Close()); file.Unsorted {
			warn(&diag.Error{File: path, Cause: "the rejected elements are not in order of time", Remedy: "make a stream of them with rsp sort"})
		}
	}
	return err
}
