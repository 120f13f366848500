package cli

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/dump"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/spill"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/term"
)

// toolFlags say how the stream tools read their inputs. A tool with no use for the late flags leaves them unregistered.
type toolFlags struct {
	syntaxFlags
	elementFlags
	lateFlags
	onError []string
	// records is set if the inputs have them, and not RDF.
	records bool
}

func (f *toolFlags) register(c *cobra.Command) {
	c.Flags().SortFlags = false
	f.syntaxFlags.register(c)
	f.elementFlags.register(c)
	c.Flags().StringArrayVar(&f.onError, "on-error", nil, "`ACTION` for a malformed line, message or timestamp: error or skip (default error)")
}

// A toolInput is a file that a tool reads as a stream.
type toolInput struct {
	streamio.Source
	file     *inputFile
	policy   order.Policy
	dropLate bool

	found   streamio.Found
	dropped int
}

// inputs checks the FILE arguments and the flags for each. With no arguments it takes standard input.
// Where static data is to be kept, Framing.Static is set to a function that ignores it.
func (f *toolFlags) inputs(c *cobra.Command, paths []string, warn warner) ([]*toolInput, error) {
	if len(paths) == 0 {
		if isTerminal(os.Stdin) {
			return nil, callError("no input is named", "give a FILE, or pipe a stream into "+c.CommandPath())
		}
		paths = []string{standardInput}
	}
	var inputs []*toolInput
	for i, path := range paths {
		in, err := f.input(path, "s"+strconv.Itoa(i+1), fileSelector(paths, path))
		if err != nil {
			return nil, err
		}
		if err := in.refuseSharing(inputs); err != nil {
			return nil, err
		}
		in.Document.Warn, inputs = warn, append(inputs, in)
	}
	return inputs, nil
}

// refuseSharing returns an error if the input can be read only once, and another is the same.
func (in *toolInput) refuseSharing(others []*toolInput) error {
	if (in.file.live() || in.file.path == standardInput) && slices.ContainsFunc(others, func(other *toolInput) bool { return os.SameFile(other.file.info, in.file.info) }) {
		return callError(in.Document.File+" can be read only once, but is named twice", "give each input its own pipe")
	}
	return nil
}

// fileSelector names an input by its path, or by the last part of that.
func fileSelector(paths []string, mine string) selector {
	return selector{names: func(name string) (bool, bool) {
		is := func(path string) bool { return name == path || name == filepath.Base(path) }
		return slices.ContainsFunc(paths, is), is(mine)
	}}
}

func (f *toolFlags) input(path, scope string, s selector) (*toolInput, error) {
	s.records = f.records
	file, err := f.file(path, scope, s)
	if err != nil {
		return nil, err
	}
	in := &toolInput{file: file, Source: streamio.Source{Open: file.open, Format: file.format, Document: file.document}}
	var static bool
	if in.Framing, static, err = f.options(s); err != nil {
		return nil, err
	}
	if static {
		in.Framing.Static = func([]term.Triple) error { return nil }
	}
	if in.policy, in.dropLate, err = f.policy(s); err != nil {
		return nil, err
	}
	var action string
	if err := set(s, "on-error", f.onError, &action, setting.OneOf("error", "skip")); err != nil {
		return nil, err
	}
	in.SkipMalformed = action == "skip"
	in.policy.Orders, err = f.orders(s)
	return in, err
}

// keep copies an input that can be read only once to a temporary file, which the caller must close. It returns nil for any other.
func (in *toolInput) keep(dir string) (*spill.File, error) {
	if !in.file.live() && in.file.path != standardInput {
		return nil, nil
	}
	from, err := in.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = from.Close() }() // nothing was written
	kept, err := spill.Create(dir)
	if err != nil {
		return nil, err
	}
	in.Open = kept.Open
	_, err = io.Copy(kept, from)
	return kept, err
}

// read passes on the input's graphs: through its policy for late elements if it has one, and else as they come.
func (in *toolInput) read(yield func(stream.Graph) error) (err error) {
	if in.policy == (order.Policy{Orders: in.policy.Orders}) && !in.dropLate {
		in.found, err = in.Read(yield)
		return err
	}
	reorderer := streamio.Reorderer{Policy: in.policy, Yield: yield, Late: func(reason *diag.Error) error {
		if reason.File = in.Document.File; !in.dropLate {
			return reason
		}
		in.dropped++
		return nil
	}}
	if in.found, err = in.Read(reorderer.Push); err != nil {
		return err
	}
	return reorderer.End()
}

// omissions says what of the input is not in the output.
func (in *toolInput) omissions() []string {
	var notes []string
	of := " of " + in.Document.File
	if in.dropped > 0 {
		notes = append(notes, "dropped "+count(in.dropped, "late element")+of)
	}
	if n := in.found.Skipped; n > 0 {
		notes = append(notes, "skipped "+count(n, "malformed part")+of+", such as on line "+strconv.Itoa(in.found.FirstSkipped.Line))
	}
	if n := in.found.Untimed; n > 0 && in.Framing.Static == nil {
		notes = append(notes, "skipped "+count(n, "untimed statement")+of)
	}
	if n := in.found.Elsewhere; n > 0 {
		notes = append(notes, "skipped "+count(n, "graph")+of+" timed only by other predicates, such as "+framing.Show(in.found.Other))
	}
	return notes
}

// spaceFlags say what a tool that sorts may use.
type spaceFlags struct{ memory, dir string }

func (f *spaceFlags) register(c *cobra.Command) {
	c.Flags().StringVar(&f.memory, "memory", "256M", "hold about `SIZE` of data in memory, such as 64M or 2G")
	c.Flags().StringVar(&f.dir, "temp-dir", "", "put temporary files in `DIR` (default: the system's)")
}

func (f *spaceFlags) space() (dump.Space, error) {
	size, err := setting.Size(f.memory)
	if err != nil {
		return dump.Space{}, flagError("memory", f.memory, err)
	}
	if f.dir != "" {
		if info, err := os.Stat(f.dir); err != nil || !info.IsDir() {
			return dump.Space{}, flagError("temp-dir", f.dir, callError("no such folder", "name one that exists"))
		}
	}
	return dump.Space{Memory: int(min(size, math.MaxInt)), Dir: f.dir}, nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a word if a shell would need that.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// shellFlags returns flags as they are typed, each after a space.
func shellFlags(flags []streamio.Flag) string {
	var text strings.Builder
	for _, flag := range flags {
		if text.WriteString(" --" + flag.Name); flag.Value != "" {
			text.WriteString(" " + shellWord(flag.Value))
		}
	}
	return text.String()
}
