package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	terminal "golang.org/x/term"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
)

// streamFlags bind a program's inputs, and say how to read them.
type streamFlags struct {
	streams, data []string
	syntaxFlags
	elementFlags
	lateFlags
	faultFlags
}

func (f *streamFlags) register(c *cobra.Command) {
	c.Flags().SortFlags = false
	c.Flags().StringArrayVar(&f.streams, "stream", nil, "bind an input as `NAME=FILE` or NAME=URL; NAME is its IRI, a prefixed name or the IRI's last segment")
	c.Flags().StringArrayVar(&f.data, "data", nil, dataUsage)
	f.syntaxFlags.register(c)
	f.elementFlags.register(c)
	f.lateFlags.register(c)
	f.faultFlags.register(c)
}

const dataUsage = "load static data from `[IRI=]FILE`, into the default graph or the graph IRI"

// A binding is an input with its file.
type binding struct {
	*feed.Source
	file    *inputFile
	rejects rejectsPath
}

// bind returns a binding for each input of the program. bare holds the FILE argument, if there is one.
func (f *streamFlags) bind(p *program, bare []string) ([]binding, error) {
	paths, err := f.paths(p, bare)
	if err != nil {
		return nil, err
	}
	var bindings []binding
	for i, in := range p.Inputs {
		b, err := f.binding(in, paths[in], "s"+strconv.Itoa(i+1), p.selector(in))
		if err != nil {
			return nil, err
		}
		if b.file.live() || b.file.path == standardInput {
			if slices.ContainsFunc(bindings, func(other binding) bool { return os.SameFile(other.file.info, b.file.info) }) {
				return nil, callError(b.Document.File+" can be read only once, but is bound to two streams", "give each its own pipe, or put both windows on one stream")
			}
		}
		bindings, p.paths = append(bindings, b), append(p.paths, paths[in])
	}
	return bindings, p.CheckTimes()
}

func (f *streamFlags) paths(p *program, bare []string) (map[*network.Input]string, error) {
	paths := map[*network.Input]string{}
	for _, arg := range f.streams {
		in, path, err := splitBinding(arg, p.FindInput)
		if err == nil && paths[in] != "" {
			err = callError("this stream is already bound", "bind each stream once; rsp merge makes one stream of several files")
		}
		if err != nil {
			return nil, flagError("stream", arg, err)
		}
		paths[in] = path
	}
	unbound := slices.DeleteFunc(slices.Clone(p.Inputs), func(in *network.Input) bool { return paths[in] != "" })
	switch {
	case len(unbound) == 0 && len(bare) > 0:
		return nil, callError("every stream is bound, so nothing would read "+withoutSecrets(bare[0]), "leave it out, or load it as static data with --data")
	case len(unbound) == 0:
	case len(p.Inputs) == 1 && len(bare) > 0:
		paths[unbound[0]] = bare[0]
	case len(p.Inputs) == 1 && hasStandardInput():
		paths[unbound[0]] = standardInput
	default:
		return nil, p.unbound(unbound, len(bare) > 0)
	}
	return paths, nil
}

func (p *program) unbound(inputs []*network.Input, hasBare bool) error {
	var names, flags []string
	for _, in := range inputs {
		names, flags = append(names, p.Prefixes.IRI(in.Stream)), append(flags, "--stream "+in.ShortName()+"=FILE")
	}
	cause := fmt.Sprintf("stream %s is not bound to an input", names[0])
	if len(names) > 1 {
		cause += ", nor is " + strings.Join(names[1:], " or ")
	}
	if hasBare {
		cause += fmt.Sprintf(", and a bare FILE cannot say which of the program's %d streams it is", len(p.Inputs))
	}
	return &diag.Error{File: p.text.File, Pos: inputs[0].Pos, Cause: cause, Remedy: "add " + strings.Join(flags, " ")}
}

// hasStandardInput reports whether standard input is a file or a pipe, and not a terminal or the null device.
func hasStandardInput() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func isTerminal(file *os.File) bool { return terminal.IsTerminal(int(file.Fd())) }

// splitBinding splits NAME=PATH at the first equals sign that has a known name before it.
func splitBinding[T any](arg string, find func(string) (*T, error)) (*T, string, error) {
	name, _, ok := strings.Cut(arg, "=")
	if !ok || strings.HasSuffix(arg, "=") {
		return nil, "", callError("a name and a file are needed", "write NAME=FILE")
	}
	for at, c := range arg {
		if c != '=' {
			continue
		}
		if found, err := find(arg[:at]); err == nil {
			return found, arg[at+1:], nil
		}
	}
	_, err := find(withoutSecrets(name))
	return nil, "", err
}

func (f *streamFlags) binding(in *network.Input, path, scope string, s selector) (binding, error) {
	s.records = in.Records != nil
	check := f.file
	if connector.IsURL(path) {
		check = f.remote
	}
	file, err := check(path, scope, s)
	if err != nil {
		return binding{}, err
	}
	source := &feed.Source{Input: in, Open: file.open, Format: file.format, Document: file.document, Live: file.live(), ByMessage: len(s.all(f.format)) == 0}
	rest := f.elementFlags
	if source.TimeKey, err = f.timeKey(s); err != nil {
		return binding{}, err
	} else if source.TimeKey != "" {
		rest.timestamp = nil
	}
	if source.Framing, source.KeepUntimed, err = rest.options(s); err != nil {
		return binding{}, err
	}
	if o := source.Framing; s.records {
		in.Zone, in.Unit, in.Arrival = o.Zone, o.Unit, len(o.Tracks) > 0 && o.Tracks[0][0] == framing.Arrival
		in.Arrival = in.Arrival || source.TimeKey != "" || file.remote() && in.Positional()
	}
	tracks := slices.Clone(in.Tracks)
	for i, track := range tracks {
		if len(track) == 0 && len(source.Framing.Tracks) > 0 {
			tracks[i] = source.Framing.Tracks[0]
		}
	}
	for _, track := range source.Framing.Tracks {
		source.Framing.Named = append(source.Framing.Named, track[0])
	}
	source.Framing.Tracks = tracks
	if in.Policy, source.DropLate, err = f.policy(s); err != nil {
		return binding{}, err
	}
	if in.Policy.Orders, err = f.orders(s); err != nil {
		return binding{}, err
	}
	b := binding{Source: source, file: file}
	return b, f.tolerate(s, &b)
}
