package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/lines"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A differenceLine is a difference as it is printed. Its Name is nil for a blank node.
type differenceLine struct {
	Name       *string  `json:"name"`
	Time       string   `json:"time"`
	Difference string   `json:"difference"`
	Predicate  string   `json:"predicate"`
	Begin      string   `json:"begin,omitempty"`
	Left       []string `json:"left,omitempty"`
	Right      []string `json:"right,omitempty"`
}

var inFull = write.NewPrefixes(nil)

func lineOf(d reconcile.Difference, triples, mixedUnits bool) differenceLine {
	item := *d.Item()
	if mixedUnits {
		item.Unit = 0
	}
	line := differenceLine{Time: framing.Format(item.Time.End, item.Unit), Difference: d.Kind(), Predicate: item.Predicate.Value()}
	if item.Name != "" {
		line.Name = new(item.Name.Value())
	}
	if item.Time.Begin != item.Time.End {
		line.Begin = framing.Format(item.Time.Begin, item.Unit)
	}
	if triples {
		only := d.Triples()
		for side, list := range []*[]string{&line.Left, &line.Right} {
			for _, t := range only[side] {
				*list = append(*list, inFull.Term(t.Subject)+" "+inFull.Term(t.Predicate)+" "+inFull.Term(t.Object)+" .")
			}
		}
	}
	return line
}

func (l differenceLine) String() string {
	name := "[]"
	if l.Name != nil {
		name = inFull.IRI(*l.Name)
	}
	text := fmt.Sprintf("%-10s  %s  %s", l.Difference, strings.TrimPrefix(l.Begin+"/"+l.Time, "/"), name)
	if l.Predicate != term.GeneratedAtTime.Value() {
		text += "  " + inFull.IRI(l.Predicate)
	}
	for side, triples := range [][]string{l.Left, l.Right} {
		for _, t := range triples {
			text += "\n  " + "-+"[side:side+1] + " " + t
		}
	}
	return text
}

func printDifferences(differences []reconcile.Difference, asJSON, triples bool) error {
	out := lines.NewBuffer(stdout)
	objects := jsontext.NewEncoder(out)
	mixedUnits := slices.ContainsFunc(differences, func(d reconcile.Difference) bool { return d.Item().Unit != differences[0].Item().Unit })
	for _, d := range differences {
		if line := lineOf(d, triples, mixedUnits); !asJSON {
			_, _ = fmt.Fprintln(out, line) // Flush reports it
		} else if err := json.MarshalEncode(objects, line); err != nil {
			return err
		}
	}
	return out.Flush()
}

func traceRequest(c *reconcile.Constraint, given [2]int, differing int) {
	outcome := fmt.Sprintf("%d and %d buckets, %d to open", given[0], given[1], differing)
	if c.Lists() {
		outcome = fmt.Sprintf("%d and %d elements", given[0], given[1])
	} else if given == [2]int{} {
		outcome = fmt.Sprintf("%d to open", differing)
	}
	say(c.String() + ": " + outcome)
}

func (d *diff) sumUp(r *reconcile.Report, by string) {
	if r.Bare {
		d.warn(&diag.Error{Cause: "no element has a value of " + diag.Quote(by) + ", so they were compared by time", Remedy: "check --by"})
	}
	kinds := map[string]int{}
	for _, found := range r.Differences {
		kinds[found.Kind()]++
	}
	outcome := "no differences"
	if len(r.Differences) > 0 {
		outcome = fmt.Sprintf("%s (%d only-left, %d only-right, %d changed)", count(len(r.Differences), "difference"), kinds["only-left"], kinds["only-right"], kinds["changed"])
	}
	notes := []string{
		fmt.Sprintf("%d and %d elements", r.Counts[0], r.Counts[1]),
		fmt.Sprintf("%d and %d requests", r.Cost[0].Requests, r.Cost[1].Requests), fmt.Sprintf("%d bytes", r.Cost[0].Bytes+r.Cost[1].Bytes),
	}
	bounds := ""
	if r.From != timestamp.Min {
		bounds = " from their common retention at " + r.From.String()
	}
	if r.Through != timestamp.Max {
		bounds += " up to their common frontier at " + r.Through.String()
	}
	if bounds != "" {
		notes = append(notes, fmt.Sprintf("compared the %d and %d%s, and --all compares the rest", r.Compared[0], r.Compared[1], bounds))
	}
	if d.missing != "" && kinds["changed"] > 0 {
		notes = append(notes, "--missing leaves out the changed ones")
	}
	for _, in := range d.inputs {
		if notes = append(notes, in.omissions()...); in.Framing.Static != nil && in.found.Untimed > 0 {
			notes = append(notes, "did not compare the static data of "+in.Document.File)
		}
	}
	sumUp(outcome, notes, false)
}
