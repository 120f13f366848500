package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/advice"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/timestamp"
)

// An examination is what rsp validate found in one file.
type examination struct {
	advice.Examiner
	advice.Verdict
	path  string
	flags []streamio.Flag // those given
	text  []byte
}

func (e *examination) line(label, text string) {
	if label != "" {
		text = fmt.Sprintf("  %-11s %s", label, text)
	}
	e.text = append(write.AppendText(e.text, text), '\n')
}

func (e *examination) report() string {
	r := e.Best
	e.line("", r.File+": "+e.headline())
	e.line("syntax", r.Source.Format.String())
	if r.Err != nil {
		e.line("elements", fmt.Sprint(r.Elements, " before the error"))
	} else {
		e.line("elements", strings.TrimSuffix(fmt.Sprint(r.Elements, ", ", framingOf(r)), ", "))
	}
	for _, t := range r.Tallies {
		e.tally(t, r.Gathered)
	}
	if r.Err == nil && r.Elements > 0 {
		e.names(r)
	}
	if r.Skipped > 0 {
		e.line("malformed", fmt.Sprintf("%s skipped, such as on line %d", count(r.Skipped, "part"), r.FirstSkipped.Line))
	}
	var candidates []string
	for _, c := range e.Candidates[:min(len(e.Candidates), 6)] {
		candidates = append(candidates, fmt.Sprintf("%s (%s)", c, count(c.Values, "value")))
	}
	if len(candidates) > 0 {
		e.line("candidates", strings.Join(candidates, ", "))
	}
	e.advise()
	return string(e.text)
}

func (e *examination) headline() string {
	faults := e.Faults(e.Given)
	switch {
	case len(faults) == 0 && slices.ContainsFunc(e.Given.Tallies, func(t *stream.Tally) bool { return t.Late > 0 }):
		return "out of order, but a stream with these flags"
	case len(faults) == 0 && e.Given.Elements == 0:
		return "an empty stream: it has no statements at all"
	case len(faults) == 0:
		return "a stream"
	case e.Best.Gathered:
		return "not a stream, but a dump: the statements of its elements stand apart"
	case e.Best != e.Given:
		return "not a stream as it is; read with" + shellFlags(e.Best.Flags) + ", it has"
	case e.Given.Err != nil || e.Given.Elements == 0:
		return "not a stream"
	case len(faults) == 1 && e.Given.Reused > 0:
		return "in order, but inconsistent: a name stands for different graphs"
	default:
		return "not a stream: it is out of order"
	}
}

// framingOf says how a reading found its elements.
func framingOf(r *advice.Reading) string {
	switch {
	case r.Elements == 0:
		return ""
	case r.Source.Framing.Whole:
		return "each a whole message or document"
	case r.Graphs && r.Inside:
		return "named graphs with the time inside"
	case r.Graphs:
		return "named graphs with timestamps in the default graph"
	case r.Messages:
		return "each a message"
	default:
		return "each a subject with its statements"
	}
}

func (e *examination) tally(t *stream.Tally, gathered bool) {
	about := []string{count(t.Elements, "element"), streamio.OrderName(t.Order)}
	if t.Intervals > 0 {
		about = append(about, count(t.Intervals, "interval"))
	}
	if t.Unit != 0 {
		about = append(about, "integers in "+streamio.UnitName(t.Unit))
	}
	if t.Unzoned > 0 {
		about = append(about, fmt.Sprintf("%d with no zone, read in %s", t.Unzoned, e.Best.Source.Framing.Zone))
	}
	e.line("predicate", framing.Show(t.Predicate)+": "+strings.Join(about, ", "))
	show := func(i timestamp.Instant) string { return framing.Format(i, t.Unit) }
	e.line("span", show(t.Span.Begin)+" to "+show(t.Span.End))
	switch {
	case gathered:
	case t.Late == 0:
		e.line("disorder", "none")
	case t.Lateness <= 0:
		e.line("disorder", fmt.Sprintf("%s, the first on line %d", count(t.Late, "late element"), t.FirstLate.Line))
	default:
		e.line("disorder", fmt.Sprintf("%s, up to %s behind, the first on line %d", count(t.Late, "late element"), advice.Duration(t.Lateness), t.FirstLate.Line))
	}
}

func (e *examination) names(r *advice.Reading) {
	if r.Reused == 0 {
		e.line("names", "none reused")
	} else {
		e.line("names", fmt.Sprintf("%d reused for a different graph, the first on line %d; rsp run takes each graph as an element", r.Reused, r.FirstReused.Line))
	}
	var untimed []string
	if r.Untimed > 0 {
		untimed = append(untimed, count(r.Untimed, "statement")+" in no element")
	}
	if r.Elsewhere > 0 {
		untimed = append(untimed, count(r.Elsewhere, "graph")+" timed only by other predicates, such as "+framing.Show(r.Other))
	}
	if len(untimed) == 0 {
		untimed = []string{"none"}
	}
	e.line("untimed", strings.Join(untimed, "; "))
	switch profile, spacing, obstacle := r.Profile(); {
	case r.Gathered:
	case profile == stream.General:
		e.line("profile", "no time series, since "+obstacle)
	case obstacle != "":
		e.line("profile", profile.String()+"; "+obstacle)
	case spacing > 0:
		e.line("profile", profile.String()+", spacing "+spacing.String())
	default:
		e.line("profile", profile.String())
	}
}

// advise prints the commands that make the file run.
func (e *examination) advise() {
	cure, ok := e.Cure(e.Best)
	if !ok {
		return
	}
	file, flags := shellWord(e.path), replaceFlags(e.flags, cure.Flags...)
	switch {
	case cure.Lateness != "":
		e.line("run it", "rsp run QUERY "+file+shellFlags(replaceFlags(flags, streamio.Flag{Name: "lateness", Value: cure.Lateness})))
	case !cure.Sort:
		e.line("run it", "rsp run QUERY "+file+shellFlags(flags))
	}
	if cure.Sort {
		flags = slices.DeleteFunc(flags, func(f streamio.Flag) bool { return slices.Contains(lateNames, f.Name) })
		e.line("sort it", "rsp sort "+file+shellFlags(flags)+" -o sorted.trig")
	}
}

// replaceFlags returns flags with others in place of those of the same names.
func replaceFlags(flags []streamio.Flag, others ...streamio.Flag) []streamio.Flag {
	return append(slices.DeleteFunc(slices.Clone(flags), func(f streamio.Flag) bool {
		return slices.ContainsFunc(others, func(other streamio.Flag) bool { return other.Name == f.Name })
	}), others...)
}
