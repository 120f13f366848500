package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/rejects"
	"github.com/rdfstream/rsp/internal/setting"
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
		set(s, "on-error", f.onError, &action, setting.OneOf("error", "skip")),
		set(s, "rejects", f.rejects, &b.rejects, s.parseRejects),
		set(s, "idle", f.idle, &b.Idle, sparql.ParseDuration),
	)
	b.SkipMalformed = action == "skip"
	return err
}

var rejectsSyntax = map[string]rejects.Syntax{
	"": rejects.TriG, ".trig": rejects.TriG, ".txt": rejects.TriG, ".log": rejects.TriG, ".nq": rejects.NQuads,
	".ndjsonld": rejects.JSONLines, ".jsonld": rejects.JSONLines, ".jsonl": rejects.JSONLines, ".ndjson": rejects.JSONLines, ".json": rejects.JSONLines,
}

var recordRejectsSyntax = map[string]rejects.Syntax{
	"": rejects.JSONRecords, ".txt": rejects.JSONRecords, ".log": rejects.JSONRecords, ".csv": rejects.CSV,
	".jsonl": rejects.JSONRecords, ".ndjson": rejects.JSONRecords, ".json": rejects.JSONRecords,
}

// A rejectsPath is a file for rejects, if it has a name.
type rejectsPath struct {
	name   string
	syntax rejects.Syntax
}

func (s selector) parseRejects(path string) (rejectsPath, error) {
	known, refusal := rejectsSyntax, callError("elements are kept in a file of TriG, N-Quads or JSON-LD lines", "name one that ends in .trig, .nq or .ndjsonld")
	if s.records {
		known, refusal = recordRejectsSyntax, callError("records are kept in a file of JSON lines or CSV", "name one that ends in .jsonl or .csv, as --rejects NAME=FILE if there are other inputs")
	}
	syntax, ok := known[strings.ToLower(filepath.Ext(path))]
	if !ok || path == standardInput || path == "" {
		return rejectsPath{}, refusal
	}
	return rejectsPath{filepath.Clean(path), syntax}, nil
}

// rejectFiles are the files of --rejects, by path. Several inputs may share one.
type rejectFiles map[rejectsPath]*rejects.File

func openRejects(bindings []binding, p *program, warn warner) (rejectFiles, error) {
	files := rejectFiles{}
	named := slices.ContainsFunc(bindings, func(b binding) bool { return b.rejects.name != "" })
	if named && !slices.ContainsFunc(bindings, func(b binding) bool { return b.rejects.name != "" && (b.DropLate || b.SkipMalformed) }) {
		warn(&diag.Error{Cause: "nothing will be written to the file of --rejects", Remedy: "add --on-late drop or --on-error skip"})
	}
	for _, b := range bindings {
		if b.rejects.name == "" {
			continue
		}
		if files[b.rejects] == nil {
			file, err := createFile(b.rejects.name, p.paths)
			if err != nil {
				return nil, cmp.Or(err, files.close(warn))
			}
			p.paths, files[b.rejects] = append(p.paths, b.rejects.name), rejects.New(file, b.rejects.syntax)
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
			warn(&diag.Error{File: path.name, Cause: "the rejects are not in order of time", Remedy: "sort them before reading them back"})
		}
	}
	return err
}
