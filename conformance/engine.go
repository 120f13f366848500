package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// DefaultTimeout is how long another engine may take over one test, unless the [Runner] says otherwise.
const DefaultTimeout = 30 * time.Second

// maxPrinted limits what is kept of an engine's standard output, and of its standard error.
const maxPrinted = 16 << 20

// runEngine runs a scenario with another engine's command, on copies of its files.
func (r Runner) runEngine(ctx context.Context, s *scenario) (ending, error) {
	if slices.ContainsFunc(s.inputs, func(in input) bool { return in.heartbeat != nil }) {
		return ending{}, fmt.Errorf("%w: a command cannot be sent a heartbeat", ErrNotApplicable)
	}
	folder, err := os.MkdirTemp("", "rsp-test-")
	if err != nil {
		return ending{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // the verdict does not depend on it
	args, err := s.arguments(folder)
	if err != nil {
		return ending{}, err
	}
	end, err := r.execute(ctx, args)
	if err != nil {
		return end, err
	}
	for i, o := range s.outputs[1:] {
		// An engine may make no file for an output to which it emits nothing.
		if end.outputs[o.name], err = os.ReadFile(outputPath(folder, i)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return end, err
		}
	}
	return end, nil
}

func outputPath(folder string, i int) string {
	return filepath.Join(folder, fmt.Sprintf("output%d.jsonl", i+1))
}

// arguments writes the scenario's files into a folder, and returns the arguments that follow the command.
func (s *scenario) arguments(folder string) (args []string, err error) {
	files := 0
	place := func(name string, file source) string {
		files++
		path := filepath.Join(folder, fmt.Sprintf("%d-%s", files, filepath.Base(file.file)))
		err = cmp.Or(err, os.WriteFile(path, file.text, 0o600))
		return scoped(name, path)
	}
	addOptions := func(name string, options []option) {
		for _, o := range options {
			args = append(args, "--"+o.name, scoped(name, o.value))
		}
	}
	args = []string{place("", s.query), "--format", "json"}
	for _, in := range s.inputs {
		args = append(args, "--stream", place(in.name, in.source))
		addOptions(in.name, in.options)
	}
	for _, data := range s.data {
		args = append(args, "--data", place(data.name, data.source))
	}
	addOptions("", s.options)
	for i, o := range s.outputs[1:] {
		args = append(args, "--output", scoped(o.name, outputPath(folder, i)))
	}
	return args, err
}

func scoped(name, value string) string {
	if name == "" {
		return value
	}
	return name + "=" + value
}

func (r Runner) execute(ctx context.Context, args []string) (ending, error) {
	limit := cmp.Or(r.Timeout, DefaultTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("the command did not end within %s", limit)) })
	defer timer.Stop()

	stdout, stderr := &capped{stop: cancel}, &capped{stop: cancel}
	command := exec.CommandContext(ctx, r.Engine[0], slices.Concat(r.Engine[1:], args)...)
	command.Stdout, command.Stderr, command.WaitDelay = stdout, stderr, time.Second
	stopWithChildren(command)
	err := command.Run()
	end := ending{message: stderr.text.String(), outputs: map[string][]byte{"": stdout.text.Bytes()}}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		end.status, err = status(exit.ExitCode()), nil
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return end, fmt.Errorf("%w%s", err, quoted(end.message))
	}
	return end, nil
}

// capped keeps what is written to it, and stops the command once that is too much.
type capped struct {
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxPrinted {
		err := fmt.Errorf("the command printed more than %d MiB", maxPrinted>>20)
		c.stop(err)
		return 0, err
	}
	return c.text.Write(p)
}
