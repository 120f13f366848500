package conformance

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

//go:embed suite
var embedded embed.FS

// Suite returns the files of this project's suite for RDF stream processors.
// To [Load] it, copy it to a folder with [os.CopyFS].
func Suite() fs.FS {
	files, _ := fs.Sub(embedded, "suite") // it fails only for a malformed name
	return files
}

// rspt is the namespace of that suite's vocabulary.
const rspt = "https://github.com/rdfstream/rsp/conformance/suite/vocabulary.ttl#"

// streamFamily holds the only types of test that another engine can take.
var streamFamily = map[string]procedure{
	rspt + "EvaluationTest":  endsWith(statusSuccess),
	rspt + "StreamErrorTest": endsWith(statusStreamError),
	rspt + "QueryErrorTest":  endsWith(statusQueryError),
}

// A status is how a run ended, numbered as a command's exit status.
type status int

const (
	statusSuccess status = iota
	statusStreamError
	statusQueryError
)

func (s status) String() string {
	if names := []string{"success", "a stream error", "a query error"}; 0 <= s && int(s) < len(names) {
		return fmt.Sprintf("%s (status %d)", names[s], int(s))
	}
	return fmt.Sprintf("status %d", int(s))
}

// An ending is all that a run of a scenario gave.
type ending struct {
	status  status
	message string
	// outputs holds the lines of each named output, and under "" those of standard output.
	outputs map[string][]byte
	// skipped is known only for a run in this process.
	skipped int
}

func endsWith(want status) procedure {
	return func(ctx context.Context, r Runner, test node) error {
		s, err := readScenario(test)
		if err != nil {
			return err
		}
		if len(r.Engine) > 0 {
			end, err := r.runEngine(ctx, s)
			if err != nil {
				return err
			}
			return s.check(end, want)
		}
		if err := s.checkOwn(ctx, test, want, true); err != nil {
			return fmt.Errorf("snapshot evaluator: %w", err)
		}
		if err := s.checkOwn(ctx, test, want, false); err != nil {
			return fmt.Errorf("incremental evaluator: %w", err)
		}
		return nil
	}
}

// check judges a run by what any engine shows.
func (s *scenario) check(end ending, want status) error {
	if end.status != want {
		return fmt.Errorf("the run ended with %s, and should with %s%s", end.status, want, quoted(end.message))
	}
	for _, o := range s.outputs {
		err := o.compare(end.outputs[o.name])
		if err != nil && o.name != "" {
			return fmt.Errorf("output <%s>: %w", o.name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkOwn also holds this engine to the cause of its error, and to its count of what it left out.
func (s *scenario) checkOwn(ctx context.Context, test node, want status, snapshot bool) error {
	end, err := s.run(ctx, snapshot)
	if err != nil {
		return err
	}
	if err := s.check(end, want); err != nil {
		return err
	}
	if cause := test.text(rspt + "cause"); !strings.Contains(end.message, cause) {
		return fmt.Errorf("the error should say %q%s", cause, quoted(end.message))
	}
	if skipped := test.text(rspt + "skipped"); skipped != "" && skipped != strconv.Itoa(end.skipped) {
		return fmt.Errorf("the count of what was left out is %d, and should be %s", end.skipped, skipped)
	}
	return nil
}

// quoted returns the end of an engine's message, to follow a sentence.
func quoted(message string) string {
	const most = 500
	if message = strings.TrimSpace(message); message == "" {
		return ""
	}
	return fmt.Sprintf(": %q", message[max(0, len(message)-most):])
}
